/* A small code generator with tircse as its optimiser. */
#ifndef EMBED_H
#define EMBED_H

#include <tircse/tircse.h>

enum { SIZE = 64, TILE = 8 };

/* The generator's own id for the loop that it wants to mark in its output. */
enum { INNERMOST_LOOP = 1 };

/* C += A * B, for square matrices of SIZE, in tiles of TILE. */
tircse_function *build_matmul(tircse_context *context);

/* Prints the function as C. False if it holds something that this printer does not know. */
bool print_c(tircse_function *function);

#endif
