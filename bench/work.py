"""The operations that optimised kernels execute, as an independent referee counts them."""

import csv
import json
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from measure import Unavailable, run, scratch, scripts, table

MODES = {"default": [], "--assume-no-overflow": ["--assume-no-overflow"]}


def report(options: Namespace) -> None:
    if options.referee is None or options.counts is None:
        raise Unavailable("it takes --referee and --counts")
    with options.counts.open() as lines:
        counts = {row["kernel"]: row for row in csv.DictReader(lines, delimiter="\t")}
    for mode, flags in MODES.items():
        rows = [_ratios(verdict, counts[verdict["name"]]) for verdict in _judge(options, flags)]
        rows.sort(key=lambda row: -row[1])
        means = [geometric_mean(column) for column in list(zip(*rows, strict=True))[1:]]
        worst = [max(column) for column in list(zip(*rows, strict=True))[1:]]
        table(
            f"Executed work on {len(rows)} kernels, {mode}",
            ["kernel", "int ops / TVM's", "int ops / input", "float ops / input", "loads / input"],
            [*rows[: options.top], ["geometric mean", *means], ["maximum", *worst]],
        )


def _judge(options: Namespace, flags: list[str]) -> list[Any]:
    """The referee's verdicts. A wrong program saves nothing, so all must pass."""
    files = scripts(options.kernels)
    with scratch() as before, scratch() as after:
        for file in files:
            shutil.copy(file, before)
            if file.with_suffix(".json").exists():
                shutil.copy(file.with_suffix(".json"), before)
        run([options.tircse, "opt", *flags, *files, "-o", f"{after}/"])
        command: list[str | Path] = [options.referee, "compare", before, after, "--json"]
        command += ["--jobs", str(options.jobs), *(["--allow-overflow"] if flags else [])]
        result = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    verdicts: list[Any] = json.loads(result.stdout)["functions"]
    failures = [f"{v['name']}: {v['reason']}" for v in verdicts if v["status"] != "ok"]
    if failures:
        raise SystemExit("the referee did not pass\n" + "\n".join(failures))
    return verdicts


def _ratios(verdict: Any, counts: dict[str, str]) -> list[Any]:
    before, after = verdict["before"], verdict["after"]
    return [
        verdict["name"],
        _ratio(after["int_ops"], int(counts["tvm_int_ops"])),
        *(_ratio(after[name], before[name]) for name in ("int_ops", "float_ops", "loads")),
    ]


def _ratio(ours: int, theirs: int) -> float:
    """A count of zero is taken as one, so that means are defined."""
    return max(ours, 1) / max(theirs, 1)
