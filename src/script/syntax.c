/* Small things that the reader and the printer share. */
#include "script/syntax.h"

#include "stmt/walk.h"

bool tc_parse_type_name(const char *name, tc_type *type) {
    static const struct {
        const char *name;
        tc_type type;
    } others[] = {{"int", TC_INT32}, {"uint", TC_UINT32}, {"float", TC_FLOAT32}};
    static const struct {
        const char *prefix;
        tc_kind kind;
    } renamed[] = {{"e4m3_float8", TC_KIND_FLOAT8_E4M3FN}, {"e5m2_float8", TC_KIND_FLOAT8_E5M2}};
    if (tc_type_parse(name, strlen(name), type)) return true;
    for (size_t i = 0; i < TC_COUNT_OF(others); i++)
        if (strcmp(name, others[i].name) == 0) return *type = others[i].type, true;
    for (size_t i = 0; i < TC_COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i].prefix) == 0)
            return *type = TC_TYPE(renamed[i].kind, 8, 1), true;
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
