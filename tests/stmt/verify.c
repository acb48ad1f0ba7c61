#include "stmt/verify.h"

#include <criterion/criterion.h>

#include "support/blank.h"

TestSuite(verify, .init = blank_set_up, .fini = blank_tear_down);

static tc_stmt *add(tc_stmt_kind kind, tc_expr variable, const tc_expr *operands) {
    return blank_add(&blank.function->body, kind, variable, operands);
}

static tc_stmt *add_loop(tc_expr variable) {
    return add(TC_STMT_FOR, variable, OPERANDS(blank_int(0), blank_int(8), blank_int(1)));
}

static void expect_refusal(const char *message) {
    cr_assert_not(tc_verify(blank.function));
    blank_expect_error(message);
}

Test(verify, blames_a_use_after_the_loop_even_of_an_expression_that_passed_inside) {
    tc_expr i = blank_variable("i", TC_INT32);
    tc_expr next = tc_binary(blank.ir, TC_OP_ADD, i, blank_int(1));
    blank_add(add_loop(i)->suites, TC_STMT_EVALUATE, TC_NONE, OPERANDS(next));
    cr_assert(tc_verify(blank.function));
    add(TC_STMT_EVALUATE, TC_NONE, OPERANDS(next))->place.line = 12;
    cr_assert_not(tc_verify(blank.function));
    cr_assert_eq(blank.ctx.error.place.line, 12);
    blank_expect_error("'i' is used outside its scope");
}

Test(verify, refuses_a_let_that_uses_itself) {
    tc_expr x = blank_variable("x", TC_INT32);
    add(TC_STMT_LET, x, OPERANDS(x));
    expect_refusal("'x' is used outside its scope");
}

Test(verify, refuses_a_let_from_the_other_arm) {
    tc_expr x = blank_variable("x", TC_INT32);
    tc_stmt *branch = add(TC_STMT_IF, TC_NONE, OPERANDS(blank_parameter("c", TC_BOOL)));
    blank_add(&branch->suites[TC_THEN], TC_STMT_LET, x, OPERANDS(blank_int(1)));
    blank_add(&branch->suites[TC_ELSE], TC_STMT_EVALUATE, TC_NONE, OPERANDS(x));
    expect_refusal("'x' is used outside its scope");
}

Test(verify, lets_a_let_expression_recur_but_not_leak) {
    tc_expr x = blank_variable("x", TC_INT32);
    tc_expr let = tc_ternary(blank.ir, TC_OP_LET, x, blank_int(1), x);
    add(TC_STMT_EVALUATE, TC_NONE, OPERANDS(tc_binary(blank.ir, TC_OP_ADD, let, let)));
    cr_assert(tc_verify(blank.function));
    add(TC_STMT_EVALUATE, TC_NONE, OPERANDS(x));
    expect_refusal("'x' is used outside its scope");
}

Test(verify, refuses_two_loops_over_one_variable) {
    add_loop(add_loop(blank_variable("i", TC_INT32))->variable);
    expect_refusal("'i' is bound twice");
}

Test(verify, refuses_an_unbound_size_in_a_parameter) {
    tc_expr buffer = blank_buffer("A", TC_INT32);
    tc_buffer_of(blank.ir, buffer)->shape[0] = blank_variable("n", TC_INT32);
    TC_APPEND(&blank.ctx, &blank.function->parameters, buffer);
    expect_refusal("'n' is used outside its scope");
}

static void expect_refusal_of(tc_stmt *stmt, const char *message) {
    expect_refusal(message);
    tc_unlink(stmt);
}

Test(verify, refuses_ill_formed_statements) {
    tc_expr one = blank_int(1);
    tc_expr buffer = blank_buffer("A", TC_FLOAT32);
    tc_expr element = tc_binary(blank.ir, TC_OP_ELEMENT, buffer, one);
    expect_refusal_of(add(TC_STMT_LET, blank_variable("x", TC_INT64), OPERANDS(one)),
                      "this let needs int64, not int32");
    expect_refusal_of(add(TC_STMT_LET, TC_NONE, OPERANDS(one)), "this let needs a variable");
    expect_refusal_of(add(TC_STMT_STORE, TC_NONE, OPERANDS(one, element)),
                      "this store needs float32, not int32");
    expect_refusal_of(add(TC_STMT_STORE, TC_NONE, OPERANDS(one, one)),
                      "this store needs an element to write");
    expect_refusal_of(add(TC_STMT_IF, TC_NONE, NULL), "this if needs other operands");
    expect_refusal_of(add_loop(blank_variable("f", TC_FLOAT32)),
                      "this for needs an integer variable");
    expect_refusal_of(add(TC_STMT_VIEW, buffer, NULL), "this view needs a buffer with a pointer");
}

Test(verify, refuses_statements_out_of_place) {
    expect_refusal_of(add(TC_STMT_BREAK, TC_NONE, NULL), "this break needs a loop around it");
    blank_add(add_loop(blank_variable("i", TC_INT32))->suites, TC_STMT_INIT, TC_NONE, NULL);
    expect_refusal("this init needs a block around it");
}

Test(verify, refuses_a_node_that_bypassed_the_type_rules) {
    tc_expr bad =
        tc_make(blank.ir, TC_OP_ADD, TC_INT64, 0, OPERANDS(blank_int(1), blank_int(2)), 2);
    add(TC_STMT_EVALUATE, TC_NONE, OPERANDS(bad));
    expect_refusal("Add needs equal types, not int64 and int32");
}

Test(verify, refuses_broken_links) {
    add_loop(blank_variable("i", TC_INT32));
    add_loop(blank_variable("j", TC_INT32))->previous = NULL;
    expect_refusal("a suite's links are broken");
}

/* As a tree this has 2^200000 nodes. */
Test(verify, checks_a_deep_shared_expression_once) {
    tc_expr doubled = blank_parameter("x", TC_INT32);
    for (int i = 0; i < BLANK_DEEP; i++) doubled = tc_binary(blank.ir, TC_OP_ADD, doubled, doubled);
    add(TC_STMT_EVALUATE, TC_NONE, OPERANDS(doubled));
    cr_assert(tc_verify(blank.function));
}
