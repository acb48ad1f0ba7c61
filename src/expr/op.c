#include "expr/op.h"

#define OP_ROW(id, name, symbol, arity, traits) {name, symbol, arity, traits},
const tc_op_info tc_ops[TC_OP_COUNT] = {TC_OPS(OP_ROW)};

static const struct {
    tc_op mirrored, negated;
} comparisons[TC_OP_COUNT] = {
    [TC_OP_EQ] = {TC_OP_EQ, TC_OP_NE}, [TC_OP_NE] = {TC_OP_NE, TC_OP_EQ},
    [TC_OP_LT] = {TC_OP_GT, TC_OP_GE}, [TC_OP_LE] = {TC_OP_GE, TC_OP_GT},
    [TC_OP_GT] = {TC_OP_LT, TC_OP_LE}, [TC_OP_GE] = {TC_OP_LE, TC_OP_LT},
};

tc_op tc_op_mirrored(tc_op comparison) {
    return comparisons[comparison].mirrored;
}

tc_op tc_op_negated(tc_op comparison) {
    return comparisons[comparison].negated;
}
