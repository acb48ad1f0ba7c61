#include "stmt/function.h"

tc_function *tc_function_new(tc_context *ctx) {
    tc_function *function = tc_allocate(ctx, 1, sizeof *function);
    if (!function) return NULL;
    function->stmt_count = 1;
    if (tc_ir_init(&function->ir, ctx)) return function;
    tc_function_free(function);
    return NULL;
}

void tc_function_free(tc_function *function) {
    if (!function) return;
    tc_context *ctx = function->ir.ctx;
    TC_RELEASE(ctx, &function->parameters);
    TC_RELEASE(ctx, &function->free_variables);
    tc_ir_free(&function->ir);
    tc_free(ctx, function);
}

/* The suites and the operands follow the statement in one block. */
tc_stmt *tc_new_stmt(tc_function *function, tc_stmt_kind kind, const tc_expr *operands,
                     uint32_t count) {
    tc_ir *ir = &function->ir;
    if (tc_failed(ir->ctx)) return NULL;
    uint32_t suites = tc_stmt_kinds[kind].suites;
    size_t size = sizeof(tc_stmt) + suites * sizeof(tc_suite) + count * sizeof(tc_expr);
    tc_stmt *stmt = tc_arena_allocate(ir->ctx, &ir->arena, 1, size);
    if (!stmt) return NULL;
    stmt->kind = kind;
    stmt->id = function->stmt_count++;
    stmt->place = ir->ctx->place;
    stmt->suites = (tc_suite *)(stmt + 1);
    for (uint32_t i = 0; i < suites; i++) stmt->suites[i].owner = stmt;
    stmt->operands = (tc_expr *)(stmt->suites + suites);
    stmt->operand_count = count;
    for (uint32_t i = 0; i < count; i++) stmt->operands[i] = operands[i];
    return stmt;
}

tc_stmt *tc_new_let(tc_function *function, tc_expr variable, tc_expr value) {
    tc_stmt *let = tc_new_stmt(function, TC_STMT_LET, &value, 1);
    if (let) let->variable = variable;
    return let;
}
