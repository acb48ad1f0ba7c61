# Floor division by a power of two is a shift and a mask, whatever the sign.
# case: x=-9 div_ops:0 int_ops:2
@T.prim_func(s_tir=True)
def power_of_two(O: T.Buffer((2,), "int32"), x: T.int32):
    O[0] = x // 8
    O[1] = x % 4


# It truncates where the signs are known, and only there.
# case: x=-9 div_ops:9
@T.prim_func(s_tir=True)
def known_signs(O: T.Buffer((9,), "int32"), x: T.int32):
    for i in range(8):
        O[i] = i // 3
    O[8] = x // 3


# A quotient and its remainder share one division.
# case: n=9 d=2 div_ops:1
@T.prim_func(s_tir=True)
def quotient_and_remainder(O: T.Buffer((2,), "int32"), n: T.int32, d: T.int32):
    T.assume(n >= 0 and d > 0)
    O[0] = n % d
    O[1] = n // d


# In one sum they do so by a constant too: this is i // 7 * 93 + i.
# case: div_ops:64 int_ops:192
@T.prim_func(s_tir=True)
def digits_in_one_sum(O: T.Buffer((64,), "int32")):
    for i in range(64):
        O[i] = i // 7 * 100 + i % 7


# For machine code, an invariant divisor becomes a reciprocal outside the loop.
# case: --machine-code d=7 div_ops:1
@T.prim_func(s_tir=True)
def reciprocal(O: T.Buffer((64,), "int32"), d: T.int32):
    T.assume(d > 0)
    for i in range(64):
        O[i] = i * 33554431 // d


# For least work it does not, since that takes more operations.
# case: d=7 div_ops:64
@T.prim_func(s_tir=True)
def no_reciprocal(O: T.Buffer((64,), "int32"), d: T.int32):
    T.assume(d > 0)
    for i in range(64):
        O[i] = i // d


# For machine code on a CPU, indices are widened: 4 * 2 + 16 * 2.
# case: --machine-code int_ops:40
@T.prim_func(s_tir=True)
def widened(O: T.Buffer((16,), "int32")):
    for i, j in T.grid(4, 4):
        O[i * 4 + j] = 1
