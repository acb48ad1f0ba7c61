/* A fixture for tests that build IR by hand: an empty function, and short ways to fill it. */
#ifndef TIRCSE_TESTS_SUPPORT_BLANK_H
#define TIRCSE_TESTS_SUPPORT_BLANK_H

#include "expr/build.h"
#include "stmt/function.h"

/* Deep enough to overflow the C stack if a walk used it. */
enum { BLANK_DEEP = 200000 };

typedef struct blank_fixture {
    tc_context ctx;
    tc_function *function;
    tc_ir *ir;
} blank_fixture;

/* Criterion runs each test in a process of its own. */
extern blank_fixture blank;

void blank_set_up(void);
void blank_tear_down(void);

tc_expr blank_int(int64_t value);
tc_expr blank_variable(const char *name, tc_type type);
tc_expr blank_parameter(const char *name, tc_type type);
/* Of sixteen elements. */
tc_expr blank_buffer(const char *name, tc_type element);
/* Appends a statement. `operands` ends with TC_NONE, and may be NULL. */
tc_stmt *blank_add(tc_suite *suite, tc_stmt_kind kind, tc_expr variable, const tc_expr *operands);

/* Asserts that the context failed with this message, and clears it. */
void blank_expect_error(const char *message);

#define OPERANDS(...) ((const tc_expr[]){__VA_ARGS__, TC_NONE})

#endif
