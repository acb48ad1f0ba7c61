#include "support/blank.h"

#include <criterion/criterion.h>

blank_fixture blank;

void blank_set_up(void) {
    tc_context_init(&blank.ctx, NULL);
    blank.function = tc_function_new(&blank.ctx);
    blank.ir = &blank.function->ir;
}

void blank_tear_down(void) {
    tc_function_free(blank.function);
}

tc_expr blank_int(int64_t value) {
    return tc_int(blank.ir, TC_INT32, value);
}

tc_expr blank_variable(const char *name, tc_type type) {
    return tc_new_variable(blank.ir, tc_intern(blank.ir, name), type);
}

tc_expr blank_parameter(const char *name, tc_type type) {
    tc_expr variable = blank_variable(name, type);
    TC_APPEND(&blank.ctx, &blank.function->parameters, variable);
    return variable;
}

tc_expr blank_buffer(const char *name, tc_type element) {
    tc_buffer buffer = {.element = element, .rank = 1, .shape = (tc_expr[]){blank_int(16)}};
    return tc_new_buffer(blank.ir, tc_intern(blank.ir, name), &buffer);
}

tc_stmt *blank_add(tc_suite *suite, tc_stmt_kind kind, tc_expr variable, const tc_expr *operands) {
    uint32_t count = 0;
    while (operands && operands[count]) count++;
    tc_stmt *stmt = tc_new_stmt(blank.function, kind, operands, count);
    if (!stmt) cr_assert_fail("%s", blank.ctx.error.message);
    stmt->variable = variable;
    tc_append(suite, stmt);
    return stmt;
}

void blank_expect_error(const char *message) {
    cr_assert_str_eq(blank.ctx.error.message, message);
    tc_clear_error(&blank.ctx);
}
