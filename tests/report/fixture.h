/* Analyses of small functions, through the public API. A body is not indented, and its first line
 * is line 4. Results last until the test ends. */
#ifndef TIRCSE_TESTS_REPORT_FIXTURE_H
#define TIRCSE_TESTS_REPORT_FIXTURE_H

#include <criterion/criterion.h>
#include <tircse/tircse.h>

#define VECTOR(name) name ": T.Buffer((4096,), \"int32\")"
#define NOALIAS "T.func_attr({\"tirx.noalias\": True})\n"

void fixture_set_up(void);
void fixture_tear_down(void);
tircse_context *fixture_context(void);

const char *source_of(const char *parameters, const char *body);
tircse_script *script_of(const char *parameters, const char *body);
tircse_analysis *analysis_of(const char *parameters, const char *body);
/* A formula, after "<= " if it is a bound. */
const char *count_of(tircse_analysis *analysis, tircse_cost_kind kind, tircse_metric metric);
const char *report_of(tircse_analysis *analysis, tircse_report_format format);

/* The value of one of the function's keys in the JSON, with no quotes or white space but spaces. */
const char *fact_of(tircse_analysis *analysis, const char *key);
void expect_within(const char *text, const char *part);

#endif
