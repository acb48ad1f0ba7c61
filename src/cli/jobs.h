/* Independent jobs on several threads, with their results taken in order. */
#ifndef TIRCSE_CLI_JOBS_H
#define TIRCSE_CLI_JOBS_H

#include <stddef.h>

typedef struct cli_jobs {
    size_t count;
    void (*work)(void *user, size_t index);   /* on any thread */
    void (*finish)(void *user, size_t index); /* on the calling thread, in order */
    void *user;
} cli_jobs;

void cli_do_jobs(const cli_jobs *jobs, size_t threads);

#endif
