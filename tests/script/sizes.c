/* Long chains cost no stack, and what nests too deeply is refused. */
#include "base/limits.h"
#include "script/check.h"

enum { LONG = 200000 };

/* A body of `first`, `count` times `repeated`, and `last`. */
typedef struct pattern {
    const char *first, *repeated, *last;
} pattern;

static void write_pattern(tc_text *out, pattern p, int count) {
    test_write_function(out, PARAMETERS, p.first);
    for (int i = 0; i < count; i++) tc_write(out, p.repeated);
    tc_write(out, p.last);
}

Test(sizes, long_chains_are_read_and_printed) {
    static const pattern patterns[] = {
        {"A[0] = a", " + b * 2", "\n"},
        {"if p:\n    pass\n", "    elif a < b:\n        A[0] = 1\n", ""},
        {"A[0] = 1\n", "    T.attr(0, \"k\", 1)\n", ""},
    };
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text source = {.ctx = &ctx};
    for (size_t i = 0; i < TC_COUNT_OF(patterns); i++) {
        source.count = 0;
        write_pattern(&source, patterns[i], LONG);
        test_script *s = test_read_script(tc_text_string(&source));
        cr_expect_eq(strcmp(test_print_script(s), source.items), 0, "%s", patterns[i].repeated);
        test_script_free(s);
    }
    tc_text_free(&source);
}

Test(sizes, excess_is_refused) {
    static const pattern patterns[] = {
        {"A[0] = ", "(", "1"},
        {"A[0] = ", "-", "a"},
        {"A[0] = ", "1 ** ", "1"},
        {"A[0] = ", "a if p else ", "a"},
        {"A[0] = ", "9", ""},
        {"k = T.meta_var(a)\n", "    k = T.meta_var(k + k)\n", ""},
        {"k = (1,)\n", "    k = k + k\n", ""},
    };
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text source = {.ctx = &ctx};
    for (size_t i = 0; i < TC_COUNT_OF(patterns); i++) {
        source.count = 0;
        write_pattern(&source, patterns[i], LONG);
        const char *text = tc_text_string(&source);
        cr_expect_eq(refusal_of(text, source.count).status, TC_ERROR_LIMIT, "%s",
                     patterns[i].repeated);
    }
    source.count = 0;
    test_write_function(&source, PARAMETERS, "");
    for (int i = 1; i <= TC_MAX_INDENT_DEPTH + 1; i++)
        tc_write_format(&source, "%*sif p:\n", i, "");
    const char *text = tc_text_string(&source);
    cr_expect_eq(refusal_of(text, source.count).status, TC_ERROR_LIMIT);
    tc_text_free(&source);
}
