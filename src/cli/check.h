/* The checking behind `opt --verify`. */
#ifndef TIRCSE_CLI_CHECK_H
#define TIRCSE_CLI_CHECK_H

#include "cli/cli.h"

typedef struct cli_verification {
    const char *text; /* the result as printed, so that the printer is checked too */
    size_t length;
    tircse_dialect dialect, to_dialect;
    const char *args_path; /* or NULL */
    const tircse_options *options;
    const tircse_check_options *budget; /* as CLI_BUDGET_FLAGS sets it */
} cli_verification;

/* Checks the result against `source`, and gives an exit status. It prints nothing in the context,
 * and its messages go where the source's do. */
int cli_verify(tircse_context *context, const cli_source *source, const cli_verification *v);

#endif
