# A wrong optimiser drops the unused view with its call, or forwards a store past the call.
@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "int32"), O: T.Buffer((2,), "int32")):
    U = T.decl_buffer((4,), "int32", data=A.data, elem_offset=T.call_extern("int32", "ticket") % 8)
    A[0] = 1
    L = T.alloc_buffer((T.call_extern("int32", "touch", A.data) % 2 + 1,), "int32", scope="local")
    O[0] = A[0]
