/* Doubles as text. */
#include "base/number.h"

#include <criterion/criterion.h>
#include <math.h>

#include "base/map.h"

static void check_round_trip(tc_text *text, double value) {
    double back = 0;
    text->count = 0;
    tc_write_double(text, value);
    cr_assert(tc_parse_double(text->items, text->count, &back));
    cr_assert(isnan(value) ? isnan(back) : back == value && !signbit(back) == !signbit(value), "%a",
              value);
}

Test(number, doubles_are_written_as_python_writes_them) {
    static const struct {
        double value;
        const char *text;
    } numbers[] = {
        {-0.0, "-0.0"},
        {100, "100.0"},
        {0.1, "0.1"},
        {0.0001, "0.0001"},
        {1e-5, "1e-05"},
        {12.5, "12.5"},
        {1e15, "1000000000000000.0"},
        {1e16, "1e+16"},
        {5e-324, "5e-324"},
        {0.1 + 0.2, "0.30000000000000004"},
        {-INFINITY, "-inf"},
        {NAN, "nan"},
    };
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text text = {.ctx = &ctx};
    for (size_t i = 0; i < TC_COUNT_OF(numbers); i++) {
        check_round_trip(&text, numbers[i].value);
        cr_expect_str_eq(tc_text_string(&text), numbers[i].text);
    }
    for (uint64_t i = 0; i < 10000; i++) {
        uint64_t bits = tc_mix(i, i << 32);
        double value;
        memcpy(&value, &bits, sizeof value);
        check_round_trip(&text, value);
        check_round_trip(&text, (double)i / 1000);
    }
    tc_text_free(&text);
}

Test(number, other_text_is_refused) {
    static const char *const texts[] = {"",    "-",     ".",     "1e",     "1e+",
                                        "1,5", "1.2.3", "0x1p3", "infinit"};
    double value = 0;
    for (size_t i = 0; i < TC_COUNT_OF(texts); i++)
        cr_expect_not(tc_parse_double(texts[i], strlen(texts[i]), &value), "%s", texts[i]);
}
