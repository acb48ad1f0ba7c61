#include "cli/stats.h"

#include <inttypes.h>

static void print_passes(FILE *out, const tircse_function *function) {
    for (size_t pass = 0; tircse_pass_name(pass); pass++)
        fprintf(out, "  %-12s%8" PRIu64 "  %s\n", tircse_pass_name(pass),
                tircse_pass_changes(function, pass), tircse_pass_description(pass));
}

void cli_print_stats(const cli_source *source, tircse_script *after) {
    FILE *out = cli_messages(source);
    for (size_t i = 0; i < tircse_script_function_count(after); i++) {
        tircse_function *function = tircse_script_function(after, i);
        fprintf(out, "%s: %s\n", source->name, tircse_function_name(function));
        print_passes(out, function);
    }
}
