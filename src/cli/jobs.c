#include "cli/jobs.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/cli.h"

enum { MOST_THREADS = 256, STACK_BYTES = 8 << 20 };

typedef struct queue {
    const cli_jobs *jobs;
    pthread_mutex_t lock;
    pthread_cond_t progress;
    size_t next;
    bool *done;
} queue;

static void *work_until_empty(void *argument) {
    queue *q = argument;
    pthread_mutex_lock(&q->lock);
    while (q->next < q->jobs->count) {
        size_t index = q->next++;
        pthread_mutex_unlock(&q->lock);
        q->jobs->work(q->jobs->user, index);
        pthread_mutex_lock(&q->lock);
        q->done[index] = true;
        pthread_cond_signal(&q->progress);
    }
    pthread_mutex_unlock(&q->lock);
    return NULL;
}

/* Returns how many started. They take no signals, which leaves those to the thread that writes. */
static size_t start_workers(queue *q, pthread_t *workers, size_t wanted) {
    sigset_t all;
    sigset_t before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t count = 0;
    while (count < wanted && !pthread_create(&workers[count], &attributes, work_until_empty, q))
        count++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

static void wait_for(queue *q, size_t index) {
    pthread_mutex_lock(&q->lock);
    while (!q->done[index]) pthread_cond_wait(&q->progress, &q->lock);
    pthread_mutex_unlock(&q->lock);
}

void cli_do_jobs(const cli_jobs *jobs, size_t threads) {
    queue q = {jobs, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0,
               cli_need_memory(calloc(jobs->count, sizeof(bool)))};
    pthread_t workers[MOST_THREADS];
    if (threads > jobs->count) threads = jobs->count;
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    size_t started = threads > 1 ? start_workers(&q, workers, threads) : 0;
    for (size_t index = 0; index < jobs->count; index++) {
        if (started)
            wait_for(&q, index);
        else
            jobs->work(jobs->user, index);
        jobs->finish(jobs->user, index);
    }
    while (started > 0) pthread_join(workers[--started], NULL);
    free(q.done);
}
