/* Editing suites, and walking them. */
#include "stmt/walk.h"

#include <criterion/criterion.h>

#include "stmt/verify.h"
#include "support/blank.h"

TestSuite(walk, .init = blank_set_up, .fini = blank_tear_down);

/* Writes a statement's id on entering it, ";" on leaving it, and braces around a suite. */
typedef struct tracer {
    tc_stmt_visitor visitor;
    const tc_stmt *skip, *remove;
    char trace[64];
    size_t events;
} tracer;

static void note(tc_stmt_visitor *visitor, char event) {
    tracer *t = (tracer *)visitor;
    if (t->events < sizeof t->trace - 1) t->trace[t->events] = event;
    t->events++;
}

static bool trace_enter(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    note(visitor, (char)('0' + stmt->id % 10));
    return stmt != ((tracer *)visitor)->skip;
}

static void trace_open(tc_stmt_visitor *visitor, tc_suite *suite) {
    (void)suite;
    note(visitor, '{');
}

static void trace_close(tc_stmt_visitor *visitor, tc_suite *suite) {
    (void)suite;
    note(visitor, '}');
}

static void trace_leave(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    note(visitor, ';');
    if (stmt == ((tracer *)visitor)->remove) tc_unlink(stmt);
}

static tracer trace(const tc_stmt *skip, const tc_stmt *remove) {
    tracer t = {
        {trace_enter, trace_open, trace_close, trace_leave}, .skip = skip, .remove = remove};
    tc_walk_suite(&blank.ctx, &blank.function->body, &t.visitor);
    return t;
}

static void expect_trace(const tc_stmt *skip, const tc_stmt *remove, const char *expected) {
    tracer t = trace(skip, remove);
    cr_assert_str_eq(t.trace, expected);
    cr_assert(tc_verify(blank.function), "%s", blank.ctx.error.message);
}

static tc_stmt *add_if(tc_suite *suite) {
    return blank_add(suite, TC_STMT_IF, TC_NONE, OPERANDS(tc_bool(blank.ir, true)));
}

/* An `if` that holds statements 2 and 3, and then statement 4. */
static tc_stmt *small_body(void) {
    tc_stmt *branch = add_if(&blank.function->body);
    blank_add(branch->suites, TC_STMT_EVALUATE, TC_NONE, OPERANDS(blank_int(0)));
    blank_add(branch->suites, TC_STMT_EVALUATE, TC_NONE, OPERANDS(blank_int(0)));
    blank_add(&blank.function->body, TC_STMT_EVALUATE, TC_NONE, OPERANDS(blank_int(0)));
    return branch;
}

Test(walk, opens_even_an_empty_suite) {
    small_body();
    expect_trace(NULL, NULL, "{1{2;3;}{};4;}");
}

Test(walk, leaves_a_statement_whose_suites_it_skips) {
    expect_trace(small_body(), NULL, "{1;4;}");
}

Test(walk, goes_on_after_a_hook_unlinks_its_statement) {
    expect_trace(NULL, small_body()->suites->first, "{1{2;3;}{};4;}");
    expect_trace(NULL, NULL, "{1{3;}{};4;}");
}

Test(walk, splicing_keeps_the_order) {
    tc_stmt *branch = small_body();
    tc_splice(&blank.function->body, branch, branch->suites);
    expect_trace(NULL, NULL, "{2;3;1{}{};4;}");
}

Test(walk, goes_down_a_deep_elif_chain) {
    tc_suite *suite = &blank.function->body;
    for (int i = 0; i < BLANK_DEEP; i++) suite = &add_if(suite)->suites[TC_ELSE];
    cr_assert_eq(trace(NULL, NULL).events, 2 + 6 * (size_t)BLANK_DEEP);
    cr_assert(tc_verify(blank.function));
}
