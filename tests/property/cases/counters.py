# Loops whose counters and extents are unusual. A wrong optimiser assumes the usual range.
@T.prim_func(s_tir=True)
def narrow_counter(O: T.Buffer((8,), "int32"), n: T.int32):
    for i in T.serial(T.int8(120), T.int8(127)):
        O[T.Cast("int32", i) - 120] = T.Cast("int32", (i + T.int8(4)) // T.int8(8)) + n


@T.prim_func(s_tir=True)
def unsigned_extent(O: T.Buffer((8,), "uint32"), u: T.uint32, n: T.int32):
    for i in range(u % T.uint32(4)):
        O[i] = T.uint32(100) // (u % T.uint32(4)) + (u % T.uint32(4) - T.uint32(1) - i)


@T.prim_func(s_tir=True)
def symbolic_step(O: T.Buffer((32,), "int32"), n: T.int32, d: T.int32):
    for i in T.serial(n, 12, step=d * 2):
        O[i] = i % 2 + i % 4 * 10 + 100 // (12 - n)


@T.prim_func(s_tir=True)
def extent_changed_by_the_body(A: T.Buffer((4,), "int32"), O: T.Buffer((8,), "int32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(A[0]):
        O[i] = T.Select(i < A[0], 1, 2) + T.min(A[0], 1)
        A[0] = A[0] - 2


@T.prim_func(s_tir=True)
def start_changed_by_the_body(A: T.Buffer((4,), "int32"), O: T.Buffer((8,), "int32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(A[0], A[1]):
        O[i % 8] = i - A[0]
        A[0] = i + 1


@T.prim_func(s_tir=True)
def binding_outside_its_domain(O: T.Buffer((8,), "int32"), n: T.int32):
    for i in range(8):
        with T.sblock("tail"):
            v = T.axis.spatial(6, i)
            T.where(i < n)
            O[v] = v // 6 + 12 // n


@T.prim_func(s_tir=True)
def empty_launch(O: T.Buffer((8,), "int32"), n: T.int32, a: T.int32):
    bx = T.launch_thread("blockIdx.x", n)
    tx = T.launch_thread("threadIdx.x", 1)
    O[bx + tx] = a // n


@T.prim_func(s_tir=True)
def threads_that_return(O: T.Buffer((8,), "int32"), n: T.int32, a: T.int32):
    tx = T.launch_thread("threadIdx.x", 4)
    for i in range(2):
        if tx >= n:
            T.thread_return()
        O[tx * 2 + i] = a // n


@T.prim_func(s_tir=True)
def loops_bound_to_threads(O: T.Buffer((8,), "int32"), n: T.int32, a: T.int32):
    for bx in T.thread_binding(2, thread="blockIdx.x"):
        for tx in T.thread_binding(n, thread="threadIdx.x"):
            O[(bx * n + tx) % 8] = a // n
