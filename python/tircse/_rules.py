"""Rewrite rules, their checker, and the simplifier."""

import json
import os
from collections.abc import Mapping
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_void_p
from typing import Any

from ._library import Sized, declare, encode, new_context


class _SimplifyOptions(Sized):
    _fields_ = (
        ("assume_no_overflow", c_bool),
        ("rules", c_void_p),
        ("variables", c_char_p),
        ("trace", c_void_p),
        ("user", c_void_p),
    )


class _ProverOptions(Sized):
    _fields_ = (("z3", c_char_p), ("progress", c_void_p), ("user", c_void_p))


_parse = declare("rules_parse", c_void_p, c_void_p, c_char_p, c_size_t)
_check = declare("rules_check", c_bool, c_void_p, POINTER(_ProverOptions))
_accept = declare("rules_accept", c_bool, c_void_p, POINTER(_ProverOptions))
_print = declare("rules_print_json", c_char_p, c_void_p, c_void_p)
_simplify = declare("simplify", c_char_p, c_void_p, c_char_p, POINTER(_SimplifyOptions), c_void_p)


def _prover() -> _ProverOptions:
    return _ProverOptions(z3=os.environb.get(b"TIRCSE_Z3"))


def _parse_rules(context: int, text: str) -> int | None:
    encoded = encode(text)
    rules: int | None = _parse(context, encoded, len(encoded))
    return rules


def accept_rules(context: int, text: str | None) -> int | None:
    """Rules that options may hold. A refuted rule fails the context."""
    if text is None:
        return None
    rules = _parse_rules(context, text)
    _accept(rules, _prover())
    return rules


def check_rules(text: str) -> dict[str, Any]:
    """Proves or refutes each rule of a rule file, as `tircse rules check --json` does."""
    with new_context() as context:
        rules = _parse_rules(context, text)
        _check(rules, _prover())
        printed = _print(rules, None)
    return dict(json.loads(printed))


def simplify(
    term: str,
    *,
    variables: Mapping[str, str] | None = None,
    assume_no_overflow: bool = False,
    rules: str | None = None,
) -> str:
    """The normal form of "TERM" or "TERM if FACTS", as `tircse simplify` gives it.

    Args:
        variables: types by name, such as `{"n": "int64"}`. Other names are int32.
        assume_no_overflow: regroup sums without proof that they fit.
        rules: the text of a rule file, to try before the built-in rules.
    """
    types = ", ".join(f"{name}:{dtype}" for name, dtype in (variables or {}).items())
    with new_context() as context:
        options = _SimplifyOptions(
            assume_no_overflow=assume_no_overflow,
            rules=accept_rules(context, rules),
            variables=encode(types) or None,
        )
        printed: bytes = _simplify(context, encode(term), options, None)
    return printed.decode()
