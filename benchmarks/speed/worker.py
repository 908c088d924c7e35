"""Times one loop, in a process of its own. It needs only the standard library, so any venv can run it.

A loop is an endless generator that yields how much work it has just done. Its first yield is not timed.
For each number of seconds on standard input, the worker answers with the work and the time that it took.
"""

import importlib
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

Loop = Iterator[int]


def run_for(loop: Loop, seconds: float) -> dict[str, float]:
    work, began, cpu_began = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - began < seconds:
        work += next(loop)
    return {"work": work, "wall": time.perf_counter() - began, "cpu": time.process_time() - cpu_began}


def serve(name: str, keywords: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # Some peers print.
    module, function = name.split(".")
    # The loops are always these, whichever checkout the packages come from.
    sys.modules["benchmarks"] = package = ModuleType("benchmarks")
    package.__path__ = [str(Path(__file__).parents[1])]
    loop = getattr(importlib.import_module(f"benchmarks.speed.{module}"), function)(**json.loads(keywords))
    next(loop)
    print("{}", file=answers, flush=True)
    for line in sys.stdin:
        print(json.dumps(run_for(loop, float(line))), file=answers, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
