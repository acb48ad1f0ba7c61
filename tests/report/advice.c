#include <stdio.h>

#include "report/fixture.h"

TestSuite(advice, .init = fixture_set_up, .fini = fixture_tear_down);

#define PARAMETERS VECTOR("A") ", " VECTOR("O") ", n: T.int32, m: T.int32"

static void expect_fact(const char *body, const char *key, const char *part) {
    expect_within(fact_of(analysis_of(PARAMETERS, body), key), part);
}

Test(advice, each_kind_with_its_saving) {
    expect_fact("A[0] = n * m\nO[1] = n * m + 1\nO[2] = n * m + 2", "common_subexpressions",
                "{kind: cse, line: 4, message: compute `cse_v1 = n * m` once for 3 uses, "
                "expression: n * m, "
                "name: cse_v1, lines: [4, 5, 6], saving: {int_ops: 2,");
    expect_fact("for i in range(100):\n    O[i] = n * m", "recommendations",
                "{kind: hoist, line: 5, message: move `cse_v1 = n * m` out of the loop over `i`, "
                "expression: n * m, name: cse_v1, lines: [5], saving: {int_ops: 99,");
    expect_fact("for i in range(100):\n    x: T.let[T.int32] = n * m\n    O[i] = x\n    A[i] = x",
                "recommendations", "name: x, lines: [6, 7], saving: {int_ops: 99,");
    expect_fact("x: T.let[T.int32] = n * m\nO[0] = x\nO[1] = x\nO[2] = n * m", "recommendations",
                "name: x, lines: [5, 6, 7], saving: {int_ops: 1,");
    expect_fact("O[0] = n * m\nO[0] = 1", "recommendations",
                "{kind: dead_code, line: 4, message: remove `O[0] = ...`: nothing reads it");
    expect_fact("for i in range(8):\n    O[i] = A[i] + i // 8", "recommendations",
                "{kind: constant_fold, line: 5,");
    expect_fact("for i in range(n):\n    O[i] = i // 3", "recommendations",
                "{kind: strength_reduction, line: 5,");
    cr_expect_str_eq(fact_of(analysis_of(PARAMETERS, "O[0] = A[n]"), "recommendations"), "[]");
}

Test(advice, the_largest_saving_comes_first) {
    tircse_analysis *analysis = analysis_of(
        PARAMETERS, "A[0] = n + m\nA[1] = n + m\nfor i in range(100):\n    O[i] = n * m");
    tircse_advice advice = {.size = sizeof advice};
    cr_assert(tircse_analysis_recommendation(analysis, 0, 0, &advice));
    cr_expect_str_eq(advice.kind, "hoist");
    cr_expect(advice.line == 7 && advice.cycles == 297 && !advice.remedy);
    cr_assert(tircse_analysis_recommendation(analysis, 0, 1, &advice));
    cr_expect_str_eq(advice.kind, "cse");
    cr_expect_not(tircse_analysis_recommendation(analysis, 0, 2, &advice));
    cr_expect_str_eq(count_of(analysis, TIRCSE_COST_SAVED, TIRCSE_METRIC_CYCLES), "298");
}

static void expect_freed(const char *remedy_code, const char *loop, const char *message,
                         const char *remedy) {
    tircse_advice advice = {.size = sizeof advice};
    cr_assert(tircse_analysis_held_back(analysis_of(PARAMETERS, loop), 0, 0, &advice), "%s", loop);
    expect_within(advice.message, message);
    expect_within(advice.remedy, remedy);
    char freed[512];
    snprintf(freed, sizeof freed, "%s%s", remedy_code, loop);
    tircse_analysis *analysis = analysis_of(PARAMETERS, freed);
    cr_expect_str_eq(fact_of(analysis, "held_back"), "[]");
    expect_within(fact_of(analysis, "recommendations"), "kind: hoist");
}

Test(advice, the_remedy_frees_what_was_held_back) {
    expect_freed(NOALIAS, "for i in range(8):\n    O[i] = A[0]",
                 "`A[0]` stays in the loop because `O` may overlap `A`", "add noalias");
    expect_freed("T.assume(0 <= n and n < 1000)\n",
                 "for i in range(8):\n    if A[i] > 0:\n        O[i] = n * 7",
                 "`n * 7` may overflow", "bound `n`");
    expect_freed("T.assume(n > 0)\n",
                 "for i in range(8):\n    if A[i] > 0:\n        O[i] = 100 // n", "may fault",
                 "T.assume");
}
