# A wrong optimiser moves r to the invariant side of the comparison, where p - r overflows.
@T.prim_func(s_tir=True)
def main(O: T.Buffer((8,), "int32"), m: T.int32, p: T.int32, r: T.int32):
    for i in range(m):
        if r + i < p:
            O[i] = i
