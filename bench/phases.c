/* Times the library's phases on some scripts, and prints a line `name<TAB>value` for each figure.
 *
 *     phases REPEAT FILE...
 *
 * Several passes share one walk, so a pass is timed by what leaving it out saves. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tircse/tircse.h>

enum { READ, OPTIMISE, PRINT, PHASES };

typedef struct counter {
    tircse_visitor visitor;
    size_t nodes;
} counter;

static void need(bool holds, const char *path, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "phases: %s: %s\n", path, what);
    exit(1);
}

static char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    need(file && fseek(file, 0, SEEK_END) == 0, path, "cannot open it");
    *length = (size_t)ftell(file);
    rewind(file);
    char *text = malloc(*length + 1);
    need(text && fread(text, 1, *length, file) == *length, path, "cannot read it");
    (void)fclose(file);
    return text;
}

static bool count_expr(tircse_visitor *visitor, tircse_function *function, tircse_expr expr) {
    (void)function, (void)expr;
    ((counter *)visitor)->nodes++;
    return true;
}

static bool count_stmt(tircse_visitor *visitor, tircse_function *function, tircse_stmt *stmt) {
    tircse_stmt_info info = {.size = sizeof info};
    tircse_stmt_describe(function, stmt, &info);
    for (size_t i = 0; i < info.operand_count; i++)
        tircse_expr_walk(function, info.operands[i], visitor);
    ((counter *)visitor)->nodes++;
    return true;
}

/* Statements, and expressions as the trees that the text spells out. */
static size_t count_nodes(const char *text, size_t length) {
    counter c = {{sizeof c.visitor, .enter_stmt = count_stmt, .enter_expr = count_expr}, 0};
    tircse_context *context = tircse_context_new();
    tircse_script *script = tircse_script_parse(context, text, length, TIRCSE_DIALECT_AUTO);
    for (size_t i = 0; i < tircse_script_function_count(script); i++)
        tircse_function_walk(tircse_script_function(script, i), &c.visitor);
    tircse_context_free(context);
    return c.nodes;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

typedef struct input {
    const char *path, *text;
    size_t length;
} input;

static void time_once(const input *in, const char *disabled, double marks[PHASES + 1]) {
    tircse_options options = {.size = sizeof options, .disabled_passes = disabled};
    tircse_context *context = tircse_context_new();
    marks[READ] = cpu_seconds();
    tircse_script *script = tircse_script_parse(context, in->text, in->length, TIRCSE_DIALECT_AUTO);
    marks[OPTIMISE] = cpu_seconds();
    tircse_script_optimize(script, &options);
    marks[PRINT] = cpu_seconds();
    tircse_script_print(script, TIRCSE_DIALECT_AUTO, NULL);
    marks[PHASES] = cpu_seconds();
    const tircse_diagnostic *error = tircse_error(context);
    need(!error, in->path, error ? error->message : "");
    tircse_context_free(context);
}

static void time_best(const input *in, const char *disabled, long repeat, double best[PHASES]) {
    for (long turn = 0; turn == 0 || turn < repeat; turn++) {
        double marks[PHASES + 1];
        time_once(in, disabled, marks);
        for (int phase = 0; phase < PHASES; phase++) {
            double seconds = marks[phase + 1] - marks[phase];
            if (turn == 0 || seconds < best[phase]) best[phase] = seconds;
        }
    }
}

static void measure(const char *path, long repeat) {
    input in = {.path = path};
    char *text = read_file(path, &in.length);
    in.text = text;
    double all[PHASES], without[PHASES];
    time_best(&in, NULL, repeat, all);
    printf("nodes\t%zu\n", count_nodes(text, in.length));
    printf("read\t%g\noptimise\t%g\n", all[READ], all[OPTIMISE]);
    for (size_t pass = 0; tircse_pass_name(pass); pass++) {
        time_best(&in, tircse_pass_name(pass), repeat, without);
        printf("  %s\t%g\n", tircse_pass_name(pass), all[OPTIMISE] - without[OPTIMISE]);
    }
    printf("print\t%g\n", all[PRINT]);
    free(text);
}

int main(int argc, char **argv) {
    need(argc > 2, "usage", "phases REPEAT FILE...");
    for (int i = 2; i < argc; i++) measure(argv[i], strtol(argv[1], NULL, 10));
    return 0;
}
