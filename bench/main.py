"""Times clustwise beside its peers, and prints a Markdown table."""

import argparse
import importlib
import os
import re
import sys
import tempfile
import traceback
from pathlib import Path

from harness import BENCH_DIRECTORY, JOBS, Bench, Row

COLUMNS = ["job", "peer", "ours", "peer's", "ratio", "target", "met", "our result", "peer's result", "our memory"]


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{format_number(1000 * seconds)} ms" if seconds < 1 else f"{format_number(seconds)} s"


def format_result(value: float | str | None) -> str:
    return f"{value:,.8g}" if isinstance(value, float | int) else value or ""


def format_row(row: Row) -> list[str]:
    """Returns the cells of a row. It meets its target only if it meets every part."""
    ratio = None if row.peer_seconds is None else row.peer_seconds / row.ours.seconds
    targets = dict(row.checks)
    if row.min_speedup is not None:
        targets = {f"{row.min_speedup:,g}x": ratio is not None and ratio >= row.min_speedup, **targets}
    if row.max_seconds is not None:
        targets[f"under {row.max_seconds:g} s"] = row.ours.seconds < row.max_seconds
    if row.max_mb is not None:
        targets[f"under {row.max_mb:,g} MB"] = row.ours.peak_mb < row.max_mb
    return [
        row.job,
        row.peer,
        format_duration(row.ours.seconds),
        format_duration(row.peer_seconds),
        "" if ratio is None else f"{format_number(ratio)}x",
        ", ".join(targets),
        ("yes" if all(targets.values()) else "**no**") if targets else "",
        format_result(row.our_result),
        format_result(row.peer_result),
        f"{row.ours.peak_mb:,.0f} MB" if row.ours.peak_mb else "",
    ]


def print_line(line: list[str]) -> None:
    print("|", " | ".join(line), "|", flush=True)


def load_jobs() -> list[str]:
    """Imports the job files, default.py first. Returns the names of those that lack a peer."""
    names = [path.stem for path in (BENCH_DIRECTORY / "jobs").glob("*.py")]
    unavailable = []
    for name in sorted(names, key=lambda name: (name != "default", name)):
        try:
            importlib.import_module(f"jobs.{name}")
        except ImportError as error:
            print(f"skipping jobs/{name}.py: {error}", file=sys.stderr)
            unavailable.append(name)
    return unavailable


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the directory of data sets")
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for the names of the jobs to run")
    parser.add_argument("--list", action="store_true", help="print the names of the jobs, and run none")
    parser.add_argument("--binary", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    unavailable = load_jobs()
    selected = [name for name in JOBS if re.search(options.filter, name)]
    if not selected:
        parser.error(f"no job matches {options.filter!r}; there are {', '.join(JOBS)}")
    if options.list:
        print(*selected, sep="\n")
        return 0
    if not (options.corpus / "study.csv").is_file():
        parser.error(f"{options.corpus} has no study.csv")

    print(f"On {len(os.sched_getaffinity(0))} cores.\n")
    print_line(COLUMNS)
    print_line(["---"] * len(COLUMNS))
    has_failure = any(re.search(options.filter, name) for name in unavailable)
    for name in selected:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for row in JOBS[name](Bench(options.binary.absolute(), options.corpus, Path(scratch))):
                    print_line(format_row(row))
            except Exception:  # noqa: BLE001 (The remaining jobs must still run.)
                print(f"{name} failed:\n{traceback.format_exc()}", file=sys.stderr)
                has_failure = True
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main())
