"""Measure speed and memory beside the peers, and print the figures.

A run of all rows also writes benchmarks/results.json, and the figures and chart of docs/performance.md.
"""

import argparse
import json
import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import costs, report
from benchmarks.speed.rows import RATIOS, ROWS, SUBJECTS
from benchmarks.speed.timing import ROOT, take_turns
from rummy_env._support.checks import InputError, one_of, require, require_extra, whole_number
from rummy_env._support.files import replacing, write_atomically

PACKAGES = ("numba", "numpy", "torch", "sb3-contrib", "open_spiel", "rlcard")


def measure(rows: list[str], rounds: int, clock: str, other: Path | None) -> report.Results:
    needed = {name for ratio in RATIOS if ratio.row in rows for name in (ratio.subject, ratio.against)}
    return {
        "version": 1,
        "machine": f"{os.cpu_count()} cores of {_processor()}, {platform.system()}",
        "versions": {"Python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
        "rows": rows,
        "clock": clock,
        "turns": take_turns([name for name in SUBJECTS if name in needed], rounds, other) if needed else {},
        "memory": costs.memory() if "memory" in rows else {},
        "starts": costs.starts() if "start" in rows else {},
        "other": _commit_of(other) if other else "",
        "other starts": costs.cold_starts(other) if other and "beside" in rows else {},
    }


def publish(results: report.Results) -> None:
    from benchmarks.speed.chart import draw_chart

    page = ROOT / "docs" / "performance.md"
    write_atomically(ROOT / "benchmarks" / "results.json", json.dumps(results) + "\n")
    write_atomically(page, report.page_with(page.read_text("utf-8"), results))
    with replacing(ROOT / "docs" / "images" / "performance.png") as path:
        draw_chart(results, path)


def _commit_of(checkout: Path) -> str:
    """Or its folder's name, if it is no repository."""
    asked = subprocess.run(
        ["git", "-C", checkout, "rev-parse", "--short", "HEAD"], capture_output=True, text=True
    )
    return asked.stdout.strip() or checkout.name


def _processor() -> str:
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", facts.read_text() if facts.exists() else "")
    return named[1] if named else platform.processor() or platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {', '.join(ROWS)}")
    parser.add_argument("--rounds", type=int, default=11, help="turns of each subject (11)")
    parser.add_argument("--cpu-time", action="store_true", help="use CPU time, on a busy machine")
    parser.add_argument(
        "--beside", type=Path, metavar="CHECKOUT", help="another checkout, for the row `beside`"
    )
    arguments = parser.parse_args()
    try:
        require_extra("dev", "Benchmarking", "pyspiel", "rlcard", "sb3_contrib", "matplotlib")
        other = arguments.beside and arguments.beside.resolve()
        rows = [one_of("row", row, ROWS) for row in arguments.rows]
        require(other or "beside" not in rows, "The row `beside` needs --beside CHECKOUT")
        require(not other or (other / "rummy_env").is_dir(), f"{other} is no checkout of rummy-env")
        rows = rows or [row for row in ROWS if other or row != "beside"]
        rounds = whole_number("--rounds", arguments.rounds, 1)
    except (InputError, ImportError) as error:
        parser.exit(2, f"{error}\n")
    results = measure(rows, rounds, "cpu" if arguments.cpu_time else "wall", other)
    if not arguments.rows:
        publish(results)
    print(report.figures(results), end="")


if __name__ == "__main__":
    main()
