#include <criterion/criterion.h>

#include "support/shell.h"

static void set_up(void) {
    shell_set_up();
    shell_write("f.py",
                "from tvm.script import tirx as T\n"
                "@T.prim_func\n"
                "def f(A: T.Buffer((64,), \"int32\"), O: T.Buffer((64,), \"int32\"), n: T.int32):\n"
                "    for i in range(n):\n"
                "        O[i] = A[0]\n");
}

TestSuite(analyze, .init = set_up, .fini = shell_tear_down);

Test(analyze, formats) {
    shell_expect(0, "tircse analyze f.py", "`O` may overlap `A`");
    shell_expect(0, "tircse analyze - --json < f.py", "\"loads\": \"n\",");
    shell_expect(0, "tircse analyze f.py --json --set n=128", "\"loads\": 128,");
    shell_expect(0, "tircse analyze f.py --dot", "digraph");
    shell_expect(0, "tircse analyze f.py --html -o f.html && cat f.html", "</html>");
}

Test(analyze, the_summary_fits_a_screen) {
    shell_run(0, "tircse analyze $TESTS/../examples/conv2d.py > out && test $(wc -l < out) -le 36 "
                 "&& test $(wc -L < out) -le 100");
}

Test(analyze, bad_usage) {
    shell_expect(2, "tircse analyze", "name one file");
    shell_expect(2, "tircse analyze f.py --json --dot", "choose one");
    shell_expect(2, "tircse analyze f.py --set n=", "such as n=128");
    shell_expect(2, "tircse analyze f.py --set k=1", "'k'");
    shell_expect(2, "tircse analyze missing.py", "missing.py");
}
