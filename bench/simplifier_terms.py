"""Integer terms for the simplifier's benchmark: made at random, or taken from kernels' indices."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NAMES = ("x", "y", "z", "w")
COMPARISONS = ("<", "<", "<=", ">", ">=", "==", "!=")


@dataclass(frozen=True)
class Term:
    """TVMScript, and for some of its names the least and the greatest value."""

    text: str
    ranges: tuple[tuple[str, int, int], ...] = ()

    def line(self) -> str:
        """As `tircse simplify` reads it."""
        facts = " and ".join(f"{lo} <= {name} and {name} <= {hi}" for name, lo, hi in self.ranges)
        return f"{self.text} if {facts}" if facts else self.text


class Generator:
    """Random trees. They reuse their own subtrees, since that is what gives rules a chance."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.made: list[str] = []

    def constant(self) -> int:
        return self.random.choice((1, 2, 2, 3, 4, 4, 5, 6, 8, 8, 12, 16, 32, -1, -2, -3, -4))

    def divisor(self) -> int:
        return self.random.choice((2, 2, 3, 4, 4, 4, 6, 8, 8, 16, 32, -2, -4))

    def integer(self, depth: int) -> str:
        choose = self.random.choice
        if self.made and self.random.random() < 0.12:
            return choose(self.made)
        if depth <= 0 or self.random.random() < 0.1:
            return choose(NAMES) if self.random.random() < 0.85 else f"({self.constant()})"
        a, b = self.integer(depth - 1), self.integer(depth - choose((1, 2)))
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} + {self.constant()})"] * 2
        forms += [f"({a} * {self.constant()})"] * 3 + [f"({a} * {b})"]
        forms += [f"({a} {op} {self.divisor()})" for op in ("//", "//", "%", "%")]
        forms += [f"T.{name}({a}, {self.divisor()})" for name in ("truncdiv", "truncmod")]
        forms += [
            f"T.{name}({a}, {choose((b, b, self.constant()))})" for name in ("min", "max") * 2
        ]
        term = choose(forms)
        if self.random.random() < 0.05:
            term = f"T.Select({self.condition(depth - 1)}, {a}, {b})"
        if depth <= 2:
            self.made.append(term)
        return term

    def condition(self, depth: int) -> str:
        choose = self.random.choice
        if depth > 1 and self.random.random() < 0.4:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            return choose((f"({a} and {b})", f"({a} or {b})") * 3 + (f"(not {a})",))
        right = choose((self.integer(depth - 2), f"({self.constant()})"))
        return f"({self.integer(depth - 1)} {choose(COMPARISONS)} {right})"

    def term(self) -> Term:
        self.made = []
        make = self.integer if self.random.random() < 0.65 else self.condition
        text = make(self.random.choice((2, 3, 3, 4)))
        names = names_in(ast.parse(text))
        if not names:
            return self.term()
        bounded = [name for name in names if self.random.random() < 0.3]
        ends = ((0, 1), (0, 3), (0, 7), (0, 15), (0, 1000), (1, 64), (-8, 8))
        return Term(text, tuple((name, *self.random.choice(ends)) for name in bounded))


def generated(count: int, seed: int) -> list[Term]:
    generator = Generator(seed)
    return [generator.term() for _ in range(count)]


def names_in(tree: ast.AST) -> list[str]:
    return sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {"T"})


def loop_extents(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The variables that a statement counts up from zero, each with its extent."""
    if isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
        targets = node.target.elts if isinstance(node.target, ast.Tuple) else [node.target]
        if len(targets) == len(node.iter.args):
            yield from zip(targets, node.iter.args, strict=True)
    if isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("T.launch_thread("):
        assert isinstance(node.value, ast.Call)
        yield node.targets[0], node.value.args[1]


def is_arithmetic(tree: ast.AST) -> bool:
    operators = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.USub)
    plain = (ast.BinOp, ast.UnaryOp, ast.Name, ast.Constant, ast.Load, *operators)
    return isinstance(tree, ast.BinOp) and all(isinstance(node, plain) for node in ast.walk(tree))


def indices(node: ast.AST, extents: dict[str, int]) -> Iterator[Term]:
    """The int32 index arithmetic below a node, with the ranges of the loops around it."""
    if isinstance(node, ast.Subscript) and is_arithmetic(node.slice):
        known = [name for name in names_in(node.slice) if name in extents]
        yield Term(ast.unparse(node.slice), tuple((name, 0, extents[name] - 1) for name in known))
    for variable, extent in loop_extents(node):
        extents.pop(ast.unparse(variable), None)
        if isinstance(extent, ast.Constant) and isinstance(extent.value, int):
            extents[ast.unparse(variable)] = extent.value
    for child in ast.iter_child_nodes(node):
        yield from indices(child, extents)


def from_kernels(files: list[Path]) -> list[Term]:
    found = (term for file in files for term in indices(ast.parse(file.read_text()), {}))
    return list(dict.fromkeys(found))
