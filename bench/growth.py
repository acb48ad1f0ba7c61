"""How time and memory grow with the size of the program."""

from argparse import Namespace
from pathlib import Path

from measure import Unavailable, peak_bytes, process_seconds, run, scratch, table
from programs import generate

MEGABYTE = 1e6


def report(options: Namespace) -> None:
    rows = []
    times: dict[str, list[float]] = {family: [] for family in options.families}
    for family, taken in times.items():
        for size in options.sizes:
            seconds, peak, length, messages = _measure(options, family, size)
            growth = seconds / taken[-1] if taken else None
            allowed = 16 * MEGABYTE + 40 * length
            row = [seconds * 1e3, growth, length / MEGABYTE, peak / MEGABYTE, peak / allowed]
            rows.append([family, size, *row, messages.partition("\n")[0]])
            taken.append(seconds)
    heading = ["family", "size", "ms", "x previous", "input MB", "peak MB", "of 16 MB + 40 x input"]
    table("tircse opt on generated programs", [*heading, ""], rows)
    if options.plot:
        _plot(options.plot, options.sizes, times)


def _plot(path: Path, sizes: list[int], times: dict[str, list[float]]) -> None:
    try:
        from matplotlib import rcParams
        from matplotlib.figure import Figure
    except ImportError as error:
        raise Unavailable("--plot needs matplotlib") from error
    rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(7, 4.5), layout="tight")
    axes = figure.subplots()
    for family, seconds in times.items():
        axes.loglog(sizes, seconds, marker=".", label=family.replace("_", " "))
    axes.loglog(sizes, [size * 1e-6 for size in sizes], "k:", label="1 µs each")
    axes.set(xlabel="size of the program", ylabel="CPU seconds of tircse opt")
    axes.legend()
    figure.savefig(path)


def _measure(options: Namespace, family: str, size: int) -> tuple[float, int, int, str]:
    with scratch() as folder:
        source = Path(folder, "in.py")
        length = source.write_text(generate(family, size))
        command = [options.tircse, "opt", source, "-o", Path(folder, "out.py")]
        messages = run(command).stderr
        seconds = min(process_seconds(command) for _ in range(options.repeat))
        return seconds, peak_bytes(command), length, messages
