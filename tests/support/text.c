#include "support/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "stmt/verify.h"

static const char indent[] = "    ";

static void require_success(const tc_context *ctx, const char *text) {
    cr_assert(!tc_failed(ctx), "%u:%u: %s\n%s", ctx->error.place.line, ctx->error.place.column,
              ctx->error.message, text);
}

test_script *test_read_script(const char *source) {
    test_script *s = calloc(1, sizeof *s);
    cr_assert_not_null(s);
    tc_context_init(&s->ctx, NULL);
    s->printed.ctx = &s->ctx;
    s->script = tc_read_script(&s->ctx, source, strlen(source), TC_DIALECT_DETECT);
    for (uint32_t i = 0; s->script && i < s->script->functions.count; i++)
        tc_verify(s->script->functions.items[i]);
    require_success(&s->ctx, source);
    s->function = s->script ? s->script->functions.items[0] : NULL;
    return s;
}

static size_t line_length(const char *line) {
    size_t length = strcspn(line, "\n");
    return length + (line[length] == '\n');
}

void test_write_function(tc_text *out, const char *parameters, const char *body) {
    tc_write_format(out, "@T.prim_func(s_tir=True)\ndef main(%s):\n", parameters);
    for (; *body; body += line_length(body)) {
        tc_write(out, indent);
        tc_write_bytes(out, body, line_length(body));
    }
}

test_script *test_read_function(const char *parameters, const char *body) {
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text source = {.ctx = &ctx};
    test_write_function(&source, parameters, body);
    test_script *s = test_read_script(tc_text_string(&source));
    tc_text_free(&source);
    return s;
}

void test_script_free(test_script *script) {
    tc_script_free(script->script);
    tc_text_free(&script->printed);
    free(script);
}

static const char *printed(test_script *s) {
    require_success(&s->ctx, tc_text_string(&s->printed));
    return tc_text_string(&s->printed);
}

const char *test_print_script(test_script *script) {
    script->printed.count = 0;
    tc_print_script(script->script, TC_DIALECT_DETECT, &script->printed);
    return printed(script);
}

const char *test_print_body(test_script *script) {
    tc_text whole = {.ctx = &script->ctx};
    script->printed.count = 0;
    tc_print_function(script->function, TC_DIALECT_DETECT, &whole);
    const char *line = strstr(tc_text_string(&whole), ":\n");
    for (line = line ? line + 2 : ""; *line; line += line_length(line)) {
        size_t margin = strncmp(line, indent, strlen(indent)) == 0 ? strlen(indent) : 0;
        tc_write_bytes(&script->printed, line + margin, line_length(line) - margin);
    }
    tc_text_free(&whole);
    return printed(script);
}

const char *test_print_term(test_script *script, tc_expr term) {
    script->printed.count = 0;
    tc_print_term(&script->function->ir, term, &script->printed);
    return printed(script);
}
