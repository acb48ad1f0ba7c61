#include "report/fixture.h"

#include "base/arena.h"
#include "base/text.h"

static tircse_context *context;
static tc_context ctx;
static tc_arena arena;

void fixture_set_up(void) {
    context = tircse_context_new();
    tc_context_init(&ctx, NULL);
}

void fixture_tear_down(void) {
    tircse_context_free(context);
    tc_arena_free(&ctx, &arena);
}

tircse_context *fixture_context(void) {
    return context;
}

static const char *keep(tc_text *text) {
    const char *string = tc_text_string(text);
    string = tc_arena_copy(&ctx, &arena, string, text->count + 1, 1);
    tc_text_free(text);
    return string;
}

static void expect_no_error(void) {
    const tircse_diagnostic *error = tircse_error(context);
    cr_assert_null(error, "line %u: %s", error ? error->line : 0, error ? error->message : "");
}

const char *source_of(const char *parameters, const char *body) {
    tc_text text = {.ctx = &ctx};
    tc_write_format(&text,
                    "from tvm.script import tirx as T\n@T.prim_func(s_tir=True)\ndef f(%s):\n    ",
                    parameters);
    for (; *body; body++)
        tc_write_bytes(&text, *body == '\n' ? "\n    " : body, *body == '\n' ? 5 : 1);
    return keep(&text);
}

tircse_script *script_of(const char *parameters, const char *body) {
    const char *source = source_of(parameters, body);
    tircse_script *script =
        tircse_script_parse(context, source, strlen(source), TIRCSE_DIALECT_0_25);
    expect_no_error();
    cr_assert_eq(tircse_script_function_count(script), 1);
    return script;
}

tircse_analysis *analysis_of(const char *parameters, const char *body) {
    tircse_analysis *analysis = tircse_script_analyze(script_of(parameters, body), NULL);
    expect_no_error();
    return analysis;
}

const char *count_of(tircse_analysis *analysis, tircse_cost_kind kind, tircse_metric metric) {
    tircse_amount amount = {.size = sizeof amount};
    tircse_analysis_cost(analysis, 0, kind, metric, &amount);
    expect_no_error();
    tc_text text = {.ctx = &ctx};
    tc_write_format(&text, "%s%s", amount.is_exact ? "" : "<= ", amount.formula);
    return keep(&text);
}

const char *report_of(tircse_analysis *analysis, tircse_report_format format) {
    const char *report = tircse_analysis_print(analysis, format, NULL);
    expect_no_error();
    tc_text text = {.ctx = &ctx};
    tc_write(&text, report);
    return keep(&text);
}

const char *fact_of(tircse_analysis *analysis, const char *key) {
    static const char start[] = "\n      \"";
    tc_text text = {.ctx = &ctx};
    tc_write_format(&text, "%s%s\": ", start, key);
    const char *heading = keep(&text);
    const char *at = strstr(report_of(analysis, TIRCSE_REPORT_JSON), heading);
    cr_assert_not_null(at, "no key %s", key);
    at += strlen(heading);
    const char *end = strstr(at, start);
    for (end = end ? end - 1 : strstr(at, "\n    }"); at < end; at++) {
        if (*at == '\n')
            at += strspn(at + 1, " ");
        else if (*at != '"')
            tc_write_char(&text, *at);
    }
    return keep(&text);
}

void expect_within(const char *text, const char *part) {
    cr_expect_not_null(strstr(text, part), "no\n%s\nin\n%s", part, text);
}
