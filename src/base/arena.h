/* An arena: many small allocations that never move and are freed together. */
#ifndef TIRCSE_BASE_ARENA_H
#define TIRCSE_BASE_ARENA_H

#include "base/context.h"

/* All zero is an empty arena. */
typedef struct tc_arena {
    struct tc_chunk *chunks;
    unsigned char *next;
    size_t left, held;
} tc_arena;

/* Zeroed memory for `count` items, aligned to 8 bytes. */
void *tc_arena_allocate(tc_context *ctx, tc_arena *arena, size_t count, size_t size);
void *tc_arena_copy(tc_context *ctx, tc_arena *arena, const void *items, size_t count, size_t size);
void tc_arena_free(tc_context *ctx, tc_arena *arena);

#define TC_NEW(ctx, arena, type) ((type *)tc_arena_allocate(ctx, arena, 1, sizeof(type)))

#endif
