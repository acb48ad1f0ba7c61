/* Keeping vector loads whole.
 *
 * TVM's generators of CUDA, OpenCL and Metal load a ramp as one vector only if its base is plainly
 * a multiple of the lanes, and they do not look through lets. So where `t` is such a multiple,
 * `A[Ramp(t + 8, 1, 4)]` is written with the base `(t >> 2) * 4 + 8`. The device's compiler does
 * look through lets, and drops the shift and the product. It could not drop a division by three,
 * so for such lanes the lets are written out instead. */
#include "writer.h"

enum { MAX_STEPS = 256, ALL_BITS = 64 };

typedef struct query {
    bridge *bridge;
    unsigned steps;
} query;

static unsigned smaller(unsigned a, unsigned b) {
    return a < b ? a : b;
}

static unsigned zeros_of_constant(int64_t value) {
    return value ? (unsigned)__builtin_ctzll((uint64_t)value) : ALL_BITS;
}

static unsigned low_zeros(query *q, tircse_expr e);

static unsigned operand_zeros(query *q, tircse_expr e, size_t index) {
    return low_zeros(q, tircse_expr_operand(q->bridge->function, e, index));
}

/* Of a shift or a division by a constant. */
static unsigned zeros_of_scaled(query *q, tircse_expr e, tircse_op op) {
    const tircse_function *f = q->bridge->function;
    tircse_expr right = tircse_expr_operand(f, e, 1);
    int64_t by = tircse_expr_op(f, right) == TIRCSE_OP_INT ? tircse_expr_int(f, right) : 0;
    bool shifts = op == TIRCSE_OP_SHIFT_LEFT || op == TIRCSE_OP_SHIFT_RIGHT;
    if (by <= 0 || (shifts ? by >= ALL_BITS : (by & (by - 1)) != 0)) return 0;
    unsigned zeros = operand_zeros(q, e, 0), bits = shifts ? (unsigned)by : zeros_of_constant(by);
    return op == TIRCSE_OP_SHIFT_LEFT ? zeros + bits : zeros - smaller(zeros, bits);
}

/* How many of the value's low bits are sure to be zero. */
static unsigned low_zeros(query *q, tircse_expr e) {
    const tircse_function *f = q->bridge->function;
    unsigned kind = e ? TIRCSE_TYPE_KIND(tircse_expr_type(f, e)) : TIRCSE_KIND_VOID;
    if (++q->steps > MAX_STEPS || (kind != TIRCSE_KIND_INT && kind != TIRCSE_KIND_UINT)) return 0;
    tircse_op op = tircse_expr_op(f, e);
    switch (op) {
    case TIRCSE_OP_INT: return zeros_of_constant(tircse_expr_int(f, e));
    case TIRCSE_OP_VARIABLE: return low_zeros(q, note_of(q->bridge, e)->value);
    case TIRCSE_OP_CAST: return operand_zeros(q, e, 0);
    case TIRCSE_OP_MUL: return operand_zeros(q, e, 1) + operand_zeros(q, e, 0);
    case TIRCSE_OP_BIT_AND: {
        unsigned mask = operand_zeros(q, e, 1), value = operand_zeros(q, e, 0);
        return mask > value ? mask : value;
    }
    case TIRCSE_OP_ADD:
    case TIRCSE_OP_SUB:
    case TIRCSE_OP_MOD:
    case TIRCSE_OP_FLOOR_MOD:
    case TIRCSE_OP_MIN:
    case TIRCSE_OP_MAX:
    case TIRCSE_OP_BIT_OR:
    case TIRCSE_OP_BIT_XOR: return smaller(operand_zeros(q, e, 1), operand_zeros(q, e, 0));
    case TIRCSE_OP_SELECT:
    case TIRCSE_OP_IF_THEN_ELSE: return smaller(operand_zeros(q, e, 1), operand_zeros(q, e, 2));
    case TIRCSE_OP_DIV:
    case TIRCSE_OP_FLOOR_DIV:
    case TIRCSE_OP_SHIFT_LEFT:
    case TIRCSE_OP_SHIFT_RIGHT: return zeros_of_scaled(q, e, op);
    default: return 0;
    }
}

/* `e` is a multiple of 2^bits, and so is each side of it if it is a sum. */
static tircse_expr as_multiple(tircse_function *f, tircse_expr e, unsigned bits) {
    tircse_op op = tircse_expr_op(f, e);
    if (op == TIRCSE_OP_INT) return e;
    if (op == TIRCSE_OP_ADD || op == TIRCSE_OP_SUB) {
        tircse_expr left = as_multiple(f, tircse_expr_operand(f, e, 0), bits);
        return tircse_binary(f, op, left, as_multiple(f, tircse_expr_operand(f, e, 1), bits));
    }
    tircse_expr factor = op == TIRCSE_OP_MUL ? tircse_expr_operand(f, e, 1) : e;
    if (tircse_expr_op(f, factor) == TIRCSE_OP_INT &&
        zeros_of_constant(tircse_expr_int(f, factor)) >= bits)
        return e;
    tircse_type type = tircse_expr_type(f, e);
    tircse_expr quotient = tircse_binary(f, TIRCSE_OP_SHIFT_RIGHT, e, tircse_int(f, type, bits));
    return tircse_binary(f, TIRCSE_OP_MUL, quotient, tircse_int(f, type, INT64_C(1) << bits));
}

/* `e` with the pure lets among its terms written out. */
static tircse_expr without_lets(query *q, tircse_expr e) {
    tircse_function *f = q->bridge->function;
    tircse_op op = tircse_expr_op(f, e);
    tircse_expr value = note_of(q->bridge, e)->value;
    if (++q->steps > MAX_STEPS) return e;
    if (value && tircse_expr_is_pure(f, value)) return without_lets(q, value);
    if (op == TIRCSE_OP_CAST)
        return tircse_cast(f, tircse_expr_type(f, e),
                           without_lets(q, tircse_expr_operand(f, e, 0)));
    if (op != TIRCSE_OP_ADD && op != TIRCSE_OP_SUB) return e;
    tircse_expr left = without_lets(q, tircse_expr_operand(f, e, 0));
    return tircse_binary(f, op, left, without_lets(q, tircse_expr_operand(f, e, 1)));
}

tircse_expr show_alignment(bridge *b, tircse_expr index) {
    tircse_function *f = b->function;
    if (tircse_expr_op(f, index) != TIRCSE_OP_RAMP) return index;
    tircse_type type = tircse_expr_type(f, index);
    tircse_expr ramp[] = {tircse_expr_operand(f, index, 0), tircse_expr_operand(f, index, 1)};
    if (ramp[1] != tircse_int(f, tircse_expr_type(f, ramp[1]), 1)) return index;
    unsigned lanes = TIRCSE_TYPE_LANES(type), bits = (unsigned)__builtin_ctz(lanes);
    query q = {.bridge = b};
    if (lanes != 1U << bits)
        ramp[0] = without_lets(&q, ramp[0]);
    else if (low_zeros(&q, ramp[0]) >= bits)
        ramp[0] = as_multiple(f, ramp[0], bits);
    return tircse_operation(f, TIRCSE_OP_RAMP, type, ramp, 2);
}
