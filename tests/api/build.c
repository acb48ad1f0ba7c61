/* Building functions, reading them back, and what the builder refuses. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

TestSuite(build, .init = host_set_up, .fini = host_tear_down);

#define LIST(...) ((const tircse_expr[]){__VA_ARGS__})

static tircse_stmt *add(tircse_stmt_info info) {
    info.size = sizeof info;
    return tircse_add_stmt(host.f, &info);
}

static void expect_text(tircse_expr expr, const char *expected) {
    const char *text = tircse_expr_print(host.f, expr, NULL);
    cr_assert_str_eq(text ? text : tircse_error(host.context)->message, expected);
}

Test(build, every_binary_operation_is_the_one_that_it_names) {
    static const struct {
        tircse_op op;
        const char *text;
    } cases[] = {
        {TIRCSE_OP_ADD, "x + y"},
        {TIRCSE_OP_SUB, "x - y"},
        {TIRCSE_OP_MUL, "x * y"},
        {TIRCSE_OP_DIV, "T.Div(x, y)"},
        {TIRCSE_OP_MOD, "T.truncmod(x, y)"},
        {TIRCSE_OP_FLOOR_DIV, "x // y"},
        {TIRCSE_OP_FLOOR_MOD, "x % y"},
        {TIRCSE_OP_MIN, "T.min(x, y)"},
        {TIRCSE_OP_MAX, "T.max(x, y)"},
        {TIRCSE_OP_EQ, "x == y"},
        {TIRCSE_OP_NE, "x != y"},
        {TIRCSE_OP_LT, "x < y"},
        {TIRCSE_OP_LE, "x <= y"},
        {TIRCSE_OP_GT, "x > y"},
        {TIRCSE_OP_GE, "x >= y"},
        {TIRCSE_OP_BIT_AND, "x & y"},
        {TIRCSE_OP_BIT_OR, "x | y"},
        {TIRCSE_OP_BIT_XOR, "x ^ y"},
        {TIRCSE_OP_SHIFT_LEFT, "x << y"},
        {TIRCSE_OP_SHIFT_RIGHT, "x >> y"},
    };
    tircse_expr x = host_scalar("x");
    tircse_expr y = host_scalar("y");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tircse_expr built = host_op(cases[i].op, x, y);
        expect_text(built, cases[i].text);
        cr_assert_eq(tircse_expr_op(host.f, built), cases[i].op);
        cr_assert_eq(tircse_expr_operand(host.f, built, 1), y);
    }
}

Test(build, vectors_take_their_lanes_from_the_type) {
    tircse_type four = tircse_type_parse(host.context, "int32x4");
    cr_assert_eq(four, TIRCSE_TYPE(TIRCSE_KIND_INT, 32, 4));
    cr_assert_str_eq(tircse_type_print(host.context, four), "int32x4");
    tircse_expr ramp =
        tircse_operation(host.f, TIRCSE_OP_RAMP, four, LIST(host_scalar("x"), host_int(2)), 2);
    expect_text(tircse_operation(host.f, TIRCSE_OP_SHUFFLE, TIRCSE_TYPE(TIRCSE_KIND_INT, 32, 2),
                                 LIST(ramp, host_int(3), host_int(0)), 3),
                "T.Shuffle([T.Ramp(x, 2, 4)], [3, 0])");
}

Test(build, constants_must_fit) {
    tircse_type byte = TIRCSE_TYPE(TIRCSE_KIND_UINT, 8, 1);
    cr_assert_eq(tircse_expr_int(host.f, host_int(INT32_MIN)), INT32_MIN);
    cr_assert(tircse_int(host.f, byte, 255));
    cr_assert_eq(tircse_expr_float(host.f, tircse_float(host.f, TIRCSE_FLOAT32, 0.5)), 0.5);
    host_int(INT32_MAX + 1LL);
    host_expect_error(TIRCSE_ERROR_TYPE, "2147483648 does not fit int32");
    tircse_int(host.f, byte, -1);
    host_expect_error(TIRCSE_ERROR_TYPE, "-1 does not fit uint8");
    tircse_int(host.f, TIRCSE_BOOL, 2);
    host_expect_error(TIRCSE_ERROR_TYPE, "2 does not fit bool");
    tircse_float(host.f, TIRCSE_INT32, 1);
    host_expect_error(TIRCSE_ERROR_TYPE, "cannot be of type int32");
}

Test(build, bad_expressions_are_errors) {
    tircse_expr x = host_scalar("x");
    host_op(TIRCSE_OP_ADD, x, tircse_cast(host.f, TIRCSE_INT64, x));
    host_expect_error(TIRCSE_ERROR_TYPE, "int32 and int64");
    host_op(TIRCSE_OP_ADD, x, 12345);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "not of this function");
    host_op((tircse_op)-1, x, x);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "no such operation");
    tircse_variable(host.f, "y", 0xffffffff);
    host_expect_error(TIRCSE_ERROR_TYPE, "is not a type");
    tircse_load(host.f, host_buffer("A"), NULL, 1);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "null");
    tircse_call(host.f, "exp(); evil", TIRCSE_INT32, NULL, 0);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "name");
    tircse_opaque(host.f, "g(" TIRCSE_HOLE ")", TIRCSE_INT32, NULL, 0);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "one hole for each operand");
    tircse_expr_operand(host.f, x, 0);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "no such operand");
}

Test(build, bad_statements_are_errors) {
    tircse_end(host.f);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "no statement to end");
    tircse_begin_else(host.f);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "must follow");
    add((tircse_stmt_info){.kind = TIRCSE_STMT_BREAK, .variant = 1});
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "no such variant");
    add((tircse_stmt_info){
        .kind = TIRCSE_STMT_READS, .operands = LIST(host_int(0)), .operand_count = 1});
    host_expect_error(TIRCSE_ERROR_TYPE, "needs regions");
    add((tircse_stmt_info){.kind = TIRCSE_STMT_LET, .line = 40});
    cr_assert_eq(tircse_error(host.context)->line, 40);
    host_expect_error(TIRCSE_ERROR_TYPE, "this let needs");
    cr_assert_null(tircse_function_body(host.f));
}

Test(build, a_statement_of_another_function_is_an_error) {
    tircse_stmt *foreign = host_store(host_buffer("A"), 0, host_int(1));
    host.f = tircse_function_new(host.context, "g");
    host_store(host_buffer("A"), 0, host_int(1));
    tircse_stmt_next(host.f, foreign);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "not of this function");
}

Test(build, an_unfinished_function_is_not_optimised) {
    tircse_expr flag = tircse_variable(host.f, "flag", TIRCSE_BOOL);
    tircse_begin_if(host.f, flag);
    cr_assert_not(tircse_function_optimize(host.f, NULL));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "never ended");
    tircse_end(host.f);
    cr_assert_not(tircse_function_optimize(host.f, NULL));
    host_expect_error(TIRCSE_ERROR_TYPE, "'flag' is used outside its scope");
    tircse_add_parameter(host.f, flag);
    cr_assert(tircse_function_optimize(host.f, NULL));
}

/* A copy made through the API alone must print the same body. */

enum { MOST_NODES = 512, MOST_OPERANDS = 8 };

typedef struct copier {
    tircse_visitor visitor;
    tircse_function *to;
    tircse_expr copies[MOST_NODES];
} copier;

static tircse_expr copy(copier *c, tircse_expr expr);

static const tircse_expr *copy_all(copier *c, const tircse_expr *from, size_t count,
                                   tircse_expr *to) {
    for (size_t i = 0; from && i < count; i++) to[i] = copy(c, from[i]);
    return from ? to : NULL;
}

static tircse_expr copy_variable(copier *c, tircse_expr variable) {
    const char *name = tircse_expr_text(host.f, variable);
    if (!tircse_expr_is_buffer(host.f, variable))
        return tircse_variable(c->to, name, tircse_expr_type(host.f, variable));
    tircse_buffer_info info = {.size = sizeof info};
    tircse_buffer_describe(host.f, variable, &info);
    info.shape = copy_all(c, info.shape, info.rank, (tircse_expr[MOST_OPERANDS]){0});
    info.strides = copy_all(c, info.strides, info.rank, (tircse_expr[MOST_OPERANDS]){0});
    info.offset = copy(c, info.offset);
    info.data = copy(c, info.data);
    return tircse_buffer(c->to, name, &info);
}

static tircse_expr copy_node(copier *c, tircse_expr expr) {
    tircse_function *f = host.f;
    tircse_type type = tircse_expr_type(f, expr);
    tircse_expr operands[MOST_OPERANDS] = {0};
    size_t count = tircse_expr_operand_count(f, expr);
    for (size_t i = 0; i < count; i++) operands[i] = copy(c, tircse_expr_operand(f, expr, i));
    switch (tircse_expr_op(f, expr)) {
    case TIRCSE_OP_VARIABLE: return copy_variable(c, expr);
    case TIRCSE_OP_INT: return tircse_int(c->to, type, tircse_expr_int(f, expr));
    case TIRCSE_OP_FLOAT: return tircse_float(c->to, type, tircse_expr_float(f, expr));
    case TIRCSE_OP_STRING: return tircse_string(c->to, tircse_expr_text(f, expr));
    case TIRCSE_OP_CALL:
        return tircse_call(c->to, tircse_expr_text(f, expr), type, operands, count);
    case TIRCSE_OP_OPAQUE:
        return tircse_opaque(c->to, tircse_expr_text(f, expr), type, operands, count);
    default: return tircse_operation(c->to, tircse_expr_op(f, expr), type, operands, count);
    }
}

static tircse_expr copy(copier *c, tircse_expr expr) {
    if (expr && !c->copies[expr]) c->copies[expr] = copy_node(c, expr);
    return c->copies[expr];
}

static bool copy_stmt(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    copier *c = (copier *)visitor;
    tircse_stmt_info info = {.size = sizeof info};
    tircse_stmt_describe(f, stmt, &info);
    info.operands = copy_all(c, info.operands, info.operand_count, (tircse_expr[MOST_OPERANDS]){0});
    info.variable = copy(c, info.variable);
    info.detail = copy(c, info.detail);
    return tircse_add_stmt(c->to, &info) != NULL;
}

static void copy_else(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    cr_assert_not_null(tircse_stmt_else(f, stmt));
    tircse_begin_else(((copier *)visitor)->to);
}

static void copy_end(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    if (tircse_stmt_body(f, stmt)) tircse_end(((copier *)visitor)->to);
}

Test(build, what_can_be_read_can_be_built) {
    host_parse("@T.prim_func\n"
               "def f(A: T.Buffer((8, 8), \"float32\"), n: T.int32):\n"
               "    assert n > 0, \"empty\"\n"
               "    T.assume(n < 8)\n"
               "    S = T.alloc_buffer((8,), \"float32\", scope=\"local\")\n"
               "    V = T.decl_buffer((32,), \"float32\", data=A.data, elem_offset=4)\n"
               "    for i in T.unroll(n):\n"
               "        j: T.let[T.int32] = i * 2\n"
               "        if not j < 3:\n"
               "            S[i] = T.exp(V[j]) * T.float32(0.5)\n"
               "        else:\n"
               "            S[i] = T.Cast(\"float32\", T.if_then_else(n > 1, j, 0))\n"
               "    while S[0] < S[1]:\n"
               "        T.call_extern(\"int32\", \"step\", T.address_of(S[0]))\n"
               "        break\n"
               "    for t in T.thread_binding(8, thread=\"threadIdx.x\"):\n"
               "        with T.sblock(\"copy\"):\n"
               "            v = T.axis.spatial(8, t)\n"
               "            T.where(t < n)\n"
               "            T.reads(S[0:8])\n"
               "            T.writes(A[v, 0])\n"
               "            A[v, 0] = S[v]\n");
    copier c = {.visitor = {sizeof(tircse_visitor), copy_stmt, copy_else, copy_end},
                .to = tircse_function_new(host.context, "f")};
    for (size_t i = 0; tircse_parameter(host.f, i); i++)
        tircse_add_parameter(c.to, copy(&c, tircse_parameter(host.f, i)));
    cr_assert(tircse_function_walk(host.f, &c.visitor), "%s", tircse_error(host.context)->message);

    char *body = strdup(strstr(tircse_function_print(host.f, TIRCSE_DIALECT_AUTO, NULL), "assert"));
    host.f = c.to;
    cr_assert_eq(host_count(body), 1, "%s\nis not in\n%s", body,
                 tircse_function_print(c.to, TIRCSE_DIALECT_AUTO, NULL));
    free(body);
}

static bool try_to_edit(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    (void)visitor;
    (void)stmt;
    return tircse_function_optimize(f, NULL);
}

Test(build, a_hook_cannot_change_what_is_being_walked) {
    host_store(host_buffer("A"), 0, host_int(1));
    tircse_visitor visitor = {sizeof visitor, .enter_stmt = try_to_edit};
    cr_assert_not(tircse_function_walk(host.f, &visitor));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "a hook cannot");
}
