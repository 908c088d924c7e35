"""Peak memory and time of `rummy eval`, from a thousand hands to a million, with a CSV row for each deal."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

HANDS = (1_000, 10_000, 100_000, 1_000_000)


def measure(hands: int, rows: Path) -> tuple[float, float]:
    """The largest resident size seen, in MB, and the CPU seconds of a process of its own."""
    words = ["eval", "expert", "greedy", "--deals", str(hands // 2), "--rows", str(rows)]
    process = psutil.Popen([sys.executable, "-m", "rummy_agents", *words], stdout=subprocess.DEVNULL)
    peak = seconds = 0.0
    while process.poll() is None:
        try:
            peak, seconds = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            break
        time.sleep(0.02)
    if process.wait():
        sys.exit("rummy eval failed")
    return peak / 1e6, seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.csv")
        measure(2, rows)  # Compiling takes more memory than any evaluation.
        print("| Hands | Peak memory | CPU time |\n|---|---|---|")
        for hands in HANDS:
            print("| {:,} | {:.0f} MB | {:.1f} s |".format(hands, *measure(hands, rows)), flush=True)


if __name__ == "__main__":
    main()
