/* Limits on input, each far above what real kernels need. */
#ifndef TIRCSE_BASE_LIMITS_H
#define TIRCSE_BASE_LIMITS_H

enum {
    TC_MAX_FILE_BYTES = 256 << 20,
    TC_MAX_BRACKET_DEPTH = 200, /* Python's own limit */
    TC_MAX_INDENT_DEPTH = 100,  /* Python's own limit; an `elif` chain is one level */
    TC_MAX_NUMBER_BYTES = 400,  /* the largest double, written out in full, has 309 digits */
    TC_MAX_LANES = 0x7fff,
    TC_MAX_NODES = 1 << 28, /* distinct expressions in one function */
};

#endif
