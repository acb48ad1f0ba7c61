/* The verifier: is a function well typed, well scoped and well linked? */
#ifndef TIRCSE_STMT_VERIFY_H
#define TIRCSE_STMT_VERIFY_H

#include "stmt/function.h"

/* If not, fails the context with TC_ERROR_TYPE at the statement to blame. */
bool tc_verify(tc_function *function);

/* Checks only the shape and the types of one statement's own operands. */
bool tc_check_stmt(tc_ir *ir, const tc_stmt *stmt);

#endif
