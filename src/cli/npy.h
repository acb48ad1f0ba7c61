/* NumPy's .npy files, of numbers and booleans in the machine's byte order. */
#ifndef TIRCSE_CLI_NPY_H
#define TIRCSE_CLI_NPY_H

#include <tircse/tircse.h>

#include "cli/cli.h"

/* Sets all of `array` but its name. The caller frees its data and its shape, even after a failure.
 * Both functions report their own failures. */
bool cli_read_npy(const char *path, tircse_array *array, FILE *messages);
/* NumPy has no bfloat16, so that is written as float32. */
bool cli_write_npy(const char *path, const tircse_array *array);

#endif
