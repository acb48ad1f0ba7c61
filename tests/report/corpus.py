"""Compares `tircse analyze` with the interpreter. Usage: corpus.py TIRCSE FILE...

A count that is called exact must equal the interpreter's, before and after `opt`, and a bound must
hold. A kernel without branches must have exact counts, unless its data decide a loop's length.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter

COUNTS = ["int_ops", "div_ops", "float_ops", "loads", "stores", "barriers"]
BRANCH = re.compile(r"\b(if|while|if_then_else|where|return|break|continue)\b")
SIZE = 37  # what the interpreter gives each size


def tircse(*arguments):
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)


def analyze(path, *flags):
    done = tircse("analyze", path, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["functions"]


def interpret(path, name, blocks):
    flags = ["--json", "--stub-calls", "--allow-overflow", "--max-blocks", blocks]
    done = tircse("run", path, "--function", name, *flags)
    return json.loads(done.stdout)["runs"][0] if done.returncode == 0 else None


def agrees(cost, run, sizes):
    def value(key):
        return eval(str(cost[key]), {}, sizes)

    if cost["upper_bound"]:
        return all(run["counts"][key] <= value(key) for key in COUNTS)
    return all(run["counts"][key] == value(key) for key in COUNTS)


def check(path, name, costs, sizes):
    """False if it cannot be run. One block of a grid is enough if they all do the same."""
    for blocks in ("1", "all"):
        run = interpret(path, name, blocks)
        if not run or all(agrees(cost, run, sizes) for cost in costs):
            return bool(run)
    raise AssertionError(f"predicted {costs}, but the interpreter counts {run['counts']}")


def compare(path, optimized, symbolic):
    name = symbolic["name"]
    formulas = [str(symbolic[kind][key]) for kind in ("cost", "optimized_cost") for key in COUNTS]
    sizes = dict.fromkeys(
        set(re.findall(r"[A-Za-z_]\w*", " ".join(formulas))) - {"min", "max"}, SIZE
    )
    numeric = symbolic
    if any(size.startswith("trips") for size in sizes):
        return "with a loop whose length is not known"
    if sizes:
        settings = [f"--set={size}={SIZE}" for size in sizes]
        [numeric] = [function for function in analyze(path, *settings) if function["name"] == name]
    assert all(isinstance(numeric["cost"][key], int) for key in COUNTS), numeric["cost"]
    if not check(path, name, [numeric["cost"], symbolic["cost"]], sizes):
        return "that the interpreter cannot run"
    assert check(optimized, name, [numeric["optimized_cost"], symbolic["optimized_cost"]], sizes)
    if not numeric["saving"]["upper_bound"]:
        return "exact, before and after opt"
    with open(path, encoding="utf-8") as source:
        assert BRANCH.search(source.read()), "it has no branch, but its counts are bounds"
    return "within their bounds"


def child_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    paths = sys.argv[2:]
    for flags in ([], ["--json"], ["--dot"], ["--html"]):
        start = child_seconds()
        failed = [path for path in paths if tircse("analyze", path, *flags).returncode]
        assert not failed, failed
        print("analyze", *flags, f"took {child_seconds() - start:.2f} s on {len(paths)} files")
    tally = Counter()
    for path in paths:
        with tempfile.NamedTemporaryFile(suffix=".py") as optimized:
            assert tircse("opt", path, "-o", optimized.name).returncode == 0
            for function in analyze(path):
                try:
                    tally[compare(path, optimized.name, function)] += 1
                except AssertionError as error:
                    print(f"{path}: {function['name']}: {error}", flush=True)
                    tally["WRONG"] += 1
    print("; ".join(f"{count} functions {verdict}" for verdict, count in tally.items()))
    sys.exit(tally["WRONG"] > 0 or tally["exact, before and after opt"] == 0)


main()
