/* Functions from and to text, for tests. Anything that goes wrong fails the test. */
#ifndef TIRCSE_TESTS_SUPPORT_TEXT_H
#define TIRCSE_TESTS_SUPPORT_TEXT_H

#include "script/script.h"

/* A script that has been read and verified. It owns its context and what was printed from it. */
typedef struct test_script {
    tc_context ctx;
    tc_script *script;
    tc_function *function; /* the first */
    tc_text printed;
} test_script;

/* A whole file. */
test_script *test_read_script(const char *source);
/* One function of TVM 0.25 and later. `body` is not indented. */
test_script *test_read_function(const char *parameters, const char *body);
void test_script_free(test_script *script);

/* Each result lasts until the next call for the same script. */
const char *test_print_script(test_script *script);
/* The first function's body, not indented. */
const char *test_print_body(test_script *script);
const char *test_print_term(test_script *script, tc_expr term);

/* Appends the text that test_read_function() reads. */
void test_write_function(tc_text *out, const char *parameters, const char *body);

#endif
