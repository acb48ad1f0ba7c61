#include "fingerprint.h"

typedef struct hasher {
    const tc_ir *ir;
    tc_map numbers; /* of variables, in the order that they are bound or first met */
    uint32_t count;
    uint64_t hash;
} hasher;

static void add(hasher *h, uint64_t word) {
    h->hash = tc_mix(h->hash + 1, word);
}

static void add_expr(hasher *h, tc_expr e);

static void add_buffer(hasher *h, const tc_buffer *buffer) {
    add(h, tc_pair(buffer->element, tc_storage_of(h->ir, buffer) * 2U + buffer->is_volatile));
    for (uint32_t i = 0; i < buffer->rank; i++) {
        add_expr(h, buffer->shape[i]);
        if (buffer->strides) add_expr(h, buffer->strides[i]);
    }
    if (!tc_is_int_value(h->ir, buffer->offset, 0)) add_expr(h, buffer->offset);
    add_expr(h, buffer->data);
}

static void bind(hasher *h, tc_expr variable) {
    if (variable == TC_NONE) return;
    tc_map_set(h->ir->ctx, &h->numbers, variable, ++h->count);
    add(h, tc_type_of(h->ir, variable));
    if (tc_buffer_of(h->ir, variable)) add_buffer(h, tc_buffer_of(h->ir, variable));
}

static void add_expr(hasher *h, tc_expr e) {
    if (e == TC_NONE) return;
    tc_op op = tc_op_of(h->ir, e);
    add(h, tc_pair(op, tc_type_of(h->ir, e)));
    if (op == TC_OP_INT || op == TC_OP_FLOAT) add(h, (uint64_t)tc_int_value(h->ir, e));
    if (op == TC_OP_CALL) add(h, tc_callee_of(h->ir, e)->known);
    if (op == TC_OP_LET) bind(h, tc_operand(h->ir, e, 0));
    if (op == TC_OP_VAR && !tc_map_get(&h->numbers, e)) bind(h, e);
    if (op == TC_OP_VAR) add(h, tc_map_get(&h->numbers, e));
    for (uint32_t i = 0; i < tc_arity(h->ir, e); i++) add_expr(h, tc_operand(h->ir, e, i));
}

/* An empty suite has to be written as a statement that does nothing. */
static bool does_nothing(const hasher *h, const tc_stmt *stmt) {
    return stmt->kind == TC_STMT_NOTE ||
           (stmt->kind == TC_STMT_EVALUATE && tc_is_int(h->ir, stmt->operands[0]));
}

/* The text gives a loop's end, and the reader may find another form of the extent from that. */
static bool is_derived(const hasher *h, const tc_stmt *stmt, uint32_t slot) {
    return stmt->kind == TC_STMT_FOR && slot == TC_FOR_EXTENT &&
           !tc_is_int_value(h->ir, stmt->operands[TC_FOR_START], 0);
}

static void add_suite(hasher *h, const tc_suite *suite) {
    TC_EACH_STMT (stmt, suite) {
        if (does_nothing(h, stmt)) continue;
        add(h, tc_pair(stmt->kind, stmt->variant));
        for (uint32_t i = 0; i < stmt->operand_count; i++)
            if (!is_derived(h, stmt, i)) add_expr(h, stmt->operands[i]);
        bind(h, stmt->variable);
        for (uint32_t i = 0; i < tc_suite_count(stmt); i++) add_suite(h, &stmt->suites[i]);
    }
    add(h, 0);
}

uint64_t fingerprint(const tc_function *function) {
    hasher h = {.ir = &function->ir};
    add(&h, tc_pair(function->noalias, function->barriers_placed));
    for (uint32_t i = 0; i < function->parameters.count; i++)
        add_expr(&h, function->parameters.items[i]);
    add_suite(&h, &function->body);
    tc_map_free(function->ir.ctx, &h.numbers);
    return h.hash;
}
