# Each function reaches one element by two routes. A wrong optimiser takes them for two elements.
@T.prim_func(s_tir=True)
def through_address_of(A: T.Buffer((16,), "int32"), O: T.Buffer((4,), "int32"), n: T.int32):
    T.func_attr({"tirx.noalias": True})
    V = T.decl_buffer((4,), "int32", data=T.address_of(A[n % 4]))
    A[3] = 1
    O[0] = A[3]
    V[1] = 7
    O[1] = A[3]
    A[3] = 2


@T.prim_func(s_tir=True)
def through_a_chosen_pointer(O: T.Buffer((4,), "int32"), n: T.int32):
    L = T.alloc_buffer((1,), "int32", scope="local")
    M = T.alloc_buffer((1,), "int32", scope="local")
    L[0] = 1
    M[0] = 2
    p: T.let = T.if_then_else(n < 3, L.data, M.data)
    V = T.decl_buffer((1,), "int32", data=p, scope="local")
    V[0] = V[0] + 7
    O[0] = L[0]
    O[1] = M[0]


@T.prim_func(s_tir=True)
def through_strides(A: T.Buffer((32,), "int32"), O: T.Buffer((4,), "int32"), d: T.int32):
    T.func_attr({"tirx.noalias": True})
    V = T.decl_buffer((2, 2), "int32", data=A.data, strides=(d % 8, 1))
    Z = T.decl_buffer((4,), "int32", data=A.data, strides=(0,))
    V[0, 1] = 1
    V[1, 0] = 2
    O[0] = V[0, 1]
    Z[1] = 3
    Z[2] = 4
    O[1] = Z[1] + A[0]


@T.prim_func(s_tir=True)
def through_an_offset_that_was_loaded(A: T.Buffer((16,), "int32"), O: T.Buffer((4,), "int32")):
    T.func_attr({"tirx.noalias": True})
    A[0] = 2
    V = T.decl_buffer((4,), "int32", data=A.data, elem_offset=A[0])
    O[0] = V[1]
    A[0] = 4
    O[1] = V[1]
    A[3] = 9
    O[2] = V[1]


@T.prim_func(s_tir=True)
def through_a_matched_region(A: T.Buffer((4, 4), "int32"), O: T.Buffer((4,), "int32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(2):
        with T.sblock("rows"):
            v = T.axis.spatial(2, i)
            M = T.match_buffer(A[v + 1, 0:4], (4,), "int32", offset_factor=1)
            A[1, 1] = 5
            M[1] = 6 + v
            O[v] = A[1, 1]


@T.prim_func(s_tir=True)
def through_vector_elements(A: T.Buffer((16,), "int32"), O: T.Buffer((8,), "int32")):
    T.func_attr({"tirx.noalias": True})
    V = T.decl_buffer((4,), "int32x4", data=A.data)
    A[6] = 1
    O[0:4] = V[1]
    V[1] = T.Ramp(10, 1, 4)
    O[4] = A[6]
    A[T.Ramp(7, -1, 4)] = T.Ramp(20, 1, 4)
    O[5] = A[6]
    A[T.Broadcast(6, 4)] = T.Ramp(30, 1, 4)
    O[6] = A[6]


@T.prim_func(s_tir=True)
def through_a_mask(O: T.Buffer((8,), "int32"), n: T.int32):
    L = T.alloc_buffer((4,), "int32", scope="local")
    L[0:4] = T.Broadcast(1, 4)
    T.masked_store(L, T.Broadcast(2, 4), T.Ramp(0, 1, 4), T.Ramp(0, 1, 4) < T.Broadcast(n, 4))
    O[0:4] = L[0:4]
    L[1] = 3
    O[4:8] = T.masked_load("int32x4", L, T.Ramp(0, 1, 4), T.Broadcast(T.bool(True), 4))


@T.prim_func(s_tir=True)
def through_a_wrapping_index(A: T.Buffer((256,), "int32"), O: T.Buffer((4,), "int32"), u: T.uint8):
    T.func_attr({"tirx.noalias": True})
    A[u] = 1
    A[u + T.uint8(128) + T.uint8(128)] = 2
    O[0] = A[u]


@T.prim_func(s_tir=True)
def through_an_access_pointer(O: T.Buffer((4,), "int32")):
    L = T.alloc_buffer((4,), "int32", scope="local")
    L[0:4] = T.Broadcast(1, 4)
    T.call_extern("int32", "touch", T.tvm_access_ptr(T.type_annotation("int32"), L.data, 1, 2, 3))
    O[0] = L[1]
