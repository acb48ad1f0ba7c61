/* A hash table from 64-bit keys to non-zero 32-bit values. All zero is an empty one.
 * It cannot be iterated, so no result can depend on its order. */
#ifndef TIRCSE_BASE_MAP_H
#define TIRCSE_BASE_MAP_H

#include "base/context.h"

typedef struct tc_map {
    struct tc_map_entry *entries;
    uint32_t count, capacity;
} tc_map;

static inline uint64_t tc_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* Folds a word into a running hash. */
static inline uint64_t tc_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Zero if the key is absent. */
uint32_t tc_map_get(const tc_map *map, uint64_t key);
void tc_map_set(tc_context *ctx, tc_map *map, uint64_t key, uint32_t value);
void tc_map_free(tc_context *ctx, tc_map *map);

#endif
