# The call may not return, so the target is a scope. A wrong optimiser wraps the target in a let.
@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "int32"), a: T.int32, b: T.int32):
    A[T.max(a + b, a + b) % 16] = T.call_extern("int32", "ticket")
