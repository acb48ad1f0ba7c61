# Both bounds become constants only once their lets are gone. A wrong printer writes the end as
# T.Add(4, 5), which is read back as another loop header.
@T.prim_func(s_tir=True, check_well_formed=False)
def main(O: T.Buffer((32,), "int32")):
    e = T.int32()
    t: T.let[T.int32] = 2
    for i in T.serial(T.Let(e + e, where={e: t}), T.Let(e + e, where={e: t}) + 5):
        O[i] = 1
