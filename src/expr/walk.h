/* The expression walker. It keeps its stack on the heap, so depth costs no C stack.
 *
 * A visitor or mutator is the first member of a pass's own state. Hooks may be NULL, may make
 * nodes and may start other walks. Expressions are DAGs and the walker remembers nothing, so a
 * pass that can meet a node twice skips it in `enter`. A walk stops when the context fails. */
#ifndef TIRCSE_EXPR_WALK_H
#define TIRCSE_EXPR_WALK_H

#include "expr/expr.h"

/* A node, and how the walk came to it. */
typedef struct tc_visit {
    tc_expr expr;
    tc_expr parent; /* TC_NONE at the root */
    uint32_t slot;  /* which operand of the parent it is */
} tc_visit;

typedef struct tc_visitor tc_visitor;
struct tc_visitor {
    bool (*enter)(tc_visitor *, tc_visit); /* false skips the operands and `leave` */
    void (*leave)(tc_visitor *, tc_visit);
    /* Called when an operand is done with, whether it was entered or skipped. */
    void (*after_operand)(tc_visitor *, tc_visit);
};

void tc_walk(tc_ir *ir, tc_expr root, tc_visitor *visitor);

typedef struct tc_mutator tc_mutator;
struct tc_mutator {
    /* The node's replacement, or TC_NONE to go on to its operands. */
    tc_expr (*enter)(tc_mutator *, tc_visit);
    /* The node's replacement, given its new operands. NULL means tc_rebuild(). */
    tc_expr (*leave)(tc_mutator *, tc_visit, tc_expr *operands);
    /* Called when an operand is done with. `operands` holds the parent's new operands up to and
     * including this one, which the hook may change. */
    void (*after_operand)(tc_mutator *, tc_visit, tc_expr *operands);
};

/* TC_NONE if the context fails. */
tc_expr tc_mutate(tc_ir *ir, tc_expr root, tc_mutator *mutator);

#endif
