"""The pass inside TVM, conversion included, beside TVM's pass and LLVM's."""

import functools
import math
import re
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import rival
from measure import need, run, scratch, scripts, table
from programs import generate

LLVM_PASSES = "function(early-cse,reassociate,gvn,loop-mssa(licm))"
LLVM_TIMING = re.compile(r"([\d.]+) \( *[\d.]+%\) +(?:EarlyCSE|Reassociate|GVN|LICM)Pass$", re.M)
KERNEL_ONLY = "--rfunc=_compute_$|^__tvm_parallel_lambda"
UNOPTIMISED = {"kind": "llvm", "opt-level": 0}


def report(options: Namespace) -> None:
    kernels = [rival.parse(file.read_text()) for file in scripts(options.kernels)]
    stores = [rival.parse(generate("stores", options.stores))]
    rows = [
        [f"{len(kernels)} kernels", *_race(kernels, options.repeat, options.repeat)],
        [f"{options.stores:,} stores", *_race(stores, 1, options.repeat)],
    ]
    table("CPU time inside TVM", ["", "TVM's ms", "tircse's ms", "times as fast"], rows)


def _race(modules: list[Any], their_turns: int, our_turns: int) -> list[float]:
    stock, optimize = rival.stock_pass(), rival.import_bridge().Optimize()
    theirs = ours = math.inf
    for turn in range(our_turns):
        if turn < their_turns:
            theirs = min(theirs, rival.pass_seconds(stock, modules))
        ours = min(ours, rival.pass_seconds(optimize, modules))
    return [theirs * 1e3, ours * 1e3, theirs / ours]


def report_llvm(options: Namespace) -> None:
    version = rival.import_tvm().target.codegen.llvm_version_major()
    opt = need(f"opt-{version}", f"llvm-{version}, the version that TVM has")
    files = [file for file in scripts(options.kernels) if not rival.runs_on_gpu(file)]
    rows = sorted(map(functools.partial(_race_llvm, options, opt), files), key=lambda row: row[3])
    mean = geometric_mean(row[3] for row in rows)
    table(
        f"Time in LLVM {version}'s early-cse, reassociate, gvn and licm, on {len(rows)} kernels",
        ["kernel", "LLVM's ms", "tircse's ms", "times as fast"],
        [*rows[: options.top], ["geometric mean", None, None, mean]],
    )


def _race_llvm(options: Namespace, opt: str, file: Path) -> list[Any]:
    text = file.read_text()
    modules, ours = [rival.parse(text)], rival.import_bridge().Optimize()
    with scratch() as folder:
        code = Path(folder, "kernel.ll")
        code.write_text(rival.build(text, UNOPTIMISED, "no CSE", lambda m: m.inspect_source("ll")))
        # LLVM is timed on the kernel alone, without the wrapper that unpacks its arguments.
        run([opt.replace("opt-", "llvm-extract-"), KERNEL_ONLY, code, "-o", code])
        command = [opt, f"-passes={LLVM_PASSES}", "-time-passes", "-disable-output", str(code)]
        rounds = [
            (
                sum(map(float, LLVM_TIMING.findall(run(command).stderr))),
                rival.pass_seconds(ours, modules),
            )
            for _ in range(options.repeat)
        ]
    theirs, mine = map(min, zip(*rounds, strict=True))
    return [file.stem, theirs * 1e3, mine * 1e3, theirs / mine]
