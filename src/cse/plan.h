/* The plan that placement makes and binding carries out: every value, and where its let would go.
 * Values are numbered in the order in which they were met, so operands come before their users. */
#ifndef TIRCSE_CSE_PLAN_H
#define TIRCSE_CSE_PLAN_H

#include "arith/facts.h"
#include "cse/run.h"

typedef uint32_t tc_value_id; /* 0 is none */

typedef enum tc_value_kind {
    TC_VALUE_VERBATIM, /* a leaf, or what stays as written: it is its source */
    TC_VALUE_INLINE,   /* rebuilt in its user, and never named */
    TC_VALUE_NAMEABLE,
    TC_VALUE_COPY,  /* a user's let whose value has a name already */
    TC_VALUE_SCOPE, /* an operand, wrapped in the lets that were placed in its scope */
} tc_value_kind;

/* A point of the program. Lets at one anchor have no statement between them. */
typedef struct tc_anchor {
    tc_stmt *stmt; /* NULL inside an expression */
    enum {
        TC_BEFORE,   /* or in the statement's operands, which comes to the same */
        TC_IN_GUARD, /* `stmt` is the new `if` that says a loop runs */
        TC_IN_TEST,  /* in a `while`'s condition, which runs again and again */
    } part;
} tc_anchor;

typedef struct tc_value {
    tc_expr source;
    tc_value_kind kind;
    uint32_t first_operand, operand_count;
    tc_site site;        /* of its let; for the other kinds, `depth` is the least they can be at */
    uint32_t safe_depth; /* for a value that is computed as part of its user */
    tc_expr variable;    /* the user's name for it */
    tc_stmt *let;        /* the user's statement that gave that name */
    tc_stmt *origin;     /* where it was first needed */
    tc_anchor anchor;
    uint8_t moved_by; /* a tc_pass, or TC_PASS_CSE if it did not move */
    bool is_kept;     /* something that stays as written uses its variable */
} tc_value;

/* An operand of a statement, or a place where a value was met again. */
typedef struct tc_use {
    tc_stmt *stmt;
    uint32_t slot;
    tc_value_id value;
} tc_use;

typedef struct tc_guard {
    tc_stmt *test, *loop;
    tc_value_id condition;
} tc_guard;

typedef struct tc_plan {
    TC_VECTOR(tc_value) values;
    tc_ids operands;
    TC_VECTOR(tc_use) roots, repeats;
    TC_VECTOR(tc_guard) guards;
    TC_VECTOR(tc_use) replaced; /* the lets whose work the plan takes over, with their new values */
} tc_plan;

/* Changes nothing in the function. */
void tc_place_values(const tc_run *run, tc_plan *plan);

#endif
