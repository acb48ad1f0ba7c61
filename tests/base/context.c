/* Errors, allocation, vectors, arenas and text. */
#include <criterion/criterion.h>

#include "base/arena.h"
#include "base/text.h"
#include "support/allocator.h"

static test_heap heap;
static tc_context ctx;

static void set_up(void) {
    tc_context_init(&ctx, &(tc_allocator){test_heap_resize, &heap});
}

TestSuite(context, .init = set_up);

Test(context, keeps_the_first_error_with_its_place) {
    ctx.place = (tc_place){3, 7};
    cr_assert_not(tc_fail(&ctx, TC_ERROR_TYPE, "first %d", 1));
    tc_fail_at(&ctx, TC_ERROR_SYNTAX, (tc_place){9, 9}, "second");
    cr_assert_eq(ctx.error.status, TC_ERROR_TYPE);
    cr_assert_str_eq(ctx.error.message, "first 1");
    cr_assert(ctx.error.place.line == 3 && ctx.error.place.column == 7);
    tc_clear_error(&ctx);
    cr_assert_not(tc_failed(&ctx));
}

Test(context, cuts_a_long_message) {
    tc_fail(&ctx, TC_ERROR_SYNTAX, "%*s", 2 * TC_MESSAGE_BYTES, "x");
    cr_assert_eq(strlen(ctx.error.message), TC_MESSAGE_BYTES - 1);
}

Test(context, refuses_sizes_that_overflow_without_asking_the_allocator) {
    tc_arena arena = {0};
    cr_assert_null(tc_allocate(&ctx, SIZE_MAX / 2, 4));
    cr_assert_null(tc_arena_allocate(&ctx, &arena, SIZE_MAX - 3, 1));
    cr_assert_eq(ctx.error.status, TC_ERROR_MEMORY);
    cr_assert_eq(heap.requests, 0);
}

Test(context, vector_grows_geometrically) {
    tc_ids ids = {0};
    for (uint32_t i = 0; i < 100000; i++) TC_APPEND(&ctx, &ids, i);
    cr_assert_lt(heap.requests, 20);
    cr_assert_eq(ids.items[777], 777);
    cr_assert_eq(TC_POP(&ids), 99999);
    TC_RELEASE(&ctx, &ids);
    cr_assert_eq(heap.live_blocks, 0);
}

Test(context, vector_keeps_its_items_when_it_cannot_grow) {
    tc_ids ids = {0};
    heap.failing = 2;
    uint32_t pushed = 0;
    while (TC_PUSH(&ctx, &ids, pushed)) pushed++;
    cr_assert_eq(ids.count, pushed);
    cr_assert_eq(TC_LAST(&ids), pushed - 1);
    TC_RELEASE(&ctx, &ids);
}

Test(context, slots_start_as_zero_and_are_never_null) {
    tc_ids side = {0};
    *TC_SLOT(&ctx, &side, 5U) = 9;
    cr_assert_eq(*TC_SLOT(&ctx, &side, 5000U), 0);
    cr_assert_eq(*TC_SLOT(&ctx, &side, 5U), 9);
    heap.failing = heap.requests + 1;
    cr_assert_eq(*TC_SLOT(&ctx, &side, 1000000U), 0);
    cr_assert_eq(ctx.error.status, TC_ERROR_MEMORY);
    TC_RELEASE(&ctx, &side);
}

Test(context, arena_blocks_are_zeroed_aligned_and_stay_put) {
    tc_arena arena = {0};
    const char *first = tc_arena_copy(&ctx, &arena, "odd", 4, 1);
    for (size_t size = 1; size < 4 << 20; size = size * 2 + 1) {
        unsigned char *block = tc_arena_allocate(&ctx, &arena, size, 1);
        cr_assert((uintptr_t)block % 8 == 0 && block[0] == 0 && block[size - 1] == 0);
        memset(block, 0xff, size);
    }
    cr_assert_str_eq(first, "odd");
    tc_arena_free(&ctx, &arena);
    cr_assert_eq(heap.live_blocks, 0);
}

Test(context, text_takes_extreme_numbers) {
    tc_text text = {.ctx = &ctx};
    tc_write_signed(&text, INT64_MIN);
    tc_write_format(&text, " %s ", "and");
    tc_write_unsigned(&text, UINT64_MAX);
    tc_write_char(&text, '/');
    tc_write_signed(&text, 0);
    cr_assert_str_eq(tc_text_string(&text), "-9223372036854775808 and 18446744073709551615/0");
    tc_text_free(&text);
}
