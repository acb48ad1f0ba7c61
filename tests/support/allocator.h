/* An allocator that counts, and that can be made to fail. */
#ifndef TIRCSE_TESTS_SUPPORT_ALLOCATOR_H
#define TIRCSE_TESTS_SUPPORT_ALLOCATOR_H

#include <stddef.h>

typedef struct test_heap {
    size_t requests; /* for new or resized blocks, so far */
    size_t failing;  /* the request to refuse, from 1; zero refuses none */
    size_t live_blocks;
} test_heap;

/* Fits both tc_allocator and tircse_allocator; `heap` is a test_heap. */
void *test_heap_resize(void *heap, void *block, size_t size);

#endif
