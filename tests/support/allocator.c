#include "support/allocator.h"

#include <stdlib.h>

void *test_heap_resize(void *heap, void *block, size_t size) {
    test_heap *counts = heap;
    if (size == 0) {
        counts->live_blocks -= block != NULL;
        free(block);
        return NULL;
    }
    if (++counts->requests == counts->failing) return NULL;
    counts->live_blocks += block == NULL;
    return realloc(block, size);
}
