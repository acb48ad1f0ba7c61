"""Families of generated programs, each of which strains an optimiser in a different way."""

from collections.abc import Callable, Iterator

_HEADING = """\
@T.prim_func(s_tir=True)
def main(A: T.Buffer(({size},), "int32"), O: T.Buffer(({size},), "int32"), \
a: T.int32, b: T.int32, d: T.int32):
    T.func_attr({{"tirx.noalias": True}})
"""


def stores(size: int) -> Iterator[str]:
    """Stores with a repeat in each."""
    for i in range(size):
        yield f"O[{i}] = (a * {i + 2} + b) * (a * {i + 2} + b)"


def let_chain(size: int) -> Iterator[str]:
    """Lets that each use the last one twice: written out, the last would be exponential."""
    yield "x0: T.let[T.int32] = a"
    for i in range(1, size):
        yield f"x{i}: T.let[T.int32] = x{i - 1} // 3 + (x{i - 1} ^ b)"
    yield f"O[0] = x{size - 1}"


def running_sums(size: int) -> Iterator[str]:
    """Running sums that are each stored: flattened, they would be quadratic."""
    yield "s0: T.let[T.int32] = a"
    for i in range(1, size):
        yield f"s{i}: T.let[T.int32] = s{i - 1} + A[{i}]"
        yield f"O[{i}] = s{i}"


def distinct_stores(size: int) -> Iterator[str]:
    """Stores at distinct indices of one buffer, each of which a later load must step over."""
    for i in range(size):
        yield f"O[a * b + {i + 1}] = O[a * b] + A[a * b + {i}]"


def long_sum(size: int) -> Iterator[str]:
    """Terms in one sum."""
    yield "O[0] = " + " + ".join(f"A[{i}] * (a + b)" for i in range(size))


def guarded_divisions(size: int) -> Iterator[str]:
    """Divisions that repeat under a guard, and must not rise above it."""
    for i in range(size):
        yield f"if d != 0 and A[{i}] > 0:"
        yield f"    O[{i}] = (a + {i}) // d * ((a + {i}) // d) + b // d"


def elif_chain(size: int) -> Iterator[str]:
    """Arms of one `elif` chain, which nest as deep as the chain is long."""
    for i in range(size):
        yield f"{'elif' if i else 'if'} a * b == {i}:"
        yield f"    O[{i}] = a * b + d * {i + 2}"


def small_loops(size: int) -> Iterator[str]:
    """Small loops, each with an invariant."""
    for i in range(size):
        yield "for i in range(4):"
        yield f"    O[i] = O[i] + (a * b + {i}) * i"


FAMILIES: dict[str, Callable[[int], Iterator[str]]] = {
    family.__name__: family
    for family in (
        stores,
        let_chain,
        running_sums,
        distinct_stores,
        long_sum,
        guarded_divisions,
        elif_chain,
        small_loops,
    )
}


def generate(family: str, size: int) -> str:
    """The TVMScript of one program."""
    body = "".join(f"    {line}\n" for line in FAMILIES[family](size))
    return _HEADING.format(size=size + 64) + body
