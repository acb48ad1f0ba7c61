"""The CUDA that TVM generates with its own CSE and with ours, as nvcc compiles it."""

import re
import struct
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import rival
from measure import cached, each, need, run, scratch, table

ARCHITECTURE = "sm_80"
TARGET = {"kind": "cuda", "arch": ARCHITECTURE, "host": "llvm"}
INSTRUCTION_BYTES = 16
NOP = b"\x18\x79"
VECTOR_ACCESS = re.compile(r"\*\([a-z_]+\d+\*\)\((?:\(\w+\*\))?(\w+)")
LOCAL_ARRAY = re.compile(r"^ *alignas\(\d+\) \w+ (\w+)\[", re.M)
VECTOR_OF_SCALAR_LOADS = re.compile(r"\w\[\w+\.x\],")


class Code(NamedTuple):
    instructions: int
    registers: int
    spilled_bytes: int
    barriers: int
    vector_accesses: int
    gathers: int


def report(options: Namespace) -> None:
    files = rival.scheduled_kernels(options, on_gpu=True)
    pairs = dict(zip((f.stem for f in files), each(_compare, files, options.jobs), strict=True))
    ratios = {name: ours.instructions / stock.instructions for name, (stock, ours) in pairs.items()}
    worst = sorted(pairs, key=lambda name: -ratios[name])[: options.top]
    rows = [[name, ratios[name], *map(_change, *pairs[name])] for name in worst]
    registers = geometric_mean(ours.registers / stock.registers for stock, ours in pairs.values())
    rows.append(["geometric mean", geometric_mean(ratios.values()), "", registers, "", "", "", ""])
    heading = ["kernel", "SASS", *(field.replace("_", " ") for field in Code._fields)]
    table(f"Static machine code of {len(files)} CUDA kernels, against stock TVM's", heading, rows)
    losses = [[name, loss] for name, pair in pairs.items() for loss in _losses(*pair)]
    table("Losses", ["kernel", "loss"], losses or [["none", ""]])


def _change(before: int, after: int) -> str:
    return str(before) if before == after else f"{before} > {after}"


def _losses(stock: Code, ours: Code) -> Iterator[str]:
    if ours.spilled_bytes > stock.spilled_bytes:
        yield f"spilled bytes {_change(stock.spilled_bytes, ours.spilled_bytes)}"
    if ours.barriers != stock.barriers:
        yield f"barriers {_change(stock.barriers, ours.barriers)}"
    if ours.vector_accesses < stock.vector_accesses:
        yield f"vector accesses {_change(stock.vector_accesses, ours.vector_accesses)}"
    if ours.gathers > stock.gathers:
        yield f"gathers {_change(stock.gathers, ours.gathers)}"


def source(file: Path, variant: str) -> str:
    return rival.build(file.read_text(), TARGET, variant, lambda m: m.imports[0].inspect_source())


def _compare(file: Path) -> tuple[Code, Code]:
    return _measure(source(file, "stock")), _measure(source(file, "tircse"))


def _measure(cuda: str) -> Code:
    version = run([need("nvcc", "the CUDA toolkit"), "--version"]).stdout
    instructions, registers, spilled = cached("sass", [version, cuda], lambda: _compile(cuda))
    body = cuda[cuda.index('extern "C" __global__') :]
    # Local arrays end up in registers, and forwarding rightly removes accesses to them.
    local = set(LOCAL_ARRAY.findall(body))
    accesses = sum(array not in local for array in VECTOR_ACCESS.findall(body))
    gathers = len(VECTOR_OF_SCALAR_LOADS.findall(body))
    return Code(instructions, registers, spilled, body.count("__syncthreads"), accesses, gathers)


def _compile(cuda: str) -> tuple[int, int, int]:
    with scratch() as folder:
        text, binary = Path(folder, "kernel.cu"), Path(folder, "kernel.cubin")
        text.write_text(cuda)
        log = run(["nvcc", "-cubin", f"-arch={ARCHITECTURE}", "-Xptxas=-v", text, "-o", binary])
        instructions = sum(map(_count_instructions, _code_sections(binary.read_bytes())))
    registers = max(map(int, re.findall(r"Used (\d+) registers", log.stderr)))
    return instructions, registers, sum(map(int, re.findall(r"(\d+) bytes spill st", log.stderr)))


def _code_sections(elf: bytes) -> Iterator[bytes]:
    executable = 0x4
    first, stride, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for i in range(count):
        flags, offset, size = struct.unpack_from("<8xQ8xQQ", elf, first + i * stride)
        if flags & executable:
            yield elf[offset : offset + size]


def _count_instructions(section: bytes) -> int:
    """A section is padded with NOPs, which never run."""
    return sum(not section.startswith(NOP, i) for i in range(0, len(section), INSTRUCTION_BYTES))
