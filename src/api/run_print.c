/* A run as text for people, and as JSON. */
#include <inttypes.h>
#include <math.h>

#include "api/run.h"
#include "base/json.h"
#include "stmt/walk.h"

enum { ITEMS_SHOWN = 16, MOST_JSON_ITEMS = 1 << 16 };

#define COUNTER_NAME(id, name) name,
static const char *const counter_names[] = {TC_COUNTERS(COUNTER_NAME)};

typedef struct printer {
    tc_stmt_visitor statements;
    const tircse_run *run;
    tc_function *function;
    tc_text *out;
    tc_json json;
} printer;

/* Text */

static void write_argument(const printer *p, uint32_t index) {
    const tc_argument *argument = &p->run->arguments.items[index];
    bool is_list = argument->is_array || argument->count > 1;
    tc_write_format(p->out, "%s: %s", p->run->arrays[index].name,
                    tc_type_name(argument->type).text);
    for (uint32_t i = 0; i < argument->rank; i++)
        tc_write_format(p->out, "%s%" PRId64, i ? ", " : "[", argument->shape[i]);
    tc_write_format(p->out, "%s = %s", argument->rank ? "]" : "", is_list ? "[" : "");
    size_t shown = argument->count > ITEMS_SHOWN ? ITEMS_SHOWN / 4 : argument->count;
    for (size_t i = 0; i < shown; i++) {
        if (i) tc_write(p->out, ", ");
        tc_write_word(p->out, argument->type, tc_argument_word(&p->run->arguments, argument, i));
    }
    tc_write_format(p->out, "%s%s\n", shown < argument->count ? ", ..." : "", is_list ? "]" : "");
}

static bool write_row(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    const printer *p = (printer *)visitor;
    const tc_stmt_counts *counts = &p->run->by_statement[stmt->id];
    tc_write_format(p->out, "%6u %-13s %11" PRIu64, stmt->place.line,
                    tc_stmt_kinds[stmt->kind].name, counts->executions);
    for (int i = 0; i < TC_COUNTER_COUNT; i++)
        tc_write_format(p->out, " %11" PRIu64, counts->work.of[i]);
    tc_write_char(p->out, '\n');
    return true;
}

static void write_table(printer *p) {
    tc_write_format(p->out, "%6s %-13s %11s", "line", "statement", "executions");
    for (int i = 0; i < TC_COUNTER_COUNT; i++) tc_write_format(p->out, " %11s", counter_names[i]);
    tc_write_char(p->out, '\n');
    p->statements.enter = write_row;
    tc_walk_suite(p->out->ctx, &p->function->body, &p->statements);
}

static void write_text(printer *p, bool has_counts, bool by_statement) {
    const tc_outcome *outcome = &p->run->outcome;
    for (uint32_t i = 0; i < p->run->arguments.count; i++) write_argument(p, i);
    if (outcome->result_type != TC_VOID) {
        tc_write(p->out, "returned ");
        tc_write_word(p->out, outcome->result_type, outcome->result);
        tc_write_char(p->out, '\n');
    }
    for (int i = 0; has_counts && i < TC_COUNTER_COUNT; i++)
        tc_write_format(p->out, "%s %" PRIu64 "%s", counter_names[i], outcome->counts.of[i],
                        i + 1 < TC_COUNTER_COUNT ? ", " : "\n");
    if (has_counts && by_statement) write_table(p);
}

/* JSON */

/* JSON has no words for NaN and the infinities, and many readers drop the sign of a zero. */
static void json_word(tc_json *json, const char *key, tc_type type, tc_word word) {
    double value = tc_word_to_double(type, word);
    const char *quote = !isfinite(value) || (value == 0 && signbit(value)) ? "\"" : "";
    tc_text *out = tc_json_value(json, key);
    tc_write(out, quote);
    tc_write_word(out, type, word);
    tc_write(out, quote);
}

static void json_argument(printer *p, uint32_t index) {
    const tc_arguments *arguments = &p->run->arguments;
    const tc_argument *argument = &arguments->items[index];
    const char *name = p->run->arrays[index].name;
    if (argument->count > MOST_JSON_ITEMS) {
        tc_json_null(&p->json, name);
    } else if (!argument->is_array && argument->count == 1) {
        json_word(&p->json, name, argument->type, tc_argument_word(arguments, argument, 0));
    } else {
        tc_json_begin_array(&p->json, name);
        for (size_t i = 0; i < argument->count; i++)
            json_word(&p->json, NULL, argument->type, tc_argument_word(arguments, argument, i));
        tc_json_end_array(&p->json);
    }
}

static void json_counts(tc_json *json, const tc_counts *counts) {
    tc_json_begin_object(json, "counts");
    for (int i = 0; i < TC_COUNTER_COUNT; i++)
        tc_json_unsigned(json, counter_names[i], counts->of[i]);
    tc_json_end_object(json);
}

static void json_place(tc_json *json, tc_place place) {
    tc_json_unsigned(json, "line", place.line);
    tc_json_unsigned(json, "column", place.column);
}

static bool json_statement(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    printer *p = (printer *)visitor;
    tc_json_begin_object(&p->json, NULL);
    tc_json_string(&p->json, "kind", tc_stmt_kinds[stmt->kind].name);
    json_place(&p->json, stmt->place);
    tc_json_unsigned(&p->json, "executions", p->run->by_statement[stmt->id].executions);
    json_counts(&p->json, &p->run->by_statement[stmt->id].work);
    tc_json_end_object(&p->json);
    return true;
}

static void json_outcome(tc_json *json, const tc_outcome *outcome) {
    static const char *const endings[] = {
        [TC_END_FINISHED] = "finished", [TC_END_ASSERTION] = "assertion",
        [TC_END_FAULT] = "fault",       [TC_END_OVERFLOW] = "overflow",
        [TC_END_LIMIT] = "limit",       [TC_END_EXTERNAL] = "external"};
    tc_json_string(json, "ending", endings[outcome->ending]);
    if (outcome->ending != TC_END_FINISHED) {
        tc_json_string(json, "message", outcome->message);
        json_place(json, outcome->place);
    }
    if (outcome->result_type != TC_VOID)
        json_word(json, "result", outcome->result_type, outcome->result);
    tc_json_unsigned(json, "overflows", outcome->overflows);
    tc_json_unsigned(json, "blocks_run", outcome->blocks_run);
    tc_json_unsigned(json, "blocks_launched", outcome->blocks_launched);
    tc_json_bool(json, "stubbed", outcome->stubbed);
}

static void write_json(printer *p, bool has_counts, bool by_statement) {
    tc_json *json = &p->json;
    tc_json_begin_object(json, NULL);
    tc_json_string(json, "function", tc_text_of(&p->function->ir, p->function->name));
    json_outcome(json, &p->run->outcome);
    if (has_counts) json_counts(json, &p->run->outcome.counts);
    tc_json_begin_array(json, "unmet");
    for (uint32_t i = 0; i < p->run->unmet.count; i++)
        tc_json_string(json, NULL, p->run->unmet.items[i]);
    tc_json_end_array(json);
    tc_json_begin_object(json, "values");
    for (uint32_t i = 0; i < p->run->arguments.count; i++) json_argument(p, i);
    tc_json_end_object(json);
    if (has_counts && by_statement) {
        tc_json_begin_array(json, "statements");
        p->statements.enter = json_statement;
        tc_walk_suite(p->out->ctx, &p->function->body, &p->statements);
        tc_json_end_array(json);
    }
    tc_json_end_object(json);
}

const char *tircse_run_print(tircse_run *run, unsigned flags, size_t *length) {
    tc_context *ctx = tc_api_run(run);
    tc_function *function = ctx ? tc_api_function(run->function) : NULL;
    if (!function ||
        !tc_api_require(ctx, flags <= (TIRCSE_RUN_JSON | TIRCSE_RUN_BY_STATEMENT), "no such flag"))
        return NULL;
    tc_text *out = tc_api_begin_text(run->owned.context);
    printer p = {.run = run, .function = function, .out = out, .json = {out, .broken_depth = 2}};
    bool has_counts = !run->is_lazy && run->outcome.ending <= TC_END_ASSERTION;
    (flags & TIRCSE_RUN_JSON ? write_json : write_text)(&p, has_counts,
                                                        flags & TIRCSE_RUN_BY_STATEMENT);
    return tc_api_end_text(run->owned.context, length);
}
