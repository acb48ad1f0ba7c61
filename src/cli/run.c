/* `tircse run`. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/npy.h"
#include "cli/running.h"

typedef struct request {
    tircse_context *context;
    cli_source source;
    tircse_run_options options;
    tircse_dialect dialect;
    const char *function, *args_path, *folder;
    cli_list settings;
    cli_cases cases;
    bool json, by_statement;
    size_t printed;
    char label[32]; /* names the current run in messages, if there are several */
} request;

static int worse(int a, int b) {
    return a > b ? a : b;
}

static int report_outcome(const request *r, const tircse_outcome *o) {
    static const char *const hints[TIRCSE_END_EXTERNAL + 1] = {
        [TIRCSE_END_OVERFLOW] = "--allow-overflow lets it wrap",
        [TIRCSE_END_LIMIT] = "smaller arguments or another --max-steps may help",
        [TIRCSE_END_EXTERNAL] = "--stub-calls goes on with made-up results"};
    if (o->ending != TIRCSE_END_FINISHED)
        cli_report(&r->source, "error", o->line, o->column, "%s%s", r->label, o->message);
    if (hints[o->ending]) cli_report(&r->source, "note", 0, 0, "%s", hints[o->ending]);
    if (o->ending != TIRCSE_END_FINISHED)
        return o->ending == TIRCSE_END_EXTERNAL ? CLI_BAD_INPUT : CLI_FINDING;
    if (o->blocks_run < o->blocks_launched)
        cli_report(&r->source, "note", 0, 0,
                   "%sran %" PRIu64 " of %" PRIu64 " GPU blocks, so the counts are estimates and "
                   "the buffers are incomplete; --max-blocks all runs them all",
                   r->label, o->blocks_run, o->blocks_launched);
    if (o->stubbed)
        cli_report(&r->source, "note", 0, 0, "%ssome calls had made-up results", r->label);
    return CLI_OK;
}

static int check_expectations(const request *r, tircse_run *run, const cli_arrays *expected) {
    int status = CLI_OK;
    for (size_t i = 0; i < expected->count; i++) {
        const char *difference = tircse_run_expect(run, &expected->items[i]);
        if (tircse_error(r->context)) return cli_context_error(&r->source, r->context);
        if (!difference) continue;
        cli_error(&r->source, "%san expectation fails: %s", r->label, difference);
        status = CLI_FINDING;
    }
    return status;
}

/* Buffers are named by identifiers, but only their text says so. */
static bool save_buffer(const char *folder, const tircse_array *array) {
    size_t size = strlen(folder) + strlen(array->name) + sizeof "/.npy";
    char *path = cli_need_memory(malloc(size));
    snprintf(path, size, "%s/%s.npy", folder, array->name);
    for (char *slash; (slash = strchr(path + strlen(folder) + 1, '/'));) *slash = '_';
    bool saved = cli_write_npy(path, array);
    free(path);
    return saved;
}

static int save_buffers(const request *r, const tircse_run *run, size_t index) {
    size_t size = strlen(r->folder) + sizeof r->label;
    char *folder = cli_need_memory(malloc(size));
    snprintf(folder, size, r->cases.count > 1 ? "%s/%zu" : "%s", r->folder, index + 1);
    bool saved = cli_make_folder(folder);
    const tircse_array *array = NULL;
    for (size_t i = 0; saved && (array = tircse_run_argument(run, i)); i++)
        if (array->shape) saved = save_buffer(folder, array);
    free(folder);
    return saved ? CLI_OK : CLI_BAD_INPUT;
}

static int print_run(request *r, tircse_run *run) {
    unsigned flags =
        (r->json ? TIRCSE_RUN_JSON : 0U) | (r->by_statement ? TIRCSE_RUN_BY_STATEMENT : 0U);
    const char *text = tircse_run_print(run, flags, NULL);
    if (!text) return cli_context_error(&r->source, r->context);
    if (r->json)
        fputs(r->printed ? ", " : "{\"runs\": [", stdout);
    else if (*r->label)
        printf("%s%.*s\n", r->printed ? "\n" : "", (int)strlen(r->label) - 1, r->label);
    r->printed++;
    fputs(text, stdout);
    fflush(stdout);
    return CLI_OK;
}

static int run_case(request *r, tircse_function *function, size_t index) {
    const cli_case *c = &r->cases.items[index];
    tircse_input input = cli_input_of(c);
    cli_meter meter = {.name = tircse_function_name(function)};
    tircse_run_options options = r->options;
    options.user = &meter;
    if (!options.max_blocks && (c->expect.count || r->folder))
        options.max_blocks = TIRCSE_ALL_BLOCKS;
    if (r->cases.count > 1) snprintf(r->label, sizeof r->label, "run %zu: ", index + 1);
    tircse_run *run = tircse_function_run(function, &input, &options);
    cli_clear_progress(&meter);
    tircse_outcome outcome = {.size = sizeof outcome};
    if (!tircse_run_outcome(run, &outcome)) return cli_context_error(&r->source, r->context);
    int status = report_outcome(r, &outcome);
    bool finished = outcome.ending == TIRCSE_END_FINISHED;
    if (finished) status = check_expectations(r, run, &c->expect);
    if (finished && r->folder) status = worse(status, save_buffers(r, run, index));
    if (finished || r->json) status = worse(status, print_run(r, run));
    tircse_run_free(run);
    return status;
}

static int run_file(request *r, const char *path) {
    tircse_script *script = cli_read_script(r->context, &r->source, path, r->dialect);
    tircse_function *function =
        script ? cli_choose_function(&r->source, script, r->function) : NULL;
    if (!function || !cli_read_cases(&r->cases, r->args_path, &r->settings, NULL))
        return CLI_BAD_INPUT;
    int status = CLI_OK;
    for (size_t i = 0; i < r->cases.count && status != CLI_BAD_INPUT; i++)
        status = worse(status, run_case(r, function, i));
    if (r->json && r->printed) puts("]}");
    return status;
}

static const char about[] =
    "Interprets a function, and prints its arguments afterwards and the work it did.\n"
    "What is not given is generated. Exits 1 on a fault or an unmet expectation.";

static const char examples[] = "  tircse run conv.py\n"
                               "  tircse run conv.py --args cases.json --json\n"
                               "  tircse run softmax.py --arg A=a.npy --save out/\n"
                               "  tircse run module.py --function gemv --arg n=64 --by-statement\n";

int cli_run(int argc, char **argv) {
    request r = {.options = {.size = sizeof r.options, .progress = cli_show_progress}};
    const cli_flag flags[] = {
        CLI_ARGUMENT_FLAGS(&r.args_path, &r.settings),
        {"function", 0, "NAME", cli_set_text, &r.function, "run this one of several"},
        {"save", 0, "DIR", cli_set_text, &r.folder, "write each buffer to DIR/NAME.npy afterwards"},
        {"json", 0, NULL, cli_set_true, &r.json, "print JSON"},
        {"by-statement", 0, NULL, cli_set_true, &r.by_statement,
         "also count each statement's work"},
        {"allow-overflow", 0, NULL, cli_set_true, &r.options.allow_overflow,
         "let signed overflow wrap"},
        {"stub-calls", 0, NULL, cli_set_true, &r.options.stub_calls,
         "give made-up results to calls with no definition"},
        {"lazy", 0, NULL, cli_set_true, &r.options.lazy,
         "skip what Select, and, or do not need; count nothing"},
        CLI_BUDGET_FLAGS(&r.options),
        CLI_DIALECT_FLAG(&r.dialect),
        {0},
    };
    int first = cli_parse(&(cli_syntax){"run FILE [options]", about, examples, flags}, argc, argv);
    r.context = tircse_context_new();
    int status =
        argc - first == 1 ? run_file(&r, argv[first]) : cli_usage_error("run", "name one file");
    tircse_context_free(r.context);
    cli_cases_free(&r.cases);
    cli_source_free(&r.source);
    free(r.settings.items);
    return status;
}
