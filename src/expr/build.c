#include "expr/build.h"

#include "base/limits.h"

/* A node that is being typed. Each rule checks the operands and sets `type`. */
typedef struct draft {
    tc_ir *ir;
    tc_op op;
    tc_type type;
    uint32_t ref, count;
    const tc_expr *operands;
} draft;

static tc_type operand_type(const draft *d, uint32_t slot) {
    return tc_type_of(d->ir, d->operands[slot]);
}

static bool refuse(const draft *d, const char *wanted, tc_type found) {
    return tc_fail(d->ir->ctx, TC_ERROR_TYPE, "%s needs %s, not %s", tc_ops[d->op].name, wanted,
                   tc_type_name(found).text);
}

static bool same_types(const draft *d, tc_type a, tc_type b) {
    return a == b || tc_fail(d->ir->ctx, TC_ERROR_TYPE, "%s needs equal types, not %s and %s",
                             tc_ops[d->op].name, tc_type_name(a).text, tc_type_name(b).text);
}

static bool malformed(const draft *d) {
    return tc_fail(d->ir->ctx, TC_ERROR_TYPE, "%s cannot take these %u operands",
                   tc_ops[d->op].name, d->count);
}

static bool type_uniform(draft *d) {
    tc_type type = operand_type(d, 0);
    if (d->count == 2 && !same_types(d, type, operand_type(d, 1))) return false;
    if (type == TC_VOID) return refuse(d, "a value", type);
    if (tc_op_has(d->op, TC_LOGICAL) && !tc_is_bool(type)) return refuse(d, "booleans", type);
    if (tc_op_has(d->op, TC_INTEGRAL) && (tc_is_float(type) || type == TC_HANDLE))
        return refuse(d, "integers", type);
    d->type = tc_op_has(d->op, TC_COMPARES) ? tc_with_lanes(TC_BOOL, tc_type_lanes(type)) : type;
    return true;
}

static bool type_spread(draft *d) {
    unsigned lanes = tc_type_lanes(d->type);
    tc_type scalar = operand_type(d, 0);
    if (d->op == TC_OP_RAMP && !type_uniform(d)) return false;
    if (tc_type_lanes(scalar) != 1) return refuse(d, "a scalar", scalar);
    if (lanes < 2) return tc_fail(d->ir->ctx, TC_ERROR_TYPE, "a vector needs at least two lanes");
    d->type = tc_with_lanes(scalar, lanes);
    return true;
}

static bool type_cast(const draft *d) {
    tc_type from = operand_type(d, 0);
    return from == TC_UNKNOWN || tc_type_lanes(from) == tc_type_lanes(d->type) ||
           tc_fail(d->ir->ctx, TC_ERROR_TYPE, "cannot cast %s to %s: the lanes differ",
                   tc_type_name(from).text, tc_type_name(d->type).text);
}

static bool type_choice(draft *d) {
    tc_type condition = operand_type(d, 0);
    d->type = operand_type(d, 1);
    if (!tc_is_bool(condition)) return refuse(d, "a boolean condition", condition);
    if (tc_is_vector(condition) && tc_type_lanes(condition) != tc_type_lanes(d->type))
        return refuse(d, "a condition with the lanes of its arms", condition);
    return same_types(d, d->type, operand_type(d, 2));
}

static bool type_let(draft *d) {
    if (tc_op_of(d->ir, d->operands[0]) != TC_OP_VAR) return malformed(d);
    d->type = operand_type(d, 2);
    return same_types(d, operand_type(d, 0), operand_type(d, 1));
}

static bool type_shuffle(draft *d) {
    if (d->ref == 0 || d->ref >= d->count || d->count - d->ref > TC_MAX_LANES) return malformed(d);
    tc_type scalar = tc_with_lanes(operand_type(d, 0), 1);
    for (uint32_t i = 1; i < d->ref; i++)
        if (!same_types(d, scalar, tc_with_lanes(operand_type(d, i), 1))) return false;
    d->type = tc_with_lanes(scalar, d->count - d->ref);
    return true;
}

static const tc_buffer *leading_buffer(const draft *d) {
    const tc_buffer *buffer = d->count ? tc_buffer_of(d->ir, d->operands[0]) : NULL;
    if (!buffer) tc_fail(d->ir->ctx, TC_ERROR_TYPE, "%s needs a buffer", tc_ops[d->op].name);
    return buffer;
}

static bool type_lanes_accessed(draft *d, tc_type element, unsigned index_lanes) {
    unsigned lanes = (index_lanes & TC_MAX_LANES) * (tc_type_lanes(element) & TC_MAX_LANES);
    if (lanes > TC_MAX_LANES)
        return tc_fail(d->ir->ctx, TC_ERROR_LIMIT, "an access has over %d lanes", TC_MAX_LANES);
    d->type =
        tc_with_lanes(element, lanes | ((index_lanes | tc_type_lanes(element)) & TC_SCALABLE));
    return true;
}

static bool type_access(draft *d) {
    const tc_buffer *buffer = leading_buffer(d);
    if (!buffer) return false;
    uint32_t indices = d->count - 1 - (d->op == TC_OP_READ);
    if (indices != buffer->rank)
        return tc_fail(d->ir->ctx, TC_ERROR_TYPE, "'%s' has %u dimensions, but is given %u indices",
                       tc_name_of(d->ir, d->operands[0]), buffer->rank, indices);
    for (uint32_t i = 1; i <= indices; i++) {
        tc_type index = operand_type(d, i);
        if (!tc_is_integer(index) && !tc_is_bool(index) && index != TC_UNKNOWN)
            return refuse(d, "integer indices", index);
        if (i < indices && tc_is_vector(index)) return refuse(d, "scalar leading indices", index);
    }
    return type_lanes_accessed(d, buffer->element,
                               indices ? tc_type_lanes(operand_type(d, indices)) : 1);
}

static bool type_region(draft *d) {
    const tc_buffer *buffer = leading_buffer(d);
    d->type = TC_UNKNOWN;
    return buffer && (d->count == 1 + 2 * buffer->rank || malformed(d));
}

static bool type_reducer(draft *d) {
    d->type = TC_UNKNOWN;
    if (d->count == 0 || d->count % 4 != 0) return malformed(d);
    for (uint32_t i = 0; i < d->count / 2; i++)
        if (tc_op_of(d->ir, d->operands[i]) != TC_OP_VAR) return malformed(d);
    return true;
}

static bool assign_type(draft *d) {
    int arity = tc_ops[d->op].arity;
    if (arity != TC_ANY_ARITY && d->count != (uint32_t)arity) return malformed(d);
    switch (d->op) {
    case TC_OP_RAMP:
    case TC_OP_BROADCAST: return type_spread(d);
    case TC_OP_CAST: return type_cast(d);
    case TC_OP_SELECT:
    case TC_OP_IF_THEN_ELSE: return type_choice(d);
    case TC_OP_LET: return type_let(d);
    case TC_OP_SHUFFLE: return type_shuffle(d);
    case TC_OP_LOAD:
    case TC_OP_READ:
    case TC_OP_ELEMENT: return type_access(d);
    case TC_OP_REGION: return type_region(d);
    case TC_OP_REDUCER: return type_reducer(d);
    case TC_OP_DATA: d->type = TC_HANDLE; return leading_buffer(d) != NULL;
    default: return !tc_op_has(d->op, TC_UNIFORM) || type_uniform(d);
    }
}

tc_expr tc_build(tc_ir *ir, tc_op op, tc_type type, uint32_t ref, const tc_expr *operands,
                 uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (operands[i] == TC_NONE) return TC_NONE;
    draft d = {ir, op, type, ref, count, operands};
    return assign_type(&d) ? tc_make(ir, op, d.type, ref, operands, count) : TC_NONE;
}

bool tc_check_node(tc_ir *ir, tc_expr e) {
    tc_type type = tc_type_of(ir, e);
    draft d = {ir, tc_op_of(ir, e), type, tc_ref_of(ir, e), tc_arity(ir, e), tc_operands(ir, e)};
    return assign_type(&d) && same_types(&d, type, d.type);
}

tc_expr tc_unary(tc_ir *ir, tc_op op, tc_expr a) {
    return tc_build(ir, op, TC_VOID, 0, &a, 1);
}

tc_expr tc_binary(tc_ir *ir, tc_op op, tc_expr a, tc_expr b) {
    tc_expr operands[] = {a, b};
    tc_type type = tc_type_of(ir, a);
    /* Index arithmetic is most of what is built, and needs only this much checking. */
    bool plain = op >= TC_OP_ADD && op <= TC_OP_MAX && tc_is_index_type(type);
    if (plain && type == tc_type_of(ir, b)) return tc_make(ir, op, type, 0, operands, 2);
    return tc_build(ir, op, TC_VOID, 0, operands, 2);
}

tc_expr tc_ternary(tc_ir *ir, tc_op op, tc_expr a, tc_expr b, tc_expr c) {
    return tc_build(ir, op, TC_VOID, 0, (tc_expr[]){a, b, c}, 3);
}

tc_expr tc_cast(tc_ir *ir, tc_type type, tc_expr a) {
    return tc_build(ir, TC_OP_CAST, type, 0, &a, 1);
}

tc_expr tc_string(tc_ir *ir, tc_symbol text) {
    return tc_make(ir, TC_OP_STRING, TC_HANDLE, text, NULL, 0);
}

static tc_type result_type(tc_result_rule rule, tc_type named, tc_type first, tc_type second) {
    switch (rule) {
    case TC_RESULT_VOID: return TC_VOID;
    case TC_RESULT_FIRST: return first;
    case TC_RESULT_SECOND: return second;
    case TC_RESULT_BOOL: return tc_with_lanes(TC_BOOL, tc_type_lanes(first));
    case TC_RESULT_INT32: return TC_INT32;
    case TC_RESULT_UINT32: return TC_UINT32;
    case TC_RESULT_HANDLE: return TC_HANDLE;
    case TC_RESULT_NAMED:
    case TC_RESULT_UNKNOWN: break;
    }
    return named;
}

tc_expr tc_call(tc_ir *ir, tc_callee_id callee, tc_type named, const tc_expr *arguments,
                uint32_t count) {
    tc_result_rule rule = ir->callees.items[callee].result;
    uint32_t needed =
        rule == TC_RESULT_SECOND ? 2 : rule == TC_RESULT_FIRST || rule == TC_RESULT_BOOL;
    if (count < needed) {
        tc_fail(ir->ctx, TC_ERROR_TYPE, "%s needs more arguments",
                tc_text_of(ir, ir->callees.items[callee].name));
        return TC_NONE;
    }
    tc_type first = count > 0 ? tc_type_of(ir, arguments[0]) : TC_VOID;
    tc_type second = count > 1 ? tc_type_of(ir, arguments[1]) : TC_VOID;
    return tc_build(ir, TC_OP_CALL, result_type(rule, named, first, second), callee, arguments,
                    count);
}
