/* What the tests of the reader and the printer share. */
#ifndef TIRCSE_TESTS_SCRIPT_CHECK_H
#define TIRCSE_TESTS_SCRIPT_CHECK_H

#include <criterion/criterion.h>

#include "support/text.h"

/* The parameters of every function that is given as a body alone. */
#define PARAMETERS                                                                              \
    "A: T.Buffer((64,), \"int32\"), F: T.Buffer((64,)), M: T.Buffer((8, 8), \"float16\"), "     \
    "a: T.int32, b: T.int32, l: T.int64, u: T.uint8, w: T.uint32, x: T.float32, h: T.float16, " \
    "p: T.bool, q: T.handle"

/* A text, and what should be printed for it. NULL means the same text. */
typedef struct example {
    const char *text, *printed;
} example;

/* Each also checks that what is printed verifies, and prints as itself. */
void check_expressions(const example *examples, size_t count);
void check_bodies(const example *examples, size_t count);
void check_file(const char *text, tc_dialect read_as, tc_dialect print_as, const char *printed);

/* The error for a file that must be refused. */
tc_error refusal_of(const char *text, size_t length);
/* Here `printed` is part of the message. */
void check_refused_bodies(tc_status status, const example *examples, size_t count);

#define EXAMPLES(...) (const example[]){__VA_ARGS__}, TC_COUNT_OF(((const example[]){__VA_ARGS__}))

#endif
