#include "expr/walk.h"

static tc_ids borrow_stack(tc_ir *ir) {
    return ir->spare_count ? ir->spare_stacks[--ir->spare_count] : (tc_ids){0};
}

static void return_stack(tc_ir *ir, tc_ids stack) {
    stack.count = 0;
    if (ir->spare_count < TC_SPARE_STACKS)
        ir->spare_stacks[ir->spare_count++] = stack;
    else
        TC_RELEASE(ir->ctx, &stack);
}

/* The one traversal. It is inlined into its two callers, so that the mutator's adapters cost no
 * indirect calls. `path` holds the parent and slot of each entered node above the current one. */
static inline __attribute__((always_inline)) void
traverse(tc_ir *ir, tc_expr root, tc_visitor *state, const tc_visitor hooks) {
    tc_visit at = {root, TC_NONE, 0};
    if (root == TC_NONE || (hooks.enter && !hooks.enter(state, at))) return;
    tc_ids path = borrow_stack(ir);
    for (uint32_t slot = 0; !tc_failed(ir->ctx);) {
        tc_visit done = at;
        if (slot < tc_arity(ir, at.expr)) {
            done = (tc_visit){tc_operand(ir, at.expr, slot), at.expr, slot};
            if (!hooks.enter || hooks.enter(state, done)) {
                if (!TC_RESERVE(ir->ctx, &path, 2)) break;
                path.items[path.count++] = at.parent;
                path.items[path.count++] = at.slot;
                at = done;
                slot = 0;
                continue;
            }
        } else {
            if (hooks.leave) hooks.leave(state, at);
            if (path.count == 0) break;
            path.count -= 2;
            at = (tc_visit){at.parent, path.items[path.count], path.items[path.count + 1]};
        }
        if (hooks.after_operand && !tc_failed(ir->ctx)) hooks.after_operand(state, done);
        slot = done.slot + 1;
    }
    return_stack(ir, path);
}

void tc_walk(tc_ir *ir, tc_expr root, tc_visitor *visitor) {
    traverse(ir, root, visitor, *visitor);
}

/* A mutator is a visitor with a stack of results. */
typedef struct mutation {
    tc_visitor visitor;
    tc_ir *ir;
    tc_mutator *mutator;
    tc_exprs results;
} mutation;

static inline bool mutate_enter(tc_visitor *visitor, tc_visit at) {
    mutation *m = (mutation *)visitor;
    tc_expr result = m->mutator->enter ? m->mutator->enter(m->mutator, at) : TC_NONE;
    if (result) TC_APPEND(m->ir->ctx, &m->results, result);
    return result == TC_NONE;
}

static inline void mutate_leave(tc_visitor *visitor, tc_visit at) {
    mutation *m = (mutation *)visitor;
    if (!TC_RESERVE(m->ir->ctx, &m->results, 1)) return;
    m->results.count -= tc_arity(m->ir, at.expr);
    tc_expr *operands = m->results.items + m->results.count++;
    tc_mutator *mutator = m->mutator;
    *operands = mutator->leave ? mutator->leave(mutator, at, operands)
                               : tc_rebuild(m->ir, at.expr, operands);
}

static inline void mutate_after_operand(tc_visitor *visitor, tc_visit at) {
    mutation *m = (mutation *)visitor;
    if (m->mutator->after_operand)
        m->mutator->after_operand(m->mutator, at, &TC_LAST(&m->results) - at.slot);
}

tc_expr tc_mutate(tc_ir *ir, tc_expr root, tc_mutator *mutator) {
    mutation m = {.ir = ir, .mutator = mutator, .results = borrow_stack(ir)};
    traverse(ir, root, &m.visitor, (tc_visitor){mutate_enter, mutate_leave, mutate_after_operand});
    tc_expr result = m.results.count && !tc_failed(ir->ctx) ? m.results.items[0] : TC_NONE;
    return_stack(ir, m.results);
    return result;
}
