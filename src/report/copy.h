/* Copying a function, so that a report can optimise it and leave the original alone. */
#ifndef TIRCSE_REPORT_COPY_H
#define TIRCSE_REPORT_COPY_H

#include "stmt/function.h"

/* Every symbol, expression and statement keeps its id, so the passes treat the copy just as they
 * would the original. It shares the original's heading, and must not outlive it. NULL on failure.
 */
tc_function *tc_copy_function(tc_function *function);

#endif
