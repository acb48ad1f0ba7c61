"""How time and memory grow with the size of the program."""

from argparse import Namespace
from pathlib import Path

from measure import peak_bytes, process_seconds, run, scratch, table
from programs import generate

MEGABYTE = 1e6


def report(options: Namespace) -> None:
    rows = []
    for family in options.families:
        previous = None
        for size in options.sizes:
            seconds, peak, length, messages = _measure(options, family, size)
            growth = seconds / previous if previous else None
            allowed = 16 * MEGABYTE + 40 * length
            row = [seconds * 1e3, growth, length / MEGABYTE, peak / MEGABYTE, peak / allowed]
            rows.append([family, size, *row, messages.partition("\n")[0]])
            previous = seconds
    heading = ["family", "size", "ms", "x previous", "input MB", "peak MB", "of 16 MB + 40 x input"]
    table("tircse opt on generated programs", [*heading, ""], rows)


def _measure(options: Namespace, family: str, size: int) -> tuple[float, int, int, str]:
    with scratch() as folder:
        source = Path(folder, "in.py")
        length = source.write_text(generate(family, size))
        command = [options.tircse, "opt", source, "-o", Path(folder, "out.py")]
        messages = run(command).stderr
        seconds = min(process_seconds(command) for _ in range(options.repeat))
        return seconds, peak_bytes(command), length, messages
