/* Maps and symbols. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "base/symbol.h"

enum { MANY = 50000 };

static tc_context ctx;

static void set_up(void) {
    tc_context_init(&ctx, NULL);
}

TestSuite(tables, .init = set_up);

Test(tables, map_tells_keys_apart_by_both_halves) {
    tc_map map = {0};
    cr_assert_eq(tc_map_get(&map, 0), 0);
    for (uint32_t i = 1; i <= MANY; i++) {
        tc_map_set(&ctx, &map, tc_pair(i, 0), i);
        tc_map_set(&ctx, &map, tc_pair(0, i), i + MANY);
    }
    uint32_t right = 0;
    for (uint32_t i = 1; i <= MANY; i++)
        right += tc_map_get(&map, tc_pair(i, 0)) == i && tc_map_get(&map, i) == i + MANY &&
                 tc_map_get(&map, tc_pair(i, i)) == 0;
    cr_assert_eq(right, MANY);
    tc_map_free(&ctx, &map);
}

Test(tables, map_overwrites_and_takes_the_key_zero) {
    tc_map map = {0};
    tc_map_set(&ctx, &map, 0, 1);
    tc_map_set(&ctx, &map, 0, 2);
    cr_assert_eq(tc_map_get(&map, 0), 2);
    cr_assert_eq(map.count, 1);
    tc_map_free(&ctx, &map);
}

Test(tables, symbols_are_dense_and_equal_for_equal_text) {
    tc_symbols symbols = {0};
    uint32_t right = 0;
    for (uint32_t i = 0; i < 2 * MANY; i++) {
        char name[32];
        size_t length = (size_t)snprintf(name, sizeof name, "a_longer_name_%u", i % MANY);
        right += tc_symbol_intern(&ctx, &symbols, name, length) == i % MANY + 1;
    }
    cr_assert_eq(right, 2 * MANY);
    cr_assert_str_eq(tc_symbol_text(&symbols, 8), "a_longer_name_7");
    cr_assert_eq(tc_symbol_find(&symbols, "a_longer_name_", 14), 0);
    tc_symbols_free(&ctx, &symbols);
}

Test(tables, symbols_may_be_empty_or_hold_nuls) {
    tc_symbols symbols = {0};
    cr_assert_eq(tc_symbol_intern(&ctx, &symbols, "", 0), 0);
    tc_symbol first = tc_symbol_intern(&ctx, &symbols, "a\0b", 3);
    cr_assert_neq(first, tc_symbol_intern(&ctx, &symbols, "a\0c", 3));
    cr_assert_eq(tc_symbol_length(&symbols, first), 3);
    tc_symbols_free(&ctx, &symbols);
}
