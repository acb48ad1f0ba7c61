/* The report of `opt --stats`: the work that is saved, and what each pass did. */
#ifndef TIRCSE_CLI_STATS_H
#define TIRCSE_CLI_STATS_H

#include "cli/cli.h"

/* As tircse_script_optimize(), and reports where the source's messages go. */
void cli_optimize_with_stats(const cli_source *source, tircse_script *script,
                             const tircse_options *options);

#endif
