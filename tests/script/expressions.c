/* Expressions mean what they mean to TVM 0.27, and are printed so that TVM reads them back. */
#include <stdio.h>

#include "script/check.h"

Test(expressions, brackets_follow_python) {
    check_expressions(EXAMPLES(
        {"a * (b // 3)", NULL}, {"a - (b - 1)", NULL}, {"a + (b << 2)", NULL},
        {"(a + b) * 2", NULL}, {"(a < b) == (b < 3)", NULL}, {"not (p and a < b)", NULL},
        {"(not p) == p", NULL}, {"~(a | b) & 3 ^ a", NULL}, {"p or p and p", NULL},
        {"-3 * (b % a)", NULL}, {"((a)) + (b * 2)", "a + b * 2"},
        {"0 <= a < b", "0 <= a and a < b"},
        {"a if p else b if a < 0 else 1", "T.if_then_else(p, a, T.if_then_else(a < 0, b, 1))"}));
}

Test(expressions, mixed_operands_are_converted) {
    check_expressions(EXAMPLES(
        {"a + l", "T.Cast(\"int64\", a) + l"}, {"l + 1", "l + T.int64(1)"},
        {"u + 1", "T.Cast(\"int32\", u) + 1"}, {"w + a", "w + T.Cast(\"uint32\", a)"},
        {"h + 1", "h + T.float16(1.0)"}, {"h + 1.5", "T.Cast(\"float32\", h) + T.float32(1.5)"},
        {"a * x", "T.Cast(\"float32\", a) * x"}, {"u << 2", "u << T.uint8(2)"},
        {"u == 3", "u == T.uint8(3)"}, {"u < 300", "T.Cast(\"int32\", u) < 300"},
        {"h == 0.1", "h == T.float16(0.1)"}, {"h < 0.1", "T.Cast(\"float32\", h) < T.float32(0.1)"},
        {"T.pow(x, 2)", "T.pow(x, T.float32(2.0))"},
        {"T.Ramp(a, 1, 4) + 1", "T.Ramp(a, 1, 4) + T.Broadcast(1, 4)"}));
}

Test(expressions, python_combines_bare_literals) {
    check_expressions(
        EXAMPLES({"-7 // 2", "-4"}, {"-7 % 2", "1"}, {"1 / 4", "T.float32(0.25)"},
                 {"-2 ** 4", "-16"}, {"1 << 31", "T.int64(2147483648)"},
                 {"T.uint64(2 ** 64 - 1)", "T.IntImm(\"uint64\", 18446744073709551615)"},
                 {"a if 1 < 2 else b", "a"}, {"len(M.shape) + max(1, 2)", "4"}));
}

Test(expressions, literals) {
    check_expressions(EXAMPLES(
        {"0xFF + 0o17 + 0b11 + 1_000", "1273"}, {"-2147483648", NULL},
        {"T.int64(-9223372036854775808)", NULL}, {"T.float64(0.30000000000000004)", NULL},
        {"T.float32(-0.0)", NULL}, {"T.float32(\"nan\")", NULL},
        {"float(\"-inf\")", "T.float32(\"-inf\")"}, {".5e1", "T.float32(5.0)"},
        {"1e39", "T.float64(1e+39)"}, {"T.min_value(\"float16\")", "T.float16(-65504.0)"},
        {"T.max_value(\"uint8\")", "T.uint8(255)"},
        {"T.float32(340282346638528859811704183484516925440)", "T.float32(3.4028234663852886e+38)"},
        {"T.IntImm(\"int4\", 3)", NULL},
        {"T.call_extern(\"int32\", 'a\"\\x41' r\"\\n\")",
         "T.call_extern(\"int32\", \"a\\\"A\\\\n\")"}));
}

Test(expressions, operators_fold_as_in_tvm) {
    check_expressions(EXAMPLES({"x * 0.0", "T.float32(0.0)"}, {"x + 0.0", "x"}, {"a * 1 + 0", "a"},
                               {"a % 1", "0"}, {"T.int32(2147483647) + T.int32(1)", "-2147483648"},
                               {"T.float32(0.1) * T.float32(3)", "T.float32(0.30000001192092896)"},
                               {"T.floor(T.float32(4.99999999))", "T.float32(4.0)"},
                               {"T.cast(3, \"int64\")", "T.int64(3)"},
                               {"-x", "x * T.float32(-1.0)"}));
}

Test(expressions, what_tvm_would_fold_or_reject_is_a_constructor) {
    check_expressions(
        EXAMPLES({"T.Mul(x, T.float32(0.0))", NULL}, {"T.Add(2, 3)", NULL},
                 {"T.Max(T.float32(\"nan\"), T.float32(1.0))", NULL}, {"T.LT(1, 2)", NULL},
                 {"T.And(p, T.bool(True))", NULL}, {"a // 0", "T.FloorDiv(a, 0)"},
                 {"a << 40", "T.LShift(a, 40)"}, {"T.shift_left(1, 2)", NULL},
                 {"T.bitwise_not(1)", NULL}, {"T.EQ(q, q)", NULL},
                 {"T.call_intrin(\"float32\", \"tirx.floor\", T.float32(4.99999999))", NULL},
                 {"T.float16(1e9)", "T.Cast(\"float16\", T.float32(1000000000.0))"}));
}

Test(expressions, functions_are_written_out) {
    check_expressions(
        EXAMPLES({"T.truncdiv(a, b)", "T.Div(a, b)"}, {"T.ceildiv(a, 4)", "(a + 4 - 1) // 4"},
                 {"T.abs(a)", "T.Select(a >= 0, a, 0 - a)"}, {"T.abs(x)", "T.fabs(x)"},
                 {"T.isinf(x)", "T.fabs(x) == T.float32(\"inf\")"},
                 {"T.shift_right(a, b)", "a >> b"}, {"T.exp(x, dtype=\"float32\")", "T.exp(x)"},
                 {"T.call_extern(\"f\", a, dtype=\"int32\")", "T.call_extern(\"int32\", \"f\", a)"},
                 {"T.reinterpret(a, dtype=\"float32\")", "T.reinterpret(\"float32\", a)"},
                 {"a.astype(F.dtype)", "T.Cast(\"float32\", a)"},
                 {"tvm.tirx.const(1, \"int8\")", "T.int8(1)"}));
}

Test(expressions, slices_are_ramps) {
    check_expressions(EXAMPLES({"A[a:a + 4]", "A[T.Ramp(a, 1, 4)]"},
                               {"A[a * 4 + 4:(a + 2) * 4]", "A[T.Ramp(a * 4 + 4, 1, 4)]"},
                               {"A[0:7:2]", "A[T.Ramp(0, 2, 4)]"},
                               {"M[a, :]", "M[a, T.Ramp(0, 1, 8)]"}, {"A[a:a + 1]", "A[a]"},
                               {"A[0:4 * T.vscale()]", "A[T.Ramp(0, 1, T.vscale() * 4)]"},
                               {"A.vload([a], \"int32x4\")", "A[T.Ramp(a, 1, 4)]"},
                               {"T.Shuffle([A[T.Ramp(0, 1, 4)]], [1, 0])", NULL}));
}

Test(expressions, unknown_syntax_is_carried) {
    check_expressions(EXAMPLES(
        {"T.ptx.foo(a + 1, 1.5, True, None, (a,), [b], key=\"v\")", NULL}, {"T.foo(a) + 1", NULL},
        {"(T.foo() + 1) * (a + b)", NULL}, {"T.min(T.foo(), 1)", NULL},
        {"A.access_ptr(\"r\", offset=a + 1)", NULL}, {"metadata[\"key\"][0]", NULL},
        {"T.foo(A[0:4], M[a, 0:1])", NULL}, {"T.foo(T.S[(8, 4):(1 @ T.lane, 1)])", NULL},
        {"T.foo({ 'k' :a,\"f\":lambda a:-a})", "T.foo({\"k\": a, \"f\": lambda a: -a})"}));
}

Test(expressions, intrinsics_have_types_and_effects) {
    static const struct {
        const char *call;
        tc_type type;
        bool pinned;
    } calls[] = {
        {"T.q_multiply_shift(a, b, 31, 1)", TC_INT32, false},
        {"T.isnan(x)", TC_BOOL, false},
        {"T.vectorlow(\"float32\", F[0:2])", TC_FLOAT32, true},
        {"T.tvm_warp_shuffle(w, h, 0, 32, 32)", TC_FLOAT16, true},
        {"T.tvm_struct_get(q, 0, 12, \"int64\")", TC_INT64, true},
        {"T.call_packed(\"f\", a)", TC_INT32, true},
        {"T.never_heard_of(a)", TC_UNKNOWN, true},
    };
    for (size_t i = 0; i < TC_COUNT_OF(calls); i++) {
        char body[128];
        (void)snprintf(body, sizeof body, "T.evaluate(%s)", calls[i].call);
        test_script *s = test_read_function(PARAMETERS, body);
        tc_expr call = s->function->body.first->operands[0];
        cr_expect_eq(tc_type_of(&s->function->ir, call), calls[i].type, "%s", body);
        cr_expect_eq(tc_has(&s->function->ir, call, TC_PINNED), calls[i].pinned, "%s", body);
        test_script_free(s);
    }
}
