/* Facts and computation tables, as a host uses them. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

static tircse_expr x, y;
static tircse_stmt *loop, *branch, *store;

static void set_up(void) {
    host_set_up();
    host_parse("@T.prim_func\n"
               "def f(A: T.Buffer((64,), \"int32\"), x: T.int32, y: T.int32):\n"
               "    for i in range(8):\n"
               "        j: T.let[T.int32] = i * 2\n"
               "        if i < 4:\n"
               "            A[j] = (x ^ y) * (x ^ y) + (x | i)\n"
               "        else:\n"
               "            A[j] = x ^ y\n");
    x = tircse_parameter(host.f, 1);
    y = tircse_parameter(host.f, 2);
    loop = tircse_function_body(host.f);
    branch = tircse_stmt_next(host.f, tircse_stmt_body(host.f, loop));
    store = tircse_stmt_body(host.f, branch);
}

TestSuite(parts, .init = set_up, .fini = host_tear_down);

static tircse_stmt_info describe(const tircse_stmt *stmt) {
    tircse_stmt_info info = {.size = sizeof info};
    tircse_stmt_describe(host.f, stmt, &info);
    return info;
}

static tircse_facts *facts_before(const tircse_stmt *stmt) {
    return tircse_facts_new(host.f,
                            &(tircse_facts_options){sizeof(tircse_facts_options), .before = stmt});
}

static void expect_bounds(tircse_facts *facts, tircse_expr term, int64_t least, int64_t greatest) {
    int64_t found[2] = {0};
    cr_assert(tircse_facts_bounds(facts, term, &found[0], &found[1]));
    cr_assert(found[0] == least && found[1] == greatest, "%lld to %lld", (long long)found[0],
              (long long)found[1]);
}

static void expect_table(const tircse_table *table, const char *expected) {
    char text[256] = "";
    for (size_t i = 0; table && i < table->count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s: %u; ",
                 tircse_expr_print(host.f, table->items[i].expr, NULL), table->items[i].count);
    cr_assert_str_eq(table ? text : tircse_error(host.context)->message, expected);
}

Test(parts, names_in_use) {
    cr_assert(tircse_name_is_used(host.f, "j") && tircse_name_is_used(host.f, "A"));
    cr_assert_not(tircse_name_is_used(host.f, "f") || tircse_name_is_used(host.f, "k"));
}

Test(parts, bounds_follow_loops_guards_and_assumptions) {
    tircse_expr i = describe(loop).variable;
    expect_bounds(facts_before(branch), i, 0, 7);
    expect_bounds(facts_before(store), describe(tircse_stmt_body(host.f, loop)).variable, 0, 6);
    expect_bounds(facts_before(tircse_stmt_else(host.f, branch)), i, 4, 7);
    tircse_facts *start = tircse_facts_new(host.f, NULL);
    expect_bounds(start, x, INT32_MIN, INT32_MAX);
    tircse_facts_assume(start, host_op(TIRCSE_OP_GT, x, host_int(5)));
    expect_bounds(start, x, 6, INT32_MAX);
}

Test(parts, a_uint64_may_have_no_bounds) {
    tircse_expr wide = tircse_cast(host.f, tircse_type_parse(host.context, "uint64"), x);
    cr_assert_not(tircse_facts_bounds(facts_before(NULL), wide, &(int64_t){0}, &(int64_t){0}));
    cr_assert_null(tircse_error(host.context));
}

Test(parts, a_normal_form_holds_where_its_facts_do) {
    tircse_expr i = describe(loop).variable;
    tircse_expr wrapped = host_op(TIRCSE_OP_FLOOR_MOD, i, host_int(4));
    cr_assert_eq(tircse_facts_normalize(facts_before(store), wrapped), i);
    cr_assert_neq(tircse_facts_normalize(facts_before(branch), wrapped), i);
}

Test(parts, terms_are_equivalent_or_merely_equal) {
    tircse_expr a = host_op(TIRCSE_OP_ADD, host_op(TIRCSE_OP_MUL, x, host_int(4)), y);
    tircse_expr b = host_op(TIRCSE_OP_ADD, y, host_op(TIRCSE_OP_MUL, host_int(4), x));
    tircse_expr effect = tircse_call(host.f, "next", TIRCSE_INT32, NULL, 0);
    tircse_facts *facts = facts_before(NULL);
    cr_assert(tircse_facts_equivalent(facts, a, b));
    cr_assert_not(tircse_facts_equivalent(facts, a, x) ||
                  tircse_facts_equivalent(facts, effect, effect));
    tircse_facts *strict = tircse_facts_new(
        host.f, &(tircse_facts_options){sizeof(tircse_facts_options), .equal_only = true});
    cr_assert(tircse_facts_equivalent(strict, a, a) && !tircse_facts_equivalent(strict, a, b));

    tircse_query *query = tircse_query_new(host.f, NULL);
    tircse_table table = {(tircse_computation[]){{b, 1}, {x, 5}, {a, 2}}, 3};
    expect_table(tircse_table_merge_equivalent(query, &table, facts), "y + 4 * x: 3; x: 5; ");
    cr_assert_eq(tircse_table_merge_equivalent(query, &table, strict)->count, 3);
}

Test(parts, tables_pass_up_what_the_rule_says) {
    tircse_query *query = tircse_query_new(host.f, NULL);
    expect_table(tircse_table_of_stmt(query, branch), "x ^ y: 3; ");
    expect_table(tircse_table_of_stmt(query, loop), "");
    expect_table(tircse_table_of_stmt_children(query, loop), "i * 2: 1; x ^ y: 3; ");
    expect_table(tircse_table_of_sequence(query, NULL), "");
    query = tircse_query_new(
        host.f, &(tircse_query_options){sizeof(tircse_query_options), .all_sure = true});
    expect_table(tircse_table_of_sequence(query, loop), "x ^ y: 3; ");
}

static bool is_bitwise(void *user, tircse_function *f, tircse_expr expr) {
    (void)user;
    return tircse_expr_op(f, expr) == TIRCSE_OP_BIT_XOR ||
           tircse_expr_op(f, expr) == TIRCSE_OP_BIT_OR;
}

static bool is_no_product(void *user, tircse_function *f, tircse_expr expr) {
    (void)user;
    return tircse_expr_op(f, expr) != TIRCSE_OP_MUL;
}

Test(parts, tables_obey_the_hosts_predicates) {
    tircse_expr value = describe(store).operands[0];
    tircse_query_options options = {sizeof options, .eligible = is_bitwise};
    expect_table(tircse_table_of_expr(tircse_query_new(host.f, &options), value),
                 "x ^ y: 2; x | i: 1; ");
    options.may_contain = is_no_product;
    expect_table(tircse_table_of_expr(tircse_query_new(host.f, &options), value), "x | i: 1; ");

    tircse_query *query = tircse_query_new(host.f, NULL);
    expect_table(tircse_table_of_direct_subexpressions(query, value),
                 "(x ^ y) * (x ^ y): 1; x | i: 1; ");
    expect_table(tircse_table_of_expr_children(query, value),
                 "(x ^ y) * (x ^ y): 1; x ^ y: 2; x | i: 1; ");
}

Test(parts, they_go_out_of_date_with_their_function) {
    tircse_query *query = tircse_query_new(host.f, NULL);
    tircse_facts *facts = facts_before(store);
    tircse_function_optimize(host.f, NULL);
    cr_assert_null(tircse_table_of_expr(query, x));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "has changed");
    cr_assert_not(tircse_facts_normalize(facts, x));
    host_expect_error(TIRCSE_ERROR_ARGUMENT, "has changed");
}

Test(parts, any_allocation_may_fail) {
    for (size_t nth = 1;; nth++) {
        host_tear_down();
        set_up();
        host.heap.failing = host.heap.requests + nth;
        tircse_query *query = tircse_query_new(host.f, NULL);
        bool done = tircse_table_merge_equivalent(
            query, tircse_table_of_stmt_children(query, branch), facts_before(store));
        cr_assert_eq(done, host.heap.requests < host.heap.failing, "at request %zu", nth);
        host.heap.failing = 0;
        if (done) break;
    }
}
