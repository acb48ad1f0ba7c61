/* `tircse rules`, `tircse simplify` and `--rules`. */
#include <criterion/criterion.h>

#include "support/shell.h"

TestSuite(rules, .init = shell_set_up, .fini = shell_tear_down);

Test(rules, check_gives_a_verdict_for_each_type) {
    shell_write("r", "types: int32 uint32\nbigger: x + 1 > x => True\n");
    shell_expect(1, "tircse rules check r", "bigger: refuted for uint32\n    x = 4294967295\n");
    shell_expect(1, "tircse rules check r", "bigger: proved for int32\n1 rule: 1 refuted\n");
    shell_expect(1, "tircse rules check r --json", "\"counterexample\": {\"x\": 4294967295}");
}

Test(rules, overflow_is_a_finding_and_a_test_is_not) {
    shell_expect(1, "echo 'a: x < y => x - y < 0' | tircse rules check -",
                 "a: overflows for int32, int64");
    shell_write("r", "a: (x | y) - y => x & ~y\n");
    shell_expect(0, "TIRCSE_Z3=./absent tircse rules check r", "a: tested for int32, int64");
    shell_expect(0, "TIRCSE_Z3=./absent tircse rules check r", "apt install z3");
}

Test(rules, bad_input_is_blamed) {
    shell_write("r", "\na: x + 0 => y\n");
    shell_expect(2, "tircse rules check r", "r:2:13: error: 'y' does not occur on the left side");
    shell_expect(2, "tircse rules", "expected 'check FILE' or 'list'");
    shell_expect(2, "tircse simplify x --var x:integer", "expected NAME:TYPE");
    shell_expect(2, "tircse simplify", "give either terms or --file");
}

Test(rules, simplify_prints_a_line_for_each_term) {
    cr_expect_str_eq(shell_run(0, "tircse simplify '-x + x' 'n - n' --var n:int64"),
                     "0\nT.int64(0)\n");
    shell_write("t", "x - x\n# a remark\rx +\r\nx % 4 if 0 <= x < 4");
    cr_expect_str_eq(shell_run(2, "tircse simplify --file t 2> errors"), "0\n\n\nx\n");
    shell_expect(0, "cat errors", "t:3:");
    cr_expect_str_eq(shell_run(2, "iconv -t UTF-16 t | tircse simplify --file - 2> errors"),
                     "0\n\n\nx\n");
}

Test(rules, simplify_adds_no_overflow_unless_told_to) {
    cr_expect_str_eq(shell_run(0, "tircse simplify 'x * y + x * z'"), "x * y + x * z\n");
    shell_expect(0, "tircse simplify 'x * y + x * z' --assume-no-overflow --trace",
                 "common-factor: x * y + x * z => (y + z) * x");
}

Test(rules, simplify_compares_terms) {
    cr_expect_str_eq(shell_run(0, "tircse simplify --equivalent 'x // 2' 'x >> 1'"), "yes\n");
    shell_expect(1, "tircse simplify --equivalent 'T.truncdiv(x, 2)' 'x >> 1'", "no\n    x = -1\n");
}

Test(rules, the_users_rules_run_in_simplify_and_opt) {
    shell_write("good", "clear: (x | y) - y => x & ~y\n");
    shell_write("bad", "clear: (x | y) - y => x\n");
    shell_write("k.py",
                "@T.prim_func\ndef f(O: T.Buffer((1,), \"int32\"), a: T.int32, b: T.int32):\n"
                "    O[0] = (a | b) - b\n");
    shell_expect(0, "tircse simplify '(a | b) - b' --rules good --trace",
                 "clear: (a | b) - b => a & ~b");
    shell_expect(0, "tircse opt k.py --rules good --verify --to-dialect 0.25", "a & ~b");
    shell_expect(2, "tircse opt k.py --rules bad", "bad:1:1: error: 'clear' is refuted for int32");
}
