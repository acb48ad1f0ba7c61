/* Small things that the reader and the printer share. */
#include "script/syntax.h"

#include <stdio.h>

#include "stmt/walk.h"

const char *tc_old_float8_name(tc_type type) {
    if (tc_type_kind(type) == TC_KIND_FLOAT8_E4M3FN) return "e4m3_float8";
    return tc_type_kind(type) == TC_KIND_FLOAT8_E5M2 ? "e5m2_float8" : NULL;
}

bool tc_parse_type_name(const char *name, tc_type *type) {
    static const char *const others[][2] = {{"e4m3_float8", "float8_e4m3fn"},
                                            {"e5m2_float8", "float8_e5m2"},
                                            {"int", "int32"},
                                            {"uint", "uint32"},
                                            {"float", "float32"}};
    if (tc_type_parse(name, strlen(name), type)) return true;
    for (size_t i = 0; i < TC_COUNT_OF(others); i++) {
        size_t length = strlen(others[i][0]);
        if (strncmp(name, others[i][0], length) != 0 || (name[length] && name[length] != 'x'))
            continue;
        char usual[sizeof(tc_type_spelling)];
        (void)snprintf(usual, sizeof usual, "%s%.20s", others[i][1], name + length);
        return tc_type_parse(usual, strlen(usual), type);
    }
    return false;
}

typedef struct search {
    tc_visitor visitor;
    tc_stmt_visitor statements;
    tc_ir *ir;
    bool (*test)(void *user, tc_expr variable);
    void *user;
    bool found;
} search;

static bool search_node(tc_visitor *visitor, tc_visit at) {
    search *s = (search *)visitor;
    if (tc_op_of(s->ir, at.expr) == TC_OP_VAR && s->test(s->user, at.expr)) s->found = true;
    return !s->found && tc_has(s->ir, at.expr, TC_HAS_VARIABLE);
}

bool tc_mentions_any(tc_ir *ir, tc_expr e, bool (*test)(void *user, tc_expr variable), void *user) {
    search s = {{.enter = search_node}, {0}, ir, test, user, false};
    tc_walk(ir, e, &s.visitor);
    return s.found;
}

bool tc_buffer_mentions_any(tc_ir *ir, const tc_buffer *buffer,
                            bool (*test)(void *user, tc_expr variable), void *user) {
    search s = {{.enter = search_node}, {0}, ir, test, user, false};
    tc_walk_buffer(ir, buffer, &s.visitor);
    return s.found;
}

static bool search_stmt(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    search *s = TC_CONTAINER(visitor, search, statements);
    tc_walk_expressions(s->ir, stmt, &s->visitor);
    return !s->found;
}

bool tc_stmt_mentions_any(tc_ir *ir, tc_stmt *stmt, bool (*test)(void *user, tc_expr variable),
                          void *user) {
    search s = {{.enter = search_node}, {.enter = search_stmt}, ir, test, user, false};
    search_stmt(&s.statements, stmt);
    for (uint32_t i = 0; i < tc_suite_count(stmt); i++)
        tc_walk_suite(ir->ctx, &stmt->suites[i], &s.statements);
    return s.found;
}
