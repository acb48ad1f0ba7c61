"""What the benchmarks share: timing, a cache of the rivals' slow results, and tables."""

import functools
import hashlib
import json
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Command = Sequence[str | Path]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tircse-bench"


class Unavailable(Exception):
    """A benchmark needs something that this machine lacks."""


def need(program: str, package: str) -> str:
    """The path of a program."""
    path = shutil.which(program)
    if path is None:
        raise Unavailable(f"{program} is not on PATH; install {package}")
    return path


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, on a RAM disk where there is one."""
    return tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)


def scripts(paths: Iterable[Path]) -> list[Path]:
    """The files given, and the scripts in the folders given."""
    found = [f for path in paths for f in (sorted(path.glob("*.py")) if path.is_dir() else [path])]
    if not found:
        raise Unavailable("no kernels were given")
    return found


def run(command: Command) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True)


def compile_tool(name: str, folder: Path, flags: Command) -> Path:
    """Builds one of the C programs that stand beside this file."""
    source = Path(__file__).with_name(f"{name}.c")
    run([need("cc", "a C compiler"), "-O2", source, *flags, "-o", folder / name])
    return folder / name


def process_seconds(command: Command) -> float:
    """The user and system time of one run."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def call_seconds(work: Callable[[], object]) -> float:
    """The CPU time of one call, with the release of its result."""
    start = time.thread_time()
    work()
    return time.thread_time() - start


def peak_bytes(command: Command) -> int:
    """Peak resident memory. A child of Python inherits Python's peak, so GNU time starts it."""
    result = run([need("time", "GNU time"), "--format=%M", *command])
    return int(result.stderr.splitlines()[-1]) * 1024


def cached(kind: str, key: Sequence[str], compute: Callable[[], Any]) -> Any:
    """The result of `compute`, which JSON must be able to hold, kept on disk under `key`."""
    digest = hashlib.sha256("\0".join(key).encode()).hexdigest()[:32]
    path = CACHE / f"{kind}-{digest}.json"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(compute()))
        partial.replace(path)
    return json.loads(path.read_text())


def each(work: Callable[[Path], T], files: list[Path], jobs: int) -> list[T]:
    """The results of `work` on each file. An error is told which file it came from."""
    named = functools.partial(_name_failure, work)
    if jobs == 1:
        return [named(file) for file in files]
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        return pool.map(named, files, chunksize=1)


def _name_failure(work: Callable[[Path], T], file: Path) -> T:
    try:
        return work(file)
    except Exception:
        print(f"failed on {file}", file=sys.stderr)
        raise


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, with the first column to the left and the others to the right."""
    cells = [[_cell(value) for value in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print(f"\n{title}")
    for first, *rest in cells:
        right = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print("  ".join(["", first.ljust(widths[0]), *right]).rstrip(), flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)
