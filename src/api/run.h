/* The object behind a public run. */
#ifndef TIRCSE_API_RUN_H
#define TIRCSE_API_RUN_H

#include <tircse/run.h>

#include "api/api.h"
#include "exec/exec.h"

struct tircse_run {
    tc_owned owned;
    const tircse_function *function;
    tc_arguments arguments;
    tc_outcome outcome;
    bool is_lazy;
    /* In the arguments' arena */
    tircse_array *arrays;
    tc_stmt_counts *by_statement;
    uint32_t stmt_count;
    TC_VECTOR(const char *) unmet; /* expectations */
};

/* NULL if the handle is null or its context has failed. */
tc_context *tc_api_run(const tircse_run *run);

#endif
