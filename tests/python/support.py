"""Helpers for the tests that need TVM."""

import json
import textwrap
from pathlib import Path

import numpy as np
import tvm
import tvm_ffi

import tircse.tvm

HAZARDS = Path(__file__).parents[1] / "hazards"
CUDA = {"kind": "cuda", "arch": "sm_80", "host": "llvm"}
PARAMETERS = 'A: T.Buffer((64,), "int32"), O: T.Buffer((64,), "int32"), a: T.int32, b: T.int32'


def script(body, parameters=PARAMETERS):
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    heading = f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n"
    return f'{heading}    T.func_attr({{"tirx.noalias": True}})\n{lines}\n'


def function(body, parameters=PARAMETERS):
    return tvm.script.from_source(script(body, parameters))


def optimized(before, **options):
    after = tircse.tvm.Optimize(**options)(tvm.IRModule({"main": before}))["main"]
    assert tvm.tirx.analysis.verify_well_formed(after)
    return after


def assert_same(found, expected):
    assert tvm_ffi.structural_equal(found, expected), f"{found}\n\nis not\n\n{expected}"


def compiled(module, target="llvm", **options):
    with tircse.tvm.install(**options):
        return tvm.compile(module, tvm.target.Target(target))


def call(executable, *arguments):
    """Runs a kernel, and gives its arguments as they are afterwards."""
    values = [tvm.runtime.tensor(x) if isinstance(x, np.ndarray) else x for x in arguments]
    executable["main"](*values)
    return [x.numpy() if isinstance(x, tvm.runtime.Tensor) else x for x in values]


def device_source(executable):
    return executable.mod.imports[0].inspect_source()


def hazard(name):
    """A hazard's function, and its runs."""
    parsed = tvm.script.from_source((HAZARDS / f"{name}.py").read_text())
    return parsed, json.loads((HAZARDS / f"{name}.json").read_text())["runs"]
