#include "script/check.h"

#include <stdio.h>

#include "stmt/verify.h"

enum { LONGEST_EXAMPLE = 2048 };

static void check_body(const char *body, const char *expected) {
    test_script *s = test_read_function(PARAMETERS, body);
    cr_expect_str_eq(test_print_body(s), expected);
    test_script_free(s);
}

void check_bodies(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; e++) {
        check_body(e->text, e->printed ? e->printed : e->text);
        if (e->printed) check_body(e->printed, e->printed);
    }
}

static void check_expression(const char *text, const char *expected) {
    char body[LONGEST_EXAMPLE];
    (void)snprintf(body, sizeof body, "r: T.let = %s\n", text);
    test_script *s = test_read_function(PARAMETERS, body);
    const char *value = strstr(test_print_body(s), " = ") + strlen(" = ");
    (void)snprintf(body, sizeof body, "%s\n", expected);
    cr_expect_str_eq(value, body, "%s gives %s, not %s", text, value, expected);
    test_script_free(s);
}

void check_expressions(const example *examples, size_t count) {
    for (const example *e = examples; e < examples + count; e++) {
        check_expression(e->text, e->printed ? e->printed : e->text);
        if (e->printed) check_expression(e->printed, e->printed);
    }
}

static void check_conversion(const char *text, tc_dialect from, tc_dialect to,
                             const char *expected) {
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text out = {.ctx = &ctx};
    tc_script *script = tc_read_script(&ctx, text, strlen(text), from);
    cr_assert_not_null(script, "line %u: %s\n%s", ctx.error.place.line, ctx.error.message, text);
    for (uint32_t i = 0; i < script->functions.count; i++)
        cr_expect(tc_verify(script->functions.items[i]), "%s", ctx.error.message);
    cr_expect(tc_print_script(script, to, &out), "%s", ctx.error.message);
    cr_expect_str_eq(tc_text_string(&out), expected);
    tc_text_free(&out);
    tc_script_free(script);
}

void check_file(const char *text, tc_dialect read_as, tc_dialect print_as, const char *printed) {
    if (!printed) printed = text;
    check_conversion(text, read_as, print_as, printed);
    check_conversion(printed, print_as ? print_as : read_as, TC_DIALECT_DETECT, printed);
}

tc_error refusal_of(const char *text, size_t length) {
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    cr_assert_null(tc_read_script(&ctx, text, length, TC_DIALECT_DETECT), "read: %.500s", text);
    return ctx.error;
}

void check_refused_bodies(tc_status status, const example *examples, size_t count) {
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text source = {.ctx = &ctx};
    for (const example *e = examples; e < examples + count; e++) {
        source.count = 0;
        test_write_function(&source, PARAMETERS, e->text);
        const char *text = tc_text_string(&source);
        tc_error error = refusal_of(text, source.count);
        cr_expect_eq(error.status, status, "%s: %s", e->text, error.message);
        cr_expect_not_null(strstr(error.message, e->printed), "%s: %s", e->text, error.message);
        cr_expect_geq(error.place.line, 3, "%s: %s", e->text, error.message);
    }
    tc_text_free(&source);
}
