/* `tircse check`, and `opt --verify`. */
#include "cli/check.h"

#include <stdlib.h>
#include <string.h>

#include "cli/running.h"

typedef struct side {
    cli_source source;
    tircse_script *script;
} side;

typedef struct request {
    tircse_context *context;
    side before, after;
    tircse_check_options options;
    const char *function;
    cli_cases cases;
    bool barriers_placed, is_quiet;
} request;

/* Which functions the arguments are for */

static bool has_argument(const tircse_function *function, const char *name) {
    tircse_expr e = 0;
    for (size_t i = 0; (e = tircse_parameter(function, i)); i++)
        if (strcmp(tircse_expr_text(function, e), name) == 0) return true;
    for (size_t i = 0; (e = tircse_free_variable(function, i)); i++)
        if (strcmp(tircse_expr_text(function, e), name) == 0) return true;
    return false;
}

static bool takes(const tircse_function *function, const cli_case *c) {
    for (size_t i = 0; i < c->args.count; i++)
        if (!has_argument(function, c->args.items[i].name)) return false;
    return true;
}

/* In a module, a case is for the functions that have all its names. One that is for none goes to
 * every function, so that the library says which name is wrong. */
static bool is_for(const request *r, const tircse_function *function, const cli_case *c) {
    if (r->function || takes(function, c)) return true;
    for (size_t i = 0; i < tircse_script_function_count(r->before.script); i++)
        if (takes(tircse_script_function(r->before.script, i), c)) return false;
    return true;
}

/* Reporting */

static void print_agreement(const char *name, const tircse_comparison *c) {
    printf("%s: the same on %u input%s", name, c->compared, c->compared == 1 ? "" : "s");
    if (c->dropped) printf("; the original cannot run on %u more", c->dropped);
    if (c->sampled) fputs("; GPU grids were sampled", stdout);
    if (c->stubbed) fputs("; calls with no definition were compared, not run", stdout);
    putchar('\n');
}

static int report(const request *r, const char *name, const tircse_comparison *c) {
    if (c->verdict == TIRCSE_SAME) {
        if (!r->is_quiet) print_agreement(name, c);
        return CLI_OK;
    }
    const cli_source *source = c->in_after ? &r->after.source : &r->before.source;
    cli_report(source, "error", c->line, c->column, "'%s' %s: %s", name,
               c->verdict == TIRCSE_DIFFERS ? "differs from the original"
                                            : "is not checked, since nothing could be run",
               c->message);
    if (*c->input) cli_report(source, "note", 0, 0, "the input: %s", c->input);
    if (*c->input && c->verdict == TIRCSE_NOT_RUN)
        cli_report(source, "note", 0, 0,
                   "--args can give it other arguments, and --max-steps more time");
    return CLI_FINDING;
}

/* Checking */

static int check_pair(const request *r, tircse_function *before, tircse_function *after) {
    cli_meter meter = {.name = tircse_function_name(before)};
    tircse_input *inputs = cli_need_memory(calloc(r->cases.count, sizeof *inputs));
    tircse_check_options options = r->options;
    options.inputs = inputs;
    options.progress = r->before.source.messages ? NULL : cli_show_progress;
    options.user = &meter;
    for (const cli_case *c = r->cases.items; c < r->cases.items + r->cases.count; c++)
        if (is_for(r, before, c)) inputs[options.input_count++] = cli_input_of(c);
    if (r->barriers_placed) {
        tircse_function_set_flags(before, tircse_function_flags(before) | TIRCSE_BARRIERS_PLACED);
        tircse_function_set_flags(after, tircse_function_flags(after) | TIRCSE_BARRIERS_PLACED);
    }
    tircse_comparison comparison = {.size = sizeof comparison};
    bool checked = tircse_function_check(before, after, &options, &comparison);
    cli_clear_progress(&meter);
    free(inputs);
    return checked ? report(r, meter.name, &comparison)
                   : cli_context_error(&r->before.source, r->context);
}

/* Functions pair up by name, and by position where one name is used twice or the files have only
 * one function each. */
static tircse_function *counterpart(const request *r, size_t index, const char *name) {
    size_t count = tircse_script_function_count(r->after.script);
    tircse_function *same_place =
        index < count ? tircse_script_function(r->after.script, index) : NULL;
    bool are_alone = count == 1 && tircse_script_function_count(r->before.script) == 1;
    if (same_place && (are_alone || strcmp(tircse_function_name(same_place), name) == 0))
        return same_place;
    return cli_function_named(r->after.script, name);
}

static int check_scripts(const request *r) {
    tircse_script *script = r->before.script;
    if (r->function && !cli_choose_function(&r->before.source, script, r->function))
        return CLI_BAD_INPUT;
    int worst = CLI_OK;
    for (size_t i = 0; i < tircse_script_function_count(script); i++) {
        tircse_function *before = tircse_script_function(script, i);
        const char *name = tircse_function_name(before);
        if (r->function && strcmp(name, r->function) != 0) continue;
        tircse_function *after = counterpart(r, i, name);
        if (!after) cli_error(&r->after.source, "the function '%s' is missing", name);
        int status = after ? check_pair(r, before, after) : CLI_FINDING;
        if (status > worst) worst = status;
    }
    return worst;
}

/* `opt --verify` */

static bool parse(tircse_context *context, side *s, tircse_dialect dialect) {
    s->script = tircse_script_parse(context, s->source.bytes, s->source.length, dialect);
    if (!s->script) cli_context_error(&s->source, context);
    return s->script != NULL;
}

int cli_verify(tircse_context *context, const cli_source *source, const cli_verification *v) {
    char name[1024];
    snprintf(name, sizeof name, "%s (optimised)", source->name);
    request r = {.context = context,
                 .before.source = *source,
                 .after.source = {name, (char *)v->text, v->length, source->messages},
                 .options = *v->budget,
                 .barriers_placed = v->options->barriers_placed,
                 .is_quiet = true};
    r.options.allow_overflow = v->options->assume_no_overflow;
    int status = CLI_BAD_INPUT;
    if (cli_read_cases(&r.cases, v->args_path, NULL, source->messages) &&
        parse(context, &r.before, v->dialect)) {
        tircse_dialect dialect =
            v->to_dialect ? v->to_dialect : tircse_script_dialect(r.before.script);
        status = parse(context, &r.after, dialect) ? check_scripts(&r) : CLI_FINDING;
    }
    tircse_script_free(r.before.script);
    tircse_script_free(r.after.script);
    cli_cases_free(&r.cases);
    return status;
}

/* `tircse check` */

static bool read_side(tircse_context *context, side *s, const char *path, tircse_dialect dialect) {
    s->script = cli_read_script(context, &s->source, path, dialect);
    return s->script != NULL;
}

static const char *set_trials(void *target, const char *value) {
    uint64_t trials = 0;
    if (cli_set_number(&trials, value) || trials == 0 || trials > UINT32_MAX)
        return "a positive number below 2^32";
    *(uint32_t *)target = (uint32_t)trials;
    return NULL;
}

static const char about[] =
    "Runs both programs on ordinary and awkward inputs, and tests that AFTER does\n"
    "what BEFORE does. Exits 1 if it differs, or if nothing could be run.";

static const char examples[] = "  tircse check conv.py fast.py\n"
                               "  tircse check attention.py fast.py --args attention.json\n"
                               "  tircse check gemv.py fast.py --arg n=4096 --trials 100\n";

int cli_check(int argc, char **argv) {
    request r = {.options.size = sizeof r.options};
    tircse_dialect dialect = TIRCSE_DIALECT_AUTO;
    const char *args_path = NULL;
    cli_list settings = {0};
    const cli_flag flags[] = {
        CLI_ARGUMENT_FLAGS(&args_path, &settings),
        {"function", 0, "NAME", cli_set_text, &r.function, "check only this one"},
        {"allow-overflow", 0, NULL, cli_set_true, &r.options.allow_overflow,
         "accept new overflow, as --assume-no-overflow makes"},
        {"barriers-placed", 0, NULL, cli_set_true, &r.barriers_placed,
         "GPU threads wait only at the barriers that are written"},
        {"trials", 0, "N", set_trials, &r.options.trials,
         "try N inputs (default: 2 to 256, by their cost)"},
        CLI_BUDGET_FLAGS(&r.options),
        CLI_DIALECT_FLAG(&dialect),
        {0},
    };
    int first = cli_parse(&(cli_syntax){"check BEFORE AFTER [options]", about, examples, flags},
                          argc, argv);
    int status = CLI_BAD_INPUT;
    r.context = tircse_context_new();
    if (argc - first != 2)
        cli_usage_error("check", "name two files");
    else if (read_side(r.context, &r.before, argv[first], dialect) &&
             read_side(r.context, &r.after, argv[first + 1], dialect) &&
             cli_read_cases(&r.cases, args_path, &settings, NULL))
        status = check_scripts(&r);
    tircse_context_free(r.context);
    cli_cases_free(&r.cases);
    cli_source_free(&r.before.source);
    cli_source_free(&r.after.source);
    free(settings.items);
    return status;
}
