# A[i + 1] is never A[i] on one trip, but it is on the next. A wrong optimiser steps over that store
# and out of the loop, and once the guard has made the index 1, reuses the load before the loop.
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), O: T.Buffer((2,), "int32"), n: T.int32):
    T.func_attr({"tirx.noalias": True})
    O[0] = A[1]
    for i in range(3):
        A[i + 1] = n
        if i == 1:
            O[1] = A[i]
