#include <stdio.h>
#include <string.h>

#include "report/fixture.h"

TestSuite(flow, .init = fixture_set_up, .fini = fixture_tear_down);

#define PARAMETERS VECTOR("A") ", " VECTOR("B") ", n: T.int32"
#define LET(name) name ": T.let[T.int32] = "

static const char diamond[] = NOALIAS LET("x") "A[0] * n\n" /* statement 1 */
                                               "B[0] = x // n\n"
                                               "A[0] = x + 1\n"
                                               "B[1] = B[0] + A[0]\n";

Test(flow, edges_depth_path_and_groups) {
    tircse_analysis *analysis = analysis_of(PARAMETERS, diamond);
    cr_expect_str_eq(
        fact_of(analysis, "dependences"),
        "[{from: 1, to: 2, kind: value, through: x},{from: 1, to: 3, kind: value, through: x},"
        "{from: 2, to: 4, kind: flow, through: B},{from: 3, to: 4, kind: flow, through: A}]");
    cr_expect_str_eq(fact_of(analysis, "depth"), "2");
    cr_expect_str_eq(fact_of(analysis, "critical_path"), "[1,2,4]");
    cr_expect_str_eq(fact_of(analysis, "parallel_groups"), "[[2, 3]]");
    expect_within(report_of(analysis, TIRCSE_REPORT_DOT),
                  "f0_s2 -> f0_s4 [label=\"flow B\", color=");
    expect_within(report_of(analysis, TIRCSE_REPORT_DOT), "f0_s3 -> f0_s4 [label=\"flow A\"];");
}

Test(flow, transitive_sets_only_on_request) {
    cr_expect_null(
        strstr(report_of(analysis_of(PARAMETERS, diamond), TIRCSE_REPORT_JSON), "transitive"));
    tircse_analysis_options options = {.size = sizeof options, .transitive = true};
    tircse_analysis *analysis = tircse_script_analyze(script_of(PARAMETERS, diamond), &options);
    cr_expect_str_eq(fact_of(analysis, "transitive_dependences"), "[[],[],[1],[1],[1, 2, 3]]");
}

Test(flow, anti_output_and_calls) {
    const char *body =
        NOALIAS "B[0] = A[0]\nA[0] = 1\nA[0] = 2\nT.call_extern(\"int32\", \"g\")\nB[1] = 3";
    const char *edges = fact_of(analysis_of(PARAMETERS, body), "dependences");
    expect_within(edges, "{from: 1, to: 2, kind: anti, through: A},{from: 2, to: 3, kind: output");
    expect_within(edges, "{from: 4, to: 5, kind: order, through: null}");
}

/* The store to A[0] has long left the window by the time of the load. */
Test(flow, a_distant_dependence_is_still_a_path) {
    char body[4096] = NOALIAS;
    for (int i = 0; i < 200; i++) snprintf(strchr(body, 0), 20, "A[%d] = 1\n", i);
    snprintf(strchr(body, 0), 20, "B[0] = A[0]");
    tircse_analysis_options options = {.size = sizeof options, .transitive = true};
    tircse_analysis *analysis = tircse_script_analyze(script_of(PARAMETERS, body), &options);
    cr_expect(strncmp(strrchr(fact_of(analysis, "transitive_dependences"), '['), "[1, ", 4) == 0);
    expect_within(fact_of(analysis, "accesses"), "others_may_reach: true");
}

static void expect_reaching(const char *body, const char *stores) {
    expect_within(fact_of(analysis_of(PARAMETERS, body), "accesses"), stores);
}

Test(flow, reaching_definitions) {
    expect_reaching(NOALIAS "A[0] = 1\nA[0] = 2\nA[1] = 3\nB[0] = A[0]",
                    "reaching_definitions: [2],");
    expect_reaching(NOALIAS "A[0] = 1\nif n > 0:\n    A[0] = 2\nB[0] = A[0]",
                    "reaching_definitions: [3, 1],");
    expect_reaching(NOALIAS "A[0] = 1\nfor i in range(n):\n    B[i] = A[0]\n    A[0] = i",
                    "reaching_definitions: [1, 4],");
}

Test(flow, uses_liveness_and_dead_code) {
    tircse_analysis *analysis =
        analysis_of(PARAMETERS, LET("x") "n + 1\n" LET("unused") "x * 2\n" LET(
                                    "nor_this") "unused * 2\n"
                                                "for i in range(8):\n    A[i] = x\n    " LET(
                                                    "y") "B[i]\n    B[i] = y * y\nB[9] = 0");
    const char *definitions = fact_of(analysis, "definitions");
    expect_within(definitions, "{name: n, uses: [0]}");
    expect_within(definitions, "{name: x, statement: 0, line: 4, uses: [1, 4], live_until: 6}");
    expect_within(definitions, "{name: y, statement: 5, line: 9, uses: [6], live_until: 6}");
    cr_expect_str_eq(fact_of(analysis, "peak_live"), "2");
    cr_expect_str_eq(fact_of(analysis, "dead_code"), "[1,2]");
}

Test(flow, a_store_that_is_only_forwarded_is_not_dead_as_written) {
    tircse_analysis *analysis = analysis_of(PARAMETERS, NOALIAS "A[0] = n\nB[0] = A[0]\nA[0] = 1");
    cr_expect_str_eq(fact_of(analysis, "dead_code"), "[]");
    expect_within(fact_of(analysis, "recommendations"), "once the rest is optimised");
}

Test(flow, tables_and_available_expressions) {
    tircse_analysis *analysis =
        analysis_of(PARAMETERS, "if n > 0:\n    A[0] = n * 3\nA[1] = n * 3\nA[2] = n * 3");
    expect_within(fact_of(analysis, "computation_tables"), "{expression: n * 3, count: 2}");
    expect_within(fact_of(analysis, "available_expressions"),
                  "{expression: n * 3, statement: 1, line: 5, until: 1},"
                  "{expression: n * 3, statement: 2, line: 6, until: 3}]");
}
