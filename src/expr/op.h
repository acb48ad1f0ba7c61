/* The opcode table. It drives the enum, the type rules, the reader, the printer and the costs. */
#ifndef TIRCSE_EXPR_OP_H
#define TIRCSE_EXPR_OP_H

#include "base/context.h"

enum {
    TC_WORK = 1 << 0,      /* counts as one executed operation */
    TC_COMMUTES = 1 << 1,  /* on integers; floats are never swapped */
    TC_OVERFLOWS = 1 << 2, /* on integers: the result, or a shift's count, can be out of range */
    TC_DIVIDES = 1 << 3,   /* on integers it faults on a zero divisor and on MIN / -1 */
    TC_COMPARES = 1 << 4,
    TC_INTEGRAL = 1 << 5, /* takes integers or booleans only */
    TC_LOGICAL = 1 << 6,  /* takes booleans only */
    TC_UNIFORM = 1 << 7,  /* all operands have one type */
};

enum { TC_ANY_ARITY = -1 };

#define TC_ARITHMETIC (TC_WORK | TC_UNIFORM)
#define TC_BITWISE (TC_ARITHMETIC | TC_INTEGRAL)

/* id, TVM's name for the node, Python's operator, arity, traits. Comments list the operands. */
#define TC_OPS(X)                                                                               \
    X(NONE, "None", "", 0, 0)                                                                   \
    X(VAR, "Var", "", 0, 0)                                                                     \
    X(INT, "IntImm", "", 0, 0) /* also the booleans */                                          \
    X(FLOAT, "FloatImm", "", 0, 0)                                                              \
    X(STRING, "StringImm", "", 0, 0)                                                            \
    X(ADD, "Add", "+", 2, TC_ARITHMETIC | TC_COMMUTES | TC_OVERFLOWS)                           \
    X(SUB, "Sub", "-", 2, TC_ARITHMETIC | TC_OVERFLOWS)                                         \
    X(MUL, "Mul", "*", 2, TC_ARITHMETIC | TC_COMMUTES | TC_OVERFLOWS)                           \
    X(DIV, "Div", "/", 2, TC_ARITHMETIC | TC_DIVIDES) /* integers truncate */                   \
    X(MOD, "Mod", "", 2, TC_ARITHMETIC | TC_DIVIDES)                                            \
    X(FLOORDIV, "FloorDiv", "//", 2, TC_BITWISE | TC_DIVIDES)                                   \
    X(FLOORMOD, "FloorMod", "%", 2, TC_BITWISE | TC_DIVIDES)                                    \
    X(MIN, "Min", "", 2, TC_ARITHMETIC | TC_COMMUTES)                                           \
    X(MAX, "Max", "", 2, TC_ARITHMETIC | TC_COMMUTES)                                           \
    X(EQ, "EQ", "==", 2, TC_ARITHMETIC | TC_COMPARES | TC_COMMUTES)                             \
    X(NE, "NE", "!=", 2, TC_ARITHMETIC | TC_COMPARES | TC_COMMUTES)                             \
    X(LT, "LT", "<", 2, TC_ARITHMETIC | TC_COMPARES)                                            \
    X(LE, "LE", "<=", 2, TC_ARITHMETIC | TC_COMPARES)                                           \
    X(GT, "GT", ">", 2, TC_ARITHMETIC | TC_COMPARES)                                            \
    X(GE, "GE", ">=", 2, TC_ARITHMETIC | TC_COMPARES)                                           \
    X(AND, "And", "and", 2, TC_ARITHMETIC | TC_LOGICAL) /* the right side may or may not run */ \
    X(OR, "Or", "or", 2, TC_ARITHMETIC | TC_LOGICAL)                                            \
    X(NOT, "Not", "not", 1, TC_ARITHMETIC | TC_LOGICAL)                                         \
    X(BIT_AND, "BitwiseAnd", "&", 2, TC_BITWISE | TC_COMMUTES)                                  \
    X(BIT_OR, "BitwiseOr", "|", 2, TC_BITWISE | TC_COMMUTES)                                    \
    X(BIT_XOR, "BitwiseXor", "^", 2, TC_BITWISE | TC_COMMUTES)                                  \
    X(BIT_NOT, "BitwiseNot", "~", 1, TC_BITWISE)                                                \
    X(SHL, "LShift", "<<", 2, TC_BITWISE | TC_OVERFLOWS)                                        \
    X(SHR, "RShift", ">>", 2, TC_BITWISE | TC_OVERFLOWS)                                        \
    X(CAST, "Cast", "", 1, TC_WORK)                                                             \
    X(REINTERPRET, "reinterpret", "", 1, 0)                                                     \
    X(SELECT, "Select", "", 3, TC_WORK)              /* the arm not taken may or may not run */ \
    X(IF_THEN_ELSE, "if_then_else", "", 3, TC_WORK)  /* the arm not taken does not run */       \
    X(RAMP, "Ramp", "", 2, TC_UNIFORM | TC_INTEGRAL) /* base, stride */                         \
    X(BROADCAST, "Broadcast", "", 1, 0)                                                         \
    X(SHUFFLE, "Shuffle", "", TC_ANY_ARITY, 0) /* `ref` vectors, then an index for each lane */ \
    X(LET, "Let", "", 3, 0)                    /* variable, value, body */                      \
    X(LOAD, "BufferLoad", "", TC_ANY_ARITY, 0) /* buffer, indices */                            \
    /* As LOAD, but only names the place: a store's target, or the operand of address_of. */    \
    X(ELEMENT, "BufferElement", "", TC_ANY_ARITY, 0)                                            \
    X(DATA, "data", "", 1, 0)            /* a buffer's pointer, before its offset is added */   \
    X(CALL, "Call", "", TC_ANY_ARITY, 0) /* `ref` is a tc_callee_id */                          \
    /* A buffer, then the start and the extent in each dimension. */                            \
    X(REGION, "BufferRegion", "", TC_ANY_ARITY, 0)                                              \
    /* Four equal runs: left variables, right variables, results, identities. */                \
    X(REDUCER, "comm_reducer", "", TC_ANY_ARITY, 0)                                             \
    /* Syntax that is carried, not understood. `ref` is its text, with a TC_HOLE an operand. */ \
    X(FORM, "form", "", TC_ANY_ARITY, 0)                                                        \
    /* These two exist only between passes. A let of a POINT marks a place in the program, */   \
    /* and a READ (buffer, indices, that let's variable) is what the element held there. */     \
    X(POINT, "point", "", 0, 0)                                                                 \
    X(READ, "read", "", TC_ANY_ARITY, 0)

#define TC_OP_ID(id, name, symbol, arity, traits) TC_OP_##id,
typedef enum tc_op { TC_OPS(TC_OP_ID) } tc_op;
enum { TC_OP_COUNT = TC_OP_READ + 1 };

#define TC_HOLE '\x01'

typedef struct tc_op_info {
    const char *name, *symbol;
    int arity;
    unsigned traits;
} tc_op_info;

extern const tc_op_info tc_ops[TC_OP_COUNT];

static inline bool tc_op_has(tc_op op, unsigned traits) {
    return (tc_ops[op].traits & traits) != 0;
}

/* The comparison that says the same of swapped operands. */
tc_op tc_op_mirrored(tc_op comparison);
/* The comparison that says the opposite. Not for floats, where NaN fails both. */
tc_op tc_op_negated(tc_op comparison);

#endif
