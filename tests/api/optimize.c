/* What options, intrinsics and ids do to the result. */
#include <criterion/criterion.h>
#include <string.h>

#include "host.h"

TestSuite(optimize, .init = host_set_up, .fini = host_tear_down);

static void optimize(tircse_options options) {
    options.size = sizeof options;
    options.verify_each = true;
    cr_assert(tircse_function_optimize(host.f, &options), "%s",
              tircse_error(host.context)->message);
}

static uint64_t changes(const char *name) {
    size_t pass = 0;
    while (strcmp(tircse_pass_name(pass), name) != 0) pass++;
    return tircse_pass_changes(host.f, pass);
}

static void parse_repeats(void) {
    host_parse("@T.prim_func\n"
               "def f(A: T.Buffer((64,), \"int32\"), x: T.int32, y: T.int32):\n"
               "    A[0] = x // y\n"
               "    A[1] = x // y\n"
               "    A[2] = x ^ y\n"
               "    A[3] = x ^ y\n"
               "    for i in range(4, 64):\n"
               "        A[i] = T.max(x, y)\n");
}

Test(optimize, levels_and_switches_choose_the_passes) {
    parse_repeats();
    optimize((tircse_options){.level = TIRCSE_LEVEL_NONE});
    cr_assert_eq(host_count("x ^ y"), 2);
    optimize((tircse_options){.level = TIRCSE_LEVEL_CSE});
    cr_assert_eq(host_count("x ^ y"), 1);
    cr_assert_gt(changes("cse"), 0);
    optimize((tircse_options){.disabled_passes = "narrow, hoist"});
    cr_assert_eq(host_count("A[i] = T.max(x, y)"), 1);
    optimize((tircse_options){0});
    cr_assert_eq(host_count("A[i] = cse_v"), 1);
    cr_assert_eq(changes("hoist"), 1);
}

static bool has_op(void *op, tircse_function *f, tircse_expr expr) {
    return tircse_expr_op(f, expr) == *(tircse_op *)op;
}

Test(optimize, the_host_says_what_is_worth_naming) {
    parse_repeats();
    optimize((tircse_options){.worth_naming = has_op, .user = &(tircse_op){TIRCSE_OP_FLOOR_DIV}});
    cr_assert_eq(host_count("x // y"), 1);
    cr_assert_eq(host_count("x ^ y"), 2);
}

static bool misuse(void *user, tircse_function *f, tircse_expr expr) {
    (void)user;
    return tircse_expr_operand(f, expr, 99) != 0;
}

Test(optimize, a_function_that_a_pass_left_half_done_is_not_printed) {
    parse_repeats();
    cr_assert_not(tircse_function_optimize(
        host.f, &(tircse_options){sizeof(tircse_options), .worth_naming = misuse}));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "no such operand");
    cr_assert_null(tircse_function_print(host.f, TIRCSE_DIALECT_AUTO, NULL));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "unfit");
}

static void declare_intrinsics(void) {
    tircse_declare_intrinsic(host.context, "hash", TIRCSE_RESULT_FIRST, TIRCSE_EFFECT_PURE);
    tircse_declare_intrinsic(host.context, "clock", TIRCSE_RESULT_NAMED, TIRCSE_EFFECT_READS);
}

Test(optimize, declared_effects_decide_what_is_shared_in_a_built_function) {
    declare_intrinsics();
    tircse_expr buffer = host_buffer("A");
    tircse_expr x = host_scalar("x");
    const char *names[] = {"hash", "hash", "clock", "clock", "undeclared", "undeclared"};
    for (int i = 0; i < 6; i++)
        host_store(buffer, i, tircse_call(host.f, names[i], TIRCSE_INT32, &x, 1));
    optimize((tircse_options){0});
    cr_assert_eq(host_count("T.hash("), 1);
    cr_assert_eq(host_count("T.clock("), 2);
    cr_assert_eq(host_count("T.undeclared("), 2);
}

Test(optimize, declared_effects_apply_to_parsed_text) {
    declare_intrinsics();
    host_parse("@T.prim_func\n"
               "def f(A: T.Buffer((4,), \"int32\"), x: T.int32):\n"
               "    A[0] = T.hash(x) + T.clock(\"int32\")\n"
               "    A[1] = T.hash(x) + T.clock(\"int32\")\n");
    optimize((tircse_options){0});
    cr_assert_eq(host_count("T.hash(x)"), 1);
    cr_assert_eq(host_count("T.clock(\"int32\")"), 2);
}

Test(optimize, an_intrinsic_is_declared_once) {
    tircse_declare_intrinsic(host.context, "exp", TIRCSE_RESULT_FIRST, TIRCSE_EFFECT_PURE);
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "'exp' is an intrinsic already");
    declare_intrinsics();
    declare_intrinsics();
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "'hash' is an intrinsic already");
}

Test(optimize, host_ids_find_what_is_left) {
    enum { BUFFER = 10, COUNTER, LOOP, STORE, UNUSED };
    tircse_expr buffer = host_buffer("A");
    tircse_expr x = host_scalar("x");
    tircse_expr i = tircse_variable(host.f, "i", TIRCSE_INT32);
    tircse_expr square = host_op(TIRCSE_OP_MUL, x, x);
    tircse_variable_set_host_id(host.f, buffer, BUFFER);
    tircse_variable_set_host_id(host.f, i, COUNTER);
    tircse_stmt_set_host_id(
        host.f, tircse_begin_for(host.f, TIRCSE_LOOP_SERIAL, i, host_int(0), host_int(64)), LOOP);
    tircse_stmt_set_host_id(host.f, tircse_add_store(host.f, buffer, &i, 1, square), STORE);
    tircse_end(host.f);
    tircse_stmt_set_host_id(host.f,
                            tircse_add_let(host.f, tircse_variable(host.f, "unused", TIRCSE_INT32),
                                           host_op(TIRCSE_OP_MAX, x, square)),
                            UNUSED);
    optimize((tircse_options){0});

    tircse_stmt *loop = tircse_find_stmt(host.f, LOOP);
    cr_assert(loop && tircse_stmt_parent(host.f, tircse_find_stmt(host.f, STORE)) == loop);
    cr_assert_null(tircse_find_stmt(host.f, UNUSED));
    cr_assert_eq(tircse_find_variable(host.f, BUFFER), buffer);
    cr_assert_eq(tircse_variable_host_id(host.f, i), COUNTER);
    tircse_stmt *hoisted = tircse_function_body(host.f);
    cr_assert_eq(tircse_stmt_host_id(host.f, hoisted), 0);
    cr_assert_eq(tircse_stmt_next(host.f, hoisted), loop);
}

Test(optimize, new_lets_have_unused_names) {
    tircse_expr buffer = host_buffer("A");
    tircse_expr x = host_scalar("cse_v1");
    for (int i = 0; i < 2; i++) host_store(buffer, i, host_op(TIRCSE_OP_MUL, x, x));
    optimize((tircse_options){0});
    tircse_stmt_info let = {.size = sizeof let};
    tircse_stmt_describe(host.f, tircse_function_body(host.f), &let);
    cr_assert_eq(host_count("A[1] = cse_v2"), 1);
    cr_assert_str_eq(tircse_expr_text(host.f, let.variable), "cse_v2");
    cr_assert(tircse_name_is_used(host.f, "cse_v2"));
}
