#include "expr/walk.h"

#include <criterion/criterion.h>

#include "support/blank.h"

TestSuite(walk, .init = blank_set_up, .fini = blank_tear_down);

/* Writes "(" on entering, ")" on leaving, and an operand's slot after it. */
typedef struct tracer {
    tc_visitor visitor;
    tc_expr skip, fail_at;
    char trace[64];
    size_t events;
} tracer;

static void note(tc_visitor *visitor, char event) {
    tracer *t = (tracer *)visitor;
    if (t->events < sizeof t->trace - 1) t->trace[t->events] = event;
    t->events++;
}

static bool trace_enter(tc_visitor *visitor, tc_visit at) {
    tracer *t = (tracer *)visitor;
    if (at.expr == t->fail_at) tc_fail(&blank.ctx, TC_ERROR_INTERNAL, "stop");
    note(visitor, at.expr == t->skip ? '-' : '(');
    return at.expr != t->skip;
}

static void trace_leave(tc_visitor *visitor, tc_visit at) {
    (void)at;
    note(visitor, ')');
}

static void trace_operand(tc_visitor *visitor, tc_visit at) {
    note(visitor,
         tc_operand(blank.ir, at.parent, at.slot) == at.expr ? (char)('0' + at.slot) : '!');
}

static tracer trace(tc_expr root, tc_expr skip, tc_expr fail_at) {
    tracer t = {{trace_enter, trace_leave, trace_operand}, .skip = skip, .fail_at = fail_at};
    tc_walk(blank.ir, root, &t.visitor);
    return t;
}

static tc_expr long_sum(tc_expr innermost, int terms) {
    for (int i = 1; i <= terms; i++)
        innermost = tc_binary(blank.ir, TC_OP_ADD, innermost, blank_int(i));
    return innermost;
}

Test(walk, calls_its_hooks_in_order) {
    tracer t = trace(long_sum(blank_int(0), 2), TC_NONE, TC_NONE);
    cr_assert_str_eq(t.trace, "((()0()1)0()1)");
}

Test(walk, skips_a_subtree) {
    tracer t = trace(long_sum(blank_int(0), 2), long_sum(blank_int(0), 1), TC_NONE);
    cr_assert_str_eq(t.trace, "(-0()1)");
}

Test(walk, stops_when_the_context_fails) {
    tracer t = trace(long_sum(blank_int(0), 2), TC_NONE, blank_int(0));
    cr_assert_str_eq(t.trace, "(((");
}

Test(walk, goes_deep) {
    tc_expr sum = long_sum(blank_int(0), BLANK_DEEP);
    size_t nodes = 2 * BLANK_DEEP + 1;
    cr_assert_eq(trace(sum, TC_NONE, TC_NONE).events, 3 * nodes - 1);
    cr_assert_eq(tc_size_of(blank.ir, sum), TC_HUGE_SIZE);
}

typedef struct replacer {
    tc_mutator mutator;
    tc_expr from, to;
} replacer;

static tc_expr replace(tc_mutator *mutator, tc_visit at) {
    const replacer *r = (replacer *)mutator;
    return at.expr == r->from ? r->to : TC_NONE;
}

Test(walk, mutates_deep) {
    replacer r = {{.enter = replace}, blank_variable("x", TC_INT32), blank_variable("y", TC_INT32)};
    tc_expr replaced = tc_mutate(blank.ir, long_sum(r.from, BLANK_DEEP), &r.mutator);
    cr_assert_eq(replaced, long_sum(r.to, BLANK_DEEP));
    uint32_t nodes = blank.ir->nodes.count;
    cr_assert_eq(tc_mutate(blank.ir, replaced, &r.mutator), replaced);
    cr_assert_eq(blank.ir->nodes.count, nodes);
}

static tc_expr add_up(tc_mutator *mutator, tc_visit at, tc_expr *operands) {
    (void)mutator;
    if (tc_is_int(blank.ir, at.expr)) return at.expr;
    return blank_int(tc_int_value(blank.ir, operands[0]) + tc_int_value(blank.ir, operands[1]));
}

Test(walk, gives_a_mutator_the_new_operands) {
    tc_expr total =
        tc_mutate(blank.ir, long_sum(blank_int(0), 100), &(tc_mutator){.leave = add_up});
    cr_assert_eq(total, blank_int(5050));
}
