/* A fixture that plays the host: a context on a counting heap, and a function to build in. */
#ifndef TIRCSE_TESTS_API_HOST_H
#define TIRCSE_TESTS_API_HOST_H

#include <tircse/tircse.h>

#include "support/allocator.h"

typedef struct host_fixture {
    test_heap heap;
    tircse_context *context;
    tircse_function *f;
} host_fixture;

/* Criterion runs each test in a process of its own. */
extern host_fixture host;

void host_set_up(void);
/* Asserts that nothing leaked. */
void host_tear_down(void);

tircse_expr host_int(int64_t value);
tircse_expr host_op(tircse_op op, tircse_expr a, tircse_expr b);
/* Parameters: an int32, and a buffer of 64 of them. */
tircse_expr host_scalar(const char *name);
tircse_expr host_buffer(const char *name);
tircse_stmt *host_store(tircse_expr buffer, int64_t index, tircse_expr value);
/* Makes the text's first function the fixture's. */
tircse_script *host_parse(const char *text);

/* How often the printed function holds this text. */
int host_count(const char *text);
/* Asserts that there is an error that holds this text, and clears it. */
void host_expect_error(tircse_status status, const char *text);

#endif
