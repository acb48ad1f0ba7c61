#include "arith/standalone.h"

static bool only_orders_leaves(const tc_ir *ir, tc_expr e) {
    while (tc_op_of(ir, e) == TC_OP_AND && tc_size_of(ir, tc_operand(ir, e, 1)) <= 3)
        e = tc_operand(ir, e, 0);
    return tc_size_of(ir, e) <= 3;
}

/* Facts attach to nodes, and a term will be in normal form when it looks for them. So the condition
 * is assumed in that form too. */
static void assume_given(tc_standalone *s, tc_expr given) {
    tc_expr normal =
        only_orders_leaves(s->facts.ir, given) ? given : tc_simplify(&s->simplifier, given);
    tc_assume(&s->facts, given, true);
    if (normal && normal != given) tc_assume(&s->facts, normal, true);
}

bool tc_standalone_init(tc_standalone *s, tc_ir *ir, const tc_rules *user, tc_expr given,
                        bool assume_no_overflow) {
    bool ready = tc_facts_init(&s->facts, ir);
    tc_simplifier_init(&s->simplifier, &s->facts);
    for (uint32_t i = 1; ready && i < ir->variables.count; i++) {
        tc_expr variable = ir->variables.items[i].expr;
        tc_facts_declare(&s->facts, variable, tc_type_range(tc_type_of(ir, variable)));
    }
    if (ready && given) assume_given(s, given);
    /* What it remembers was found without the rules. */
    tc_simplifier_free(&s->simplifier);
    s->simplifier.assume_no_overflow = assume_no_overflow;
    tc_rule_engine_init(&s->engine, &s->simplifier, user, false);
    return !tc_failed(ir->ctx);
}

void tc_standalone_free(tc_standalone *s) {
    tc_rule_engine_free(&s->engine);
    tc_simplifier_free(&s->simplifier);
    tc_facts_free(&s->facts);
}
