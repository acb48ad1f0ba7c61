# The start is also part of the extent. A wrong optimiser rewrites the two copies apart, and the
# printed loop then makes the call more often.
@T.prim_func(s_tir=True, check_well_formed=False)
def main(O: T.Buffer((32,), "int32")):
    e = T.int32()
    for i in T.serial(T.Let(0, where={e: T.call_extern("int32", "ticket")}), 2):
        O[i] = 1
