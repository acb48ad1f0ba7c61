/* One expression from text. */
#include "script/check.h"

static tc_expr make_variable(void *user, tc_ir *ir, tc_symbol name) {
    return tc_new_variable(ir, name, *(const tc_type *)user);
}

/* `expected` is NULL if the term must be refused. `rest` is NULL if it must be all of the text. */
static void check_term(const char *text, tc_type type, const char *expected, const char *rest) {
    tc_context ctx;
    tc_ir ir;
    tc_context_init(&ctx, NULL);
    cr_assert(tc_ir_init(&ir, &ctx));
    tc_text out = {.ctx = &ctx};
    tc_term_options options = {.resolve = make_variable, .user = &type, .literal_type = type};
    size_t used = 0;
    tc_expr term = tc_read_term(&ir, text, strlen(text), &options, rest ? &used : NULL);
    cr_assert_eq(term != TC_NONE, expected != NULL, "%s: %s", text, ctx.error.message);
    if (term && tc_print_term(&ir, term, &out)) cr_expect_str_eq(tc_text_string(&out), expected);
    if (rest) cr_expect_str_eq(text + used, rest);
    tc_text_free(&out);
    tc_ir_free(&ir);
}

Test(terms, nothing_is_folded) {
    check_term("x * 1 + (2 - -3) + min(0, 0)", TC_INT32, "x * 1 + (2 - -3) + T.min(0, 0)", NULL);
}

Test(terms, literals_take_the_given_type) {
    check_term("x * 0.5 + 1", TC_FLOAT16, "x * T.float16(0.5) + T.float16(1.0)", NULL);
    check_term("x + 255", TC_TYPE(TC_KIND_UINT, 8, 1), "x + T.uint8(255)", NULL);
    check_term("x + 256", TC_TYPE(TC_KIND_UINT, 8, 1), NULL, NULL);
}

Test(terms, reading_stops_where_a_rule_goes_on) {
    check_term("x - x => 0", TC_INT32, "x - x", "=> 0");
    check_term("x if x > 0", TC_INT32, "x", "if x > 0");
    check_term("x if x > 0 else y if y > 0", TC_INT32, "T.if_then_else(x > 0, x, y)", "if y > 0");
    check_term("x - x => 0", TC_INT32, NULL, NULL);
}

Test(terms, statements_are_refused) {
    check_term("T.evaluate(x)", TC_INT32, NULL, NULL);
    check_term("T.int32()", TC_INT32, NULL, NULL);
}
