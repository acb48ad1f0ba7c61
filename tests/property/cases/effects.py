# A wrong optimiser moves, shares or drops work across an effect that is inside an expression.
@T.prim_func(s_tir=True)
def volatile_accesses(O: T.Buffer((4,), "int32")):
    L = T.alloc_buffer((1,), "int32", scope="local", annotations={"tirx.volatile": True})
    L[0] = 1
    L[0] = 2
    for i in range(2):
        O[i] = L[0] - L[0] + L[0] * 0


@T.prim_func(s_tir=True)
def calls_in_conditions(A: T.Buffer((4,), "int32"), O: T.Buffer((4,), "int32"), n: T.int32):
    T.func_attr({"tirx.noalias": True})
    A[0] = 1
    if T.call_extern("int32", "touch", T.address_of(A[0])) < n:
        O[0] = A[0]
    for i in range(T.call_extern("int32", "touch", T.address_of(A[0])) % 3):
        O[1] = A[0]
    O[2] = T.if_then_else(n < 2, T.call_extern("int32", "touch", T.address_of(A[0])), 0)
    O[3] = A[0]


@T.prim_func(s_tir=True)
def calls_whose_values_do_not_matter(O: T.Buffer((4,), "int32"), n: T.int32):
    O[0] = T.call_extern("int32", "ticket") * 0
    O[1] = T.Select(n < n, T.call_extern("int32", "ticket"), 1)
    O[2] = T.Cast("int32", n < n and T.call_extern("int32", "ticket") < 1)
    O[T.call_extern("int32", "ticket") % 1] = 2
    O[0] = T.call_extern("int32", "ticket")


@T.prim_func(s_tir=True)
def let_across_a_call(A: T.Buffer((4,), "int32"), O: T.Buffer((4,), "int32")):
    T.func_attr({"tirx.noalias": True})
    x = T.int32()
    O[0] = T.Let(T.call_extern("int32", "touch", T.address_of(A[0])) + x, where={x: A[0]})


@T.prim_func(s_tir=True)
def let_of_a_load_passed_twice(A: T.Buffer((4,), "int32"), O: T.Buffer((4,), "int32")):
    T.func_attr({"tirx.noalias": True})
    O[0] = A[0]
    T.call_extern("int32", "touch", T.address_of(A[A[0] % 2]), A[0])
    T.call_extern("int32", "touch", T.address_of(A[A[0] % 2]), A[0])


@T.prim_func(s_tir=True)
def store_before_a_failing_assertion(O: T.Buffer((4,), "int32"), n: T.int32):
    O[0] = 1
    assert n < 3, "small"
    O[0] = 2
    for i in range(4):
        O[1] = i
        if i == n:
            break
        O[1] = 9
