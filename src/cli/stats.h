/* The report of `opt --stats`. */
#ifndef TIRCSE_CLI_STATS_H
#define TIRCSE_CLI_STATS_H

#include "cli/cli.h"

void cli_print_stats(const cli_source *source, tircse_script *after);

#endif
