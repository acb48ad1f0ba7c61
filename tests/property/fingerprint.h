/* A hash of a function's structure, which ignores the names of variables and how the text spelled
 * things. Equal fingerprints before printing and after reading mean that nothing was lost. */
#ifndef TIRCSE_TESTS_PROPERTY_FINGERPRINT_H
#define TIRCSE_TESTS_PROPERTY_FINGERPRINT_H

#include "stmt/function.h"

/* Recursive, so only for small programs. */
uint64_t fingerprint(const tc_function *function);

#endif
