"""The installed TVM: its parser, with results kept on disk, and its own pass."""

from typing import Any

from measure import Unavailable, cached, call_seconds


def import_tvm() -> Any:
    try:
        import tvm
    except ImportError as error:
        raise Unavailable("this Python has no TVM") from error
    return tvm


def parse(text: str) -> Any:
    """A script as an IRModule. TVM loads JSON far faster than it parses."""
    tvm = import_tvm()
    saved = cached(
        "parsed", [tvm.__version__, text], lambda: tvm.ir.save_json(tvm.script.from_source(text))
    )
    parsed = tvm.ir.load_json(saved)
    return parsed if isinstance(parsed, tvm.IRModule) else tvm.IRModule.from_expr(parsed)


def stock_pass() -> Any:
    return import_tvm().tirx.transform.CommonSubexprElim()


def pass_seconds(tvm_pass: Any, modules: list[Any]) -> float:
    """The CPU time of a TVM pass over some modules."""
    return call_seconds(lambda: [tvm_pass(module) for module in modules])
