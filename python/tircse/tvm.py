"""tircse as a pass of TVM, and in the place of TVM's own CSE.

with tircse.tvm.install():
    library = tvm.compile(module, target)
"""

import contextlib
import ctypes
import functools
import importlib
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ._library import FOLDER
from ._optimize import Goal, Level, make_options

__all__ = ["SUPPORTED_VERSIONS", "Installation", "Optimize", "install", "uninstall"]

SUPPORTED_VERSIONS = ("0.25", "0.26", "0.27")
_SUPPORTED = (
    f"tircse.tvm needs TVM {', '.join(SUPPORTED_VERSIONS[:-1])} or {SUPPORTED_VERSIONS[-1]}"
)

try:
    import tvm
except ModuleNotFoundError as _error:
    raise ImportError(f"{_SUPPORTED}, but found none: {_error}") from _error
if ".".join(tvm.__version__.split(".")[:2]) not in SUPPORTED_VERSIONS:
    raise ImportError(f"{_SUPPORTED}, but found {tvm.__version__}")

_bridge = importlib.import_module("tvm_ffi").load_module(str(FOLDER / "bridge.so"))
_transforms = tvm.tirx.transform._ffi_api
_PIPELINES = ("tvm.s_tir.pipeline", "tvm.tirx.compilation_pipeline")
_BUILDER = "tvm.s_tir.meta_schedule.builder.local_builder"


def Optimize(
    *,
    level: Level = 2,
    goal: Goal = "machine-code",
    assume_no_overflow: bool = False,
    barriers_placed: bool = False,
    disable: Sequence[str] = (),
) -> "tvm.transform.Pass":
    """A pass that optimises each lowered PrimFunc of a module.

    The options are those of `tircse.optimize`, but the default goal is machine code. A function
    that the pass cannot follow is left as it is, with a warning that says why.
    """
    options = make_options(level, goal, assume_no_overflow, barriers_placed, disable)
    transform = _bridge.make_transform(ctypes.c_void_p(ctypes.addressof(options)), _warn)
    info = tvm.transform.PassInfo(opt_level=0, name="tircse.Optimize", required=[])
    return _transforms.CreatePrimFuncPass(transform, info)


def _warn(function: Any, reason: str) -> None:
    name = function.attrs.get("global_symbol", "a private function")
    warnings.warn(f"tircse left {name} as it is: {reason}", RuntimeWarning, stacklevel=2)


class Installation:
    """The hooks that one call of `install` has put into TVM. Leaving a `with` takes them out."""

    def __init__(self) -> None:
        self._undo = contextlib.ExitStack()
        _installations.append(self)

    def uninstall(self) -> None:
        """Takes out these hooks, and any that were installed over them."""
        while self in _installations:
            _installations.pop()._undo.close()

    def __enter__(self) -> "Installation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.uninstall()

    def _replace(self, owner: object, name: str, replacement: Callable[..., Any]) -> None:
        """Sets an attribute to `replacement`, which gets TVM's own as its first argument."""
        current = getattr(owner, name)
        original = current.args[0] if isinstance(current, _Hook) else current
        self._undo.callback(setattr, owner, name, current)
        setattr(owner, name, _Hook(replacement, original))


class _Hook(functools.partial[Any]):
    """A replacement for one of TVM's functions."""


_installations: list[Installation] = []


def install(
    *, level: Level = 2, assume_no_overflow: bool = False, disable: Sequence[str] = ()
) -> Installation:
    """Puts tircse in the place of TVM's CSE, in this process and in MetaSchedule's builders.

    The options are those of `tircse.optimize`.
    """
    options: dict[str, Any] = {
        "level": level,
        "assume_no_overflow": assume_no_overflow,
        "disable": disable,
    }
    early, late = Optimize(**options), Optimize(**options, barriers_placed=True)
    *pipelines, builder = map(importlib.import_module, (*_PIPELINES, _BUILDER))
    installation = Installation()
    installation._replace(_transforms, "CommonSubexprElim", lambda _: early)
    for pipeline in pipelines:
        installation._replace(pipeline, "finalize_device_passes", lambda f: _add_late(f(), late))
    installation._replace(builder, "PopenPoolExecutor", functools.partial(_new_workers, options))
    return installation


def uninstall() -> None:
    """Gives TVM its own CSE back."""
    while _installations:
        _installations[0].uninstall()


def _add_late(finalize: Any, late: Any) -> Any:
    """TVM substitutes pure lets back in device code, so the pass runs again after that."""
    if tvm.transform.PassContext.current().config.get("tirx.disable_cse_tir", False):
        return finalize
    *simplifying, lower_intrinsics = finalize.passes
    return tvm.transform.Sequential([*simplifying, late, lower_intrinsics])


def _new_workers(
    options: dict[str, Any], pool: Any, initializer: Callable[[], None] | None = None, **rest: Any
) -> Any:
    return pool(initializer=functools.partial(_start_worker, options, initializer), **rest)


def _start_worker(options: dict[str, Any], initializer: Callable[[], None] | None) -> None:
    install(**options)
    if initializer is not None:
        initializer()
