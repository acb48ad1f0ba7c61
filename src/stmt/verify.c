#include "stmt/verify.h"

#include "expr/build.h"
#include "stmt/walk.h"

typedef enum binding_state { UNBOUND, IN_SCOPE, ENDED } binding_state;

typedef struct verifier {
    tc_stmt_visitor statements;
    tc_visitor expressions;
    tc_ir *ir;
    TC_VECTOR(uint8_t) states; /* a binding_state for each variable */
    tc_ids checked_in;         /* for each node, the round in which it last passed */
    uint32_t round;            /* changes whenever a variable goes out of scope */
    uint32_t loops;
} verifier;

static bool need_type(tc_ir *ir, const tc_stmt *stmt, tc_expr e, tc_type wanted) {
    tc_type found = tc_type_of(ir, e);
    return found == wanted || found == TC_UNKNOWN || wanted == TC_UNKNOWN ||
           tc_fail_at(ir->ctx, TC_ERROR_TYPE, stmt->place, "this %s needs %s, not %s",
                      tc_stmt_kinds[stmt->kind].name, tc_type_name(wanted).text,
                      tc_type_name(found).text);
}

static bool need(tc_ir *ir, const tc_stmt *stmt, bool holds, const char *what) {
    return holds || tc_fail_at(ir->ctx, TC_ERROR_TYPE, stmt->place, "this %s needs %s",
                               tc_stmt_kinds[stmt->kind].name, what);
}

static bool check_shape(tc_ir *ir, const tc_stmt *stmt) {
    int count = tc_stmt_kinds[stmt->kind].operands;
    bool complete = count == TC_ANY_ARITY || stmt->operand_count == (uint32_t)count;
    for (uint32_t i = 0; i < stmt->operand_count; i++) complete &= stmt->operands[i] != TC_NONE;
    bool binds = stmt->kind == TC_STMT_WITH ? stmt->variable : tc_stmt_has(stmt, TC_STMT_BINDS);
    return need(ir, stmt, complete, "other operands") &&
           (binds ? need(ir, stmt, tc_op_of(ir, stmt->variable) == TC_OP_VAR, "a variable")
                  : need(ir, stmt, !stmt->variable, "no variable"));
}

static bool check_counter(tc_ir *ir, const tc_stmt *stmt) {
    tc_type type = tc_type_of(ir, stmt->variable);
    bool valid = need(ir, stmt, tc_is_integer(type) && !tc_is_vector(type), "an integer variable");
    for (uint32_t i = 0; valid && stmt->kind == TC_STMT_FOR && i < stmt->operand_count; i++)
        valid = need_type(ir, stmt, stmt->operands[i], type);
    return valid;
}

static bool check_store(tc_ir *ir, const tc_stmt *store) {
    tc_expr target = store->operands[TC_STORE_TARGET];
    return need(ir, store, tc_op_of(ir, target) == TC_OP_ELEMENT, "an element to write") &&
           need_type(ir, store, store->operands[TC_STORE_VALUE], tc_type_of(ir, target));
}

/* Like C, TVM branches on any scalar. */
static bool check_condition(tc_ir *ir, const tc_stmt *stmt) {
    return tc_type_lanes(tc_type_of(ir, stmt->operands[0])) == 1 ||
           need_type(ir, stmt, stmt->operands[0], TC_BOOL);
}

bool tc_check_stmt(tc_ir *ir, const tc_stmt *stmt) {
    if (!check_shape(ir, stmt)) return false;
    const tc_buffer *buffer = tc_buffer_of(ir, stmt->variable);
    switch (stmt->kind) {
    case TC_STMT_LET: return need_type(ir, stmt, stmt->operands[0], tc_type_of(ir, stmt->variable));
    case TC_STMT_STORE: return check_store(ir, stmt);
    case TC_STMT_IF:
    case TC_STMT_WHILE:
    case TC_STMT_ASSERT:
    case TC_STMT_ASSUME:
    case TC_STMT_WHERE: return check_condition(ir, stmt);
    case TC_STMT_FOR:
    case TC_STMT_LAUNCH:
    case TC_STMT_AXIS: return check_counter(ir, stmt);
    case TC_STMT_ALLOCATE:
    case TC_STMT_MATCH: return need(ir, stmt, buffer, "a buffer");
    case TC_STMT_VIEW: return need(ir, stmt, buffer && buffer->data, "a buffer with a pointer");
    default: return true;
    }
}

static uint8_t *state_of(verifier *v, tc_expr variable) {
    return TC_SLOT(v->ir->ctx, &v->states, tc_ref_of(v->ir, variable));
}

/* An expression may be met again and so bind its variable again; a statement may not. */
static void bind(verifier *v, tc_expr variable, bool by_expression) {
    uint8_t *state = state_of(v, variable);
    if (*state == IN_SCOPE || (*state == ENDED && !by_expression))
        tc_fail(v->ir->ctx, TC_ERROR_TYPE, "'%s' is bound twice", tc_name_of(v->ir, variable));
    *state = IN_SCOPE;
}

static void unbind(verifier *v, tc_expr variable) {
    *state_of(v, variable) = ENDED;
    v->round++;
}

/* How many of a node's first operands are variables that it binds. */
static uint32_t binders(const tc_ir *ir, tc_expr e) {
    tc_op op = tc_op_of(ir, e);
    return op == TC_OP_REDUCER ? tc_arity(ir, e) / 2 : op == TC_OP_LET;
}

static bool enter_expr(tc_visitor *visitor, tc_visit at) {
    verifier *v = TC_CONTAINER(visitor, verifier, expressions);
    tc_ir *ir = v->ir;
    if (at.slot < binders(ir, at.parent)) return false;
    if (tc_op_of(ir, at.expr) == TC_OP_VAR && *state_of(v, at.expr) != IN_SCOPE)
        return tc_fail(ir->ctx, TC_ERROR_TYPE, "'%s' is used outside its scope",
                       tc_name_of(ir, at.expr));
    return *TC_SLOT(ir->ctx, &v->checked_in, at.expr) != v->round && tc_check_node(ir, at.expr);
}

/* A let's variable exists only once its value has been computed. */
static void after_operand(tc_visitor *visitor, tc_visit at) {
    verifier *v = TC_CONTAINER(visitor, verifier, expressions);
    if (tc_op_of(v->ir, at.parent) == TC_OP_LET) {
        if (at.slot == 1) bind(v, tc_operand(v->ir, at.parent, 0), true);
    } else if (at.slot < binders(v->ir, at.parent)) {
        bind(v, at.expr, true);
    }
}

static void leave_expr(tc_visitor *visitor, tc_visit at) {
    verifier *v = TC_CONTAINER(visitor, verifier, expressions);
    for (uint32_t i = 0; i < binders(v->ir, at.expr); i++) unbind(v, tc_operand(v->ir, at.expr, i));
    *TC_SLOT(v->ir->ctx, &v->checked_in, at.expr) = v->round;
}

static bool check_position(const verifier *v, const tc_stmt *stmt) {
    const tc_stmt *around = tc_enclosing(stmt);
    bool in_block = !around || around->kind == TC_STMT_BLOCK; /* a body is a root block */
    bool leaves_loop = stmt->kind == TC_STMT_BREAK || stmt->kind == TC_STMT_CONTINUE;
    return need(v->ir, stmt, in_block || !tc_stmt_has(stmt, TC_STMT_HEADER), "a block around it") &&
           need(v->ir, stmt, v->loops > 0 || !leaves_loop, "a loop around it");
}

/* A matched buffer also binds the variables that first appear in its shape, strides or offset. */
static void bind_if_new(verifier *v, tc_expr e) {
    if (tc_op_of(v->ir, e) == TC_OP_VAR && *state_of(v, e) != IN_SCOPE) bind(v, e, true);
}

static void bind_matched_variables(verifier *v, const tc_buffer *buffer) {
    for (uint32_t i = 0; i < buffer->rank; i++) {
        bind_if_new(v, buffer->shape[i]);
        if (buffer->strides) bind_if_new(v, buffer->strides[i]);
    }
    bind_if_new(v, buffer->offset);
}

static bool enter_stmt(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    verifier *v = (verifier *)visitor;
    if (!tc_check_stmt(v->ir, stmt) || !check_position(v, stmt)) return false;
    if (stmt->kind == TC_STMT_MATCH) bind_matched_variables(v, tc_buffer_of(v->ir, stmt->variable));
    tc_walk_expressions(v->ir, stmt, &v->expressions);
    if (stmt->variable) bind(v, stmt->variable, false);
    v->loops += tc_is_loop(stmt);
    return true;
}

static void leave_stmt(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    verifier *v = (verifier *)visitor;
    v->loops -= tc_is_loop(stmt);
    if (stmt->variable && tc_suite_count(stmt) > 0) unbind(v, stmt->variable);
}

static void open_suite(tc_stmt_visitor *visitor, tc_suite *suite) {
    const tc_stmt *previous = NULL;
    bool linked = true;
    for (const tc_stmt *stmt = suite->first; stmt && linked; previous = stmt, stmt = stmt->next)
        linked = stmt->parent == suite && stmt->previous == previous;
    if (!linked || suite->last != previous)
        tc_fail(((verifier *)visitor)->ir->ctx, TC_ERROR_INTERNAL, "a suite's links are broken");
}

static void close_suite(tc_stmt_visitor *visitor, tc_suite *suite) {
    TC_EACH_STMT (stmt, suite)
        if (stmt->variable && tc_suite_count(stmt) == 0)
            unbind((verifier *)visitor, stmt->variable);
}

static void verify_signature(verifier *v, const tc_function *function) {
    const tc_exprs *parameters = &function->parameters;
    for (uint32_t i = 0; i < parameters->count; i++) bind(v, parameters->items[i], false);
    for (uint32_t i = 0; i < function->free_variables.count; i++)
        bind(v, function->free_variables.items[i], false);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const tc_buffer *buffer = tc_buffer_of(v->ir, parameters->items[i]);
        if (buffer) tc_walk_buffer(v->ir, buffer, &v->expressions);
    }
}

bool tc_verify(tc_function *function) {
    tc_context *ctx = function->ir.ctx;
    verifier v = {.statements = {enter_stmt, open_suite, close_suite, leave_stmt},
                  .expressions = {enter_expr, leave_expr, after_operand},
                  .ir = &function->ir,
                  .round = 1};
    ctx->place = function->place;
    verify_signature(&v, function);
    tc_walk_suite(ctx, &function->body, &v.statements);
    TC_RELEASE(ctx, &v.states);
    TC_RELEASE(ctx, &v.checked_in);
    return !tc_failed(ctx);
}
