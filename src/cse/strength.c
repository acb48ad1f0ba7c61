/* Floor division becomes something that a machine has an instruction for.
 *
 * By a power of two it is a shift, and its remainder a mask, whatever the sign. Otherwise it is the
 * truncating kind wherever neither operand is negative. This runs after binding, so that a value
 * has one spelling while it is being shared, and is judged by the facts where it ends up. */
#include "cse/rewrite.h"

typedef struct reducer {
    tc_rewrite rewrite;
    bool has_leftovers;
} reducer;

static bool is_floor_division(const tc_ir *ir, tc_expr e) {
    return (tc_op_of(ir, e) == TC_OP_FLOORDIV || tc_op_of(ir, e) == TC_OP_FLOORMOD) &&
           tc_is_index_type(tc_type_of(ir, e));
}

static tc_expr cheaper_division(tc_rewrite *r, tc_expr source, tc_expr e) {
    tc_ir *ir = r->run->ir;
    tc_type type = tc_type_of(ir, e);
    tc_expr a = tc_operand(ir, e, 0);
    tc_expr b = tc_operand(ir, e, 1);
    bool is_quotient = tc_op_of(ir, e) == TC_OP_FLOORDIV;
    int64_t constant = tc_is_int(ir, b) ? tc_int_value(ir, b) : 0;
    if (constant > 1 && (constant & (constant - 1)) == 0)
        return is_quotient ? tc_binary(ir, TC_OP_SHR, a,
                                       tc_int(ir, type, __builtin_ctzll((uint64_t)constant)))
                           : tc_binary(ir, TC_OP_BIT_AND, a, tc_int(ir, type, constant - 1));
    bool signs_known = tc_is_natural(&r->facts, tc_operand(ir, source, 0)) &&
                       tc_is_natural(&r->facts, tc_operand(ir, source, 1));
    return signs_known ? tc_binary(ir, is_quotient ? TC_OP_DIV : TC_OP_MOD, a, b) : e;
}

static tc_expr reduce(tc_rewrite *r, tc_expr source, tc_expr e) {
    if (!is_floor_division(r->run->ir, e)) return e;
    tc_expr reduced = cheaper_division(r, source, e);
    if (reduced != e) tc_report(r->run, TC_PASS_STRENGTH, r->stmt, source, reduced);
    ((reducer *)r)->has_leftovers |= reduced == e;
    return reduced;
}

/* Most signs are known without the guards, which are much of the cost of a walk. */
void tc_reduce_strength(const tc_pipeline *run) {
    reducer r = {.rewrite = {.node = reduce, .ignore_guards = true}};
    if (tc_any_node(run->ir, is_floor_division)) tc_rewrite_function(run, &r.rewrite);
    r.rewrite.ignore_guards = false;
    if (r.has_leftovers) tc_rewrite_function(run, &r.rewrite);
}
