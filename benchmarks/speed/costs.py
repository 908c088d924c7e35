"""What is no rate: the time to the first step, and the memory of a table."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from itertools import product
from pathlib import Path

from benchmarks.speed.rows import SIZES
from benchmarks.speed.timing import ROOT, environment_for
from rummy_env import Batch, make_rules
from rummy_env.games import GAMES

WARM_STARTS = 5

_VECTOR = """import gymnasium
env = gymnasium.make_vec("rummy_env:{}", 256, opponent="expert")
env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))"""

FIRST_STEPS = {
    "`Batch`": """from rummy_env import Batch
batch = Batch()
batch.reset()
batch.step(batch.sample())""",
    "the PettingZoo loop": """from rummy_env import rummy_v0
env = rummy_v0.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())""",
    "the vector environment with its bots": _VECTOR.format("Rummy-v0"),
    "Gin's vector environment with its bots": _VECTOR.format("GinRummy-v0"),
}


def starts() -> dict[str, dict[str, list[dict[str, float]]]]:
    """For each path, one start with an empty cache, and then some with the cache that it left."""
    times = {}
    for path, script in FIRST_STEPS.items():
        print(f"Starting {path}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (_start(script, cache, ROOT, run == 0) for run in range(1 + WARM_STARTS))
        times[path] = {"warm": warm, "cold": [cold]}
    return times


def cold_starts(other: Path) -> dict[str, list[dict[str, float]]]:
    """For each of the first three paths, a start with an empty cache here, and then one in `other`."""
    times: dict[str, list[dict[str, float]]] = {}
    for path, checkout in product(list(FIRST_STEPS)[:3], (ROOT, other)):
        print(f"Starting {path} in {checkout}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as cache:
            times.setdefault(path, []).append(_start(FIRST_STEPS[path], cache, checkout, True))
    return times


def _start(script: str, cache: str, checkout: Path, compiles: bool) -> dict[str, float]:
    script += "\nimport time; print(time.time(), time.process_time())"
    environment, began = {**environment_for(checkout), "NUMBA_CACHE_DIR": cache}, time.time()
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, env=environment
    )
    if done.returncode or ("compiling" in done.stderr) != compiles:
        sys.exit(f"A start failed, or only a cold one should say that it compiles:\n{done.stderr}")
    ended, cpu = map(float, done.stdout.split())
    return {"wall": ended - began, "cpu": cpu}


def memory() -> dict[str, list[float]]:
    """For each game, encoding and each of `SIZES`, the bytes a table, with one step's arrays."""
    pairs = [(game, "plain") for game in GAMES]
    pairs += [(game, "ranked") for game, spec in GAMES.items() if "ranked" in spec.encodings]
    kinds = {f"{game}`, `{encoding}": (game, encoding) for game, encoding in pairs}
    for kind in kinds.values():
        _peak(*kind, 1)  # Loads the kernels.
    return {name: [_peak(*kind, size) / size for size in SIZES] for name, kind in kinds.items()}


def _peak(game: str, encoding: str, size: int) -> int:
    """NumPy reports its arrays to `tracemalloc`, and compiled code allocates nothing."""
    tracemalloc.start()
    batch = Batch(make_rules(game), size, encoding=encoding)
    step = batch.reset()
    batch.step(batch.sample(), out=step)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
