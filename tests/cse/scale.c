/* Programs longer than any search's reach are still shared all the way through. */
#include <criterion/criterion.h>

#include "cse/passes.h"
#include "support/text.h"

enum { STATEMENTS = 3000 };

/* How often `needle` is left in a body of `head` and then `line`, in which @ is the line's number.
 */
static unsigned count_after_optimising(const char *head, const char *line, const char *needle) {
    tc_context ctx;
    tc_context_init(&ctx, NULL);
    tc_text body = {.ctx = &ctx};
    tc_write(&body, head);
    for (unsigned i = 1; i <= STATEMENTS; i++)
        for (const char *c = line; *c; c++)
            *c == '@' ? tc_write_unsigned(&body, i) : tc_write_char(&body, *c);
    test_script *script = test_read_function(
        "O: T.Buffer((4096,), 'int32'), a: T.int32, b: T.int32", tc_text_string(&body));
    cr_assert(tc_optimize(script->function, &(tc_options){.level = 2, .verify_each = true}, NULL));
    unsigned count = 0;
    for (const char *at = test_print_body(script); (at = strstr(at, needle)); at++) count++;
    test_script_free(script);
    tc_text_free(&body);
    return count;
}

Test(scale, a_load_outlives_any_number_of_other_stores) {
    cr_expect_eq(count_after_optimising("", "O[a + @] = O[a]\n", "O[a]"), 1);
    cr_expect_eq(count_after_optimising("", "for i in range(2):\n    O[@] = O[0] + i\n", "O[0]"),
                 1);
}

Test(scale, the_arms_of_a_chain_share_their_test) {
    cr_expect_eq(count_after_optimising("if a == 0:\n    O[1] = 0\n",
                                        "elif O[0] * b == @:\n    O[1] = @\n", "O[0]"),
                 1);
}

Test(scale, guarded_divisions_share_one) {
    cr_expect_eq(count_after_optimising("", "if b != 0:\n    O[@] = a // b\n", "//"), 1);
}
