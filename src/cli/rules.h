/* What the subcommands that use rules or z3 share. */
#ifndef TIRCSE_CLI_RULES_H
#define TIRCSE_CLI_RULES_H

#include <tircse/tircse.h>

#include "cli/cli.h"

/* clang-format off */
#define CLI_RULES_FLAG(path) \
    {"rules", 0, "FILE", cli_set_text, path, "apply these rules too; a refuted one is refused"}
/* clang-format on */

/* Reads, checks and accepts a rule file. Reports its own failures. */
tircse_rules *cli_load_rules(tircse_context *context, const char *path);

/* The z3 that TIRCSE_Z3 names, or else the one on PATH, with progress on a terminal. */
tircse_prover_options cli_prover(void);
void cli_explain_missing_z3(void);
void cli_print_counterexample(const tircse_counterexample *example);

#endif
