"""The C library through ctypes: its structs, its functions, and a context that raises errors."""

import ctypes
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any, ClassVar, Literal

Dialect = Literal["0.23", "0.24", "0.25"]

FOLDER = Path(__file__).parent
_DIALECTS = {None: 0, "0.23": 1, "0.24": 2, "0.25": 3}
_ERROR_MEMORY, _ERROR_ARGUMENT = 1, 6


class Error(Exception):
    """Input that tircse cannot take. `line` and `column` count from 1, and 0 means no place."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message, line, column)
        self.message, self.line, self.column = message, line, column

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.message}" if self.line else self.message


class Diagnostic(ctypes.Structure):
    _fields_ = (("status", c_int), ("line", c_uint32), ("column", c_uint32), ("message", c_char_p))

    def as_error(self) -> Error:
        return Error(self.message.decode(errors="replace"), self.line, self.column)


class Sized(ctypes.Structure):
    """A struct that starts with its own size."""

    _fields_: ClassVar[Any] = (("size", c_size_t),)

    def __init__(self, **fields: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


_library = ctypes.CDLL(str(FOLDER / "libtircse.so"))


def declare(name: str, result: Any, *parameters: Any) -> Any:
    """The library's function `tircse_<name>`."""
    return ctypes.CFUNCTYPE(result, *parameters)((f"tircse_{name}", _library))


version = declare("version", c_char_p)
_context_new = declare("context_new", c_void_p)
_context_free = declare("context_free", None, c_void_p)
_error = declare("error", POINTER(Diagnostic), c_void_p)
_parse = declare("script_parse", c_void_p, c_void_p, c_char_p, c_size_t, c_int)
_warning_count = declare("script_warning_count", c_size_t, c_void_p)
_warning = declare("script_warning", POINTER(Diagnostic), c_void_p, c_size_t)


def choose(what: str, choices: Mapping[Any, int], choice: object) -> int:
    """The number that the library has for an option's value."""
    if choice not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, not {choice!r}")
    return choices[choice]


def dialect_number(dialect: Dialect | None) -> int:
    return choose("a dialect", _DIALECTS, dialect)


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        hint = "; pass its .script()" if hasattr(text, "script") else ""
        raise TypeError(f"expected a str, not {type(text).__name__}{hint}")
    return text.encode()


@contextmanager
def new_context() -> Iterator[int]:
    """A context that is checked and freed when the block ends."""
    context = _context_new()
    try:
        yield context
        raise_any_error(context)
    finally:
        _context_free(context)


def raise_any_error(context: int) -> None:
    found = _error(context)
    if not found:
        return
    error = found.contents.as_error()
    if found.contents.status == _ERROR_MEMORY:
        raise MemoryError(error.message)
    raise ValueError(error.message) if found.contents.status == _ERROR_ARGUMENT else error


def parse(context: int, text: str, dialect: Dialect | None) -> int:
    """A script. Its warnings are issued in the name of whoever called the package."""
    encoded = encode(text)
    script: int = _parse(context, encoded, len(encoded), dialect_number(dialect))
    raise_any_error(context)
    for index in range(_warning_count(script)):
        warnings.warn(f"tircse: {_warning(script, index).contents.as_error()}", stacklevel=3)
    return script
