"""The pass on its own: what it changes in TVM's IR, and what it keeps."""

import re
import resource

import numpy as np
import pytest
import tvm

import tircse
import tircse.tvm
from support import HAZARDS, assert_same, call, function, optimized

tirx = tvm.tirx

BODIES = {
    "arithmetic": """
        for i in range(8):
            O[i] = T.min((a ^ b) // 3, i) + T.max((a ^ b) % 5, i) * T.truncmod(a ^ b, 7)
    """,
    "bit operations": "O[0] = (~(a + b) | (a + b) << 2) & T.Select(a + b > 0, (a + b) >> 1, 3)",
    "choices": """
        O[0] = T.if_then_else(a * b > 0 and not b == 2 or A[1] != a * b, A[a * b] + A[a * b], 1)
    """,
    "floats": """
        for i in range(8):
            O[i] = T.reinterpret("int32", T.exp(T.Cast("float32", a)) / T.Cast("float32", i))
    """,
    "vectors": """
        for i in range(8):
            O[T.Ramp(a * b + i * 4, 1, 4)] = A[T.Ramp(a * b, 2, 4)] + T.Broadcast(a * b, 4)
            O[T.Ramp(i, 1, 2)] = T.Shuffle([T.Ramp(a * b, i, 4)], [3, 0])
    """,
    "loops": """
        for i in T.serial(a * b, 9, step=2, annotations={"note": 1}):
            for j in T.parallel(a * b + 4):
                O[i + j] = a * b
        while 0 < O[a * b] and O[a * b] < 99:
            O[a * b] = O[a * b] + 1
            if O[1] == a * b:
                break
            if O[2] == a * b:
                continue
            A[3] = a
    """,
    "views and allocations": """
        L = T.alloc_buffer((4,), "int32", scope="local")
        V = T.decl_buffer((8,), "int32", data=O.data, elem_offset=a)
        for i in range(4):
            L[i] = A[i] * (a ^ b)
        V[b] = L[b] + O[a + b]
        O[0] = V[b]
    """,
    "pointers": """
        for i in range(4):
            T.call_extern("int32", "use", T.address_of(A[(a ^ b) + i]), a ^ b)
            T.call_extern("int32", "use", O.access_ptr("w", offset=(a ^ b) + i))
    """,
    "assertions": """
        T.assume(a > 0)
        assert (a ^ b) > 1, "small"
        O[0] = (a ^ b) // a
        return a ^ b
    """,
    "decided branches": """
        for i in range(4):
            if i < 9:
                O[i] = 1
            else:
                O[i] = 2
            if i > 9:
                O[0] = 3
    """,
}


@pytest.mark.portable
@pytest.mark.parametrize("name", BODIES)
def test_it_keeps_the_meaning_and_leaves_the_work_that_the_command_leaves(name):
    before = function(BODIES[name])
    after = optimized(before, goal="work")
    assert not after.same_as(before)
    assert tircse.check(before.script(), after.script()).verdict == "same"
    texts = (after.script(), tircse.optimize(before.script()))
    ours, theirs = (tircse.run(text, {"a": 3, "b": 1}, stub_calls=True) for text in texts)
    assert ours["counts"] == theirs["counts"]
    if name != "pointers":  # TVM's parser gives a pointer another type than its builder does.
        assert_same(after, tvm.script.from_source(after.script()))


# TVM prints the names in the one left out as they are, which makes text that nothing can read.
PRINTABLE_HAZARDS = sorted(set(HAZARDS.glob("*.py")) - {HAZARDS / "text_reserved_names.py"})


@pytest.mark.parametrize("path", PRINTABLE_HAZARDS, ids=lambda path: path.stem)
def test_it_keeps_the_meaning_of_a_hazard(path):
    before = tvm.script.from_source(path.read_text())
    after = tircse.tvm.Optimize()(tvm.IRModule({"main": before}))["main"]
    comparison = tircse.check(before.script(), after.script())
    assert comparison, comparison


@pytest.mark.portable
def test_a_function_with_nothing_to_gain_is_the_same_object():
    before = function("for i in range(64):\n    O[i] = A[i]\nO[a] = b")
    assert optimized(before).same_as(before)


@pytest.mark.portable
def test_spans_and_attributes_are_kept():
    def span(line):
        return tvm.ir.Span(tvm.ir.SourceName("kernel.py"), line, line, 1, 2)

    plain = function("for i in T.serial(8, annotations={'note': 7}):\n    O[i] = A[i] + (a ^ b)")
    loop, store = plain.body, plain.body.body
    value = tirx.Add(store.value.a, store.value.b, span=span(3))
    store = tirx.BufferStore(store.buffer, value, store.indices, span=span(2))
    fields = (loop.loop_var, loop.min, loop.extent, loop.kind, store, None, loop.annotations)
    before = plain.with_body(tirx.For(*fields, span=span(1)), span(9)).with_attr("own", "text")
    after = optimized(before)
    let, loop = after.body
    assert [node.span.line for node in (after, loop, loop.body)] == [9, 1, 2]
    assert let.span is not None
    assert loop.body.value.span is not None
    assert value.a.same_as(loop.body.value.a) or value.a.same_as(loop.body.value.b)
    assert loop.annotations["note"] == 7
    assert after.attrs.same_as(before.attrs)


@pytest.mark.portable
def test_an_unknown_statement_is_untouched_and_opaque():
    before = function("""
        x: T.let[T.int32] = a
        O[0] = A[0] + (a ^ b)
        with T.sblock("not lowered"):
            A[0] = (x ^ b) + (x ^ b)
        O[1] = A[0] + (a ^ b)
    """)

    def block(f):
        return next(s for s in statements(f) if type(s).__name__ == "SBlockRealize")

    def statements(f):
        return f.body.block.body if hasattr(f.body, "block") else f.body

    before = before.with_body(statements(before))
    after = tircse.tvm.Optimize()(tvm.IRModule({"main": before}))["main"]
    assert block(after).same_as(block(before))
    text = after.script()
    assert len(re.findall(r"O\[.\] = (A\[0\] \+ cse_v1|cse_v1 \+ A\[0\])", text)) == 2


def test_an_unknown_expression_is_untouched_and_never_shared():
    plain = function("O[0] = (a ^ b) * (a ^ b)")
    a = plain.params[2]
    unknown = tvm.ir.TupleGetItem(tvm.ir.Tuple([a]), 0)
    uses = [tirx.Evaluate(unknown), plain.body, tirx.Evaluate(unknown)]
    after = optimized(plain.with_body(tirx.SeqStmt(uses)))
    assert [type(s).__name__ for s in after.body] == ["Evaluate", "Bind", "BufferStore", "Evaluate"]
    assert after.body[0].value.same_as(unknown)
    assert after.body[3].value.same_as(unknown)


def test_a_let_that_only_an_annotation_uses_stays():
    before = function("""
        x: T.let[T.int32] = a * b
        for i in T.serial(8, annotations={"note": x}):
            O[i] = i
    """)
    assert_same(optimized(before), before)


def test_a_fragment_outlives_the_attributes_around_it():
    plain = function("""
        F = T.alloc_buffer((256,), "float16", scope="wmma.accumulator")
        T.tvm_fill_fragment(F.data, 16, 16, 16, (a ^ b) * (a ^ b), T.float32(0))
    """)
    allocation, fill = plain.body
    shape = tvm.ir.StringImm("16, 16, 16")
    wrapped = tirx.AttrStmt(allocation.buffer, "fragment_shape", shape, allocation)
    module = tvm.IRModule({"main": plain.with_body(tirx.SeqStmt([wrapped, fill]))})
    body = tircse.tvm.Optimize()(module)["main"].body
    assert len(body) == 3
    assert any(statement.same_as(wrapped) for statement in body)


def test_a_volatile_buffer_is_read_each_time():
    body = """
        L = T.alloc_buffer((1,), "int32", scope="local", annotations={"tirx.volatile": True})
        L[0] = a
        O[0] = L[0] + L[0]
    """
    assert optimized(function(body)).script().count("L[0]") == 3


def test_one_variable_may_be_bound_in_several_places():
    plain = function("""
        for i in range(4):
            x: T.let[T.int32] = a ^ b
            O[i] = O[i] + x * x
    """)
    first = plain.body
    let, store = first.body
    body = tirx.SeqStmt([tirx.Bind(let.var, plain.params[2] * 3), store])
    second = tirx.For(first.loop_var, first.min, first.extent, first.kind, body)
    after = optimized(plain.with_body(tirx.SeqStmt([first, second])))
    zeros = np.zeros(64, "int32")
    assert call(tvm.compile(after, "llvm"), zeros, zeros, 1, 3)[1][:5].tolist() == [13] * 4 + [0]


@pytest.mark.portable
def test_a_let_expression_may_be_used_twice():
    plain = function("""
        x = T.int32()
        if b != 0:
            O[0] = T.if_then_else(a > 0, T.Let(x * x + (a ^ b), where={x: a // b + (a ^ b)}), 0)
    """)
    store = plain.body.then_case
    again = tirx.BufferStore(store.buffer, store.value, [1])
    body = tirx.SeqStmt([plain.body, tirx.IfThenElse(plain.params[3] > 1, again, None)])
    zeros = np.zeros(64, "int32")
    executable = tvm.compile(optimized(plain.with_body(body)), "llvm")
    assert call(executable, zeros, zeros, 7, 2)[1][:2].tolist() == [69, 69]


def test_what_a_dag_shares_is_named():
    plain = function("O[0] = a")
    value = plain.params[2]
    for _ in range(12):
        value = tirx.Max(value, value ^ plain.params[3])
    before = plain.with_body(tirx.BufferStore(plain.body.buffer, value, [0]))
    after = tircse.tvm.Optimize()(tvm.IRModule({"main": before}))["main"]
    assert len(after.body) == 12


def test_what_cannot_be_followed_is_left_with_a_warning():
    plain = function("O[0] = a")
    value = plain.params[2]
    for _ in range(4100):
        value = tirx.Max(value, plain.params[3])
    before = plain.with_body(tirx.BufferStore(plain.body.buffer, value, [0]))
    with pytest.warns(RuntimeWarning, match="tircse left main as it is: .*4,000 levels"):
        after = tircse.tvm.Optimize()(tvm.IRModule({"main": before}))["main"]
    assert after.same_as(before)


def test_a_variable_out_of_its_scope_is_not_taken_for_a_free_one():
    plain = function("for i in range(4):\n    O[i] = (a ^ b) + i")
    module = tvm.IRModule({"main": plain.with_body(tirx.SeqStmt([plain.body, plain.body.body]))})
    with pytest.warns(RuntimeWarning, match="outside its scope"):
        tircse.tvm.Optimize()(module)


def test_nothing_leaks():
    optimize = tircse.tvm.Optimize()
    module = tvm.IRModule(
        {
            name.replace(" ", "_"): function(BODIES[name]).without_attr("global_symbol")
            for name in BODIES
        }
    )

    def resident_pages_after(runs):
        for _ in range(runs):
            optimize(module)
        with open("/proc/self/statm") as sizes:
            return int(sizes.read().split()[1])

    before = resident_pages_after(50)
    assert (resident_pages_after(1000) - before) * resource.getpagesize() < 200_000
