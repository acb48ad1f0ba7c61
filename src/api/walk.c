/* Public walks: adapters from the IR's walkers to the host's visitor. */
#include "stmt/walk.h"
#include "api/api.h"

typedef struct adapter {
    tc_stmt_visitor statements;
    tc_visitor expressions;
    tircse_function *function;
    tircse_visitor *host;
    tircse_visitor hooks; /* the host's, in this version's layout */
} adapter;

static bool enter_stmt(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    adapter *a = (adapter *)visitor;
    tircse_stmt *shown = tc_api_show_stmt(a->function, stmt);
    return shown && (!a->hooks.enter_stmt || a->hooks.enter_stmt(a->host, a->function, shown));
}

static void open_suite(tc_stmt_visitor *visitor, tc_suite *suite) {
    adapter *a = (adapter *)visitor;
    if (a->hooks.enter_else && suite->first && suite->owner && suite != suite->owner->suites)
        a->hooks.enter_else(a->host, a->function, (tircse_stmt *)suite->owner);
}

static void leave_stmt(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    adapter *a = (adapter *)visitor;
    if (a->hooks.leave_stmt) a->hooks.leave_stmt(a->host, a->function, (tircse_stmt *)stmt);
}

static bool is_hidden(const adapter *a, tc_visit at) {
    return at.parent && at.slot >= tc_api_arity(&a->function->core->ir, at.parent);
}

static bool enter_expr(tc_visitor *visitor, tc_visit at) {
    adapter *a = TC_CONTAINER(visitor, adapter, expressions);
    return !is_hidden(a, at) &&
           (!a->hooks.enter_expr || a->hooks.enter_expr(a->host, a->function, at.expr));
}

static void after_operand(tc_visitor *visitor, tc_visit at) {
    adapter *a = TC_CONTAINER(visitor, adapter, expressions);
    if (a->hooks.after_operand && !is_hidden(a, at))
        a->hooks.after_operand(a->host, a->function, at.parent, at.slot);
}

static void leave_expr(tc_visitor *visitor, tc_visit at) {
    adapter *a = TC_CONTAINER(visitor, adapter, expressions);
    if (a->hooks.leave_expr) a->hooks.leave_expr(a->host, a->function, at.expr);
}

/* Walks `root`, or the statements if that is none. */
static bool walk(tircse_function *function, tc_expr root, tircse_visitor *host) {
    tc_function *core = function->core;
    tc_context *ctx = core->ir.ctx;
    adapter a = {.statements = {.enter = enter_stmt, .open = open_suite, .leave = leave_stmt},
                 .expressions = {enter_expr, leave_expr, after_operand},
                 .function = function,
                 .host = host};
    if (!tc_api_require(ctx, host, "the visitor is null") ||
        !tc_api_read_struct(ctx, &a.hooks, sizeof a.hooks, host))
        return false;
    function->users++;
    if (root)
        tc_walk(&core->ir, root, &a.expressions);
    else
        tc_walk_suite(ctx, &core->body, &a.statements);
    function->users--;
    return !tc_failed(ctx);
}

bool tircse_function_walk(tircse_function *function, tircse_visitor *visitor) {
    return tc_api_draft(function) && walk(function, TC_NONE, visitor);
}

bool tircse_expr_walk(tircse_function *function, tircse_expr expr, tircse_visitor *visitor) {
    return tc_api_expr(function, expr) && walk(function, expr, visitor);
}

typedef struct search {
    tc_stmt_visitor visitor;
    uint64_t id;
    tc_stmt *found;
} search;

static bool look_at(tc_stmt_visitor *visitor, tc_stmt *stmt) {
    search *s = (search *)visitor;
    if (!s->found && stmt->host_id == s->id) s->found = stmt;
    return !s->found;
}

tircse_stmt *tircse_find_stmt(tircse_function *function, uint64_t id) {
    tc_function *core = tc_api_draft(function);
    if (!core || !id) return NULL;
    search s = {.visitor.enter = look_at, .id = id};
    tc_walk_suite(core->ir.ctx, &core->body, &s.visitor);
    return tc_api_show_stmt(function, s.found);
}
