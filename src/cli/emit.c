/* `tircse emit-c`. */
#include "cli/running.h"

typedef struct request {
    tircse_dialect dialect;
    const char *function, *output;
} request;

static int emit(const request *r, tircse_context *context, cli_source *source, const char *path) {
    tircse_script *script = cli_read_script(context, source, path, r->dialect);
    if (!script) return CLI_BAD_INPUT;
    tircse_function *function =
        r->function ? cli_choose_function(source, script, r->function) : NULL;
    if (r->function && !function) return CLI_BAD_INPUT;
    size_t length = 0;
    const char *text = function ? tircse_function_emit_c(function, &length)
                                : tircse_script_emit_c(script, &length);
    if (!text) return cli_context_error(source, context);
    return cli_write(r->output, text, length) ? CLI_OK : CLI_BAD_INPUT;
}

static const char about[] = "Translates CPU functions to one self-contained C11 file.";

static const char examples[] = "  tircse emit-c conv.py -o conv.c\n"
                               "  tircse opt conv.py | tircse emit-c -\n";

int cli_emit_c(int argc, char **argv) {
    request r = {0};
    const cli_flag flags[] = {
        {"output", 'o', "FILE", cli_set_text, &r.output, "write here"},
        {"function", 0, "NAME", cli_set_text, &r.function, "translate only this one"},
        CLI_DIALECT_FLAG(&r.dialect),
        {0},
    };
    int first =
        cli_parse(&(cli_syntax){"emit-c FILE [options]", about, examples, flags}, argc, argv);
    if (argc - first != 1) return cli_usage_error("emit-c", "name one file");
    tircse_context *context = tircse_context_new();
    cli_source source = {0};
    int status = emit(&r, context, &source, argv[first]);
    tircse_context_free(context);
    cli_source_free(&source);
    return status;
}
