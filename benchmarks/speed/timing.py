"""Running the subjects in turn, round after round, so that a drift in the machine's speed hits all alike."""

import json
import os
import subprocess
import sys
import venv
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console
from rich.progress import track

from benchmarks.speed.rows import SUBJECTS, Subject

ROOT = Path(__file__).parents[2]
SECONDS_A_TURN = 0.3
PETTINGZOO_PINS = ("pettingzoo==1.26.1", "rlcard==1.2.0", "pygame-ce")

Turn = dict[str, float]  # The work done, and the wall and CPU seconds that it took.


def take_turns(names: list[str], rounds: int, other: Path | None = None) -> dict[str, list[Turn]]:
    """Only one worker runs at any time: the others wait for their input."""
    turns: dict[str, list[Turn]] = {name: [] for name in names}
    console = Console(stderr=True)
    with ExitStack() as stack:
        workers = {}
        for name in track(names, "Warming up", console=console, auto_refresh=False):
            workers[name] = stack.enter_context(_worker(SUBJECTS[name], other))
            _answer(name, workers[name])
        for _ in track(range(rounds), "Timing", console=console, auto_refresh=False):
            for name, worker in workers.items():
                print(SECONDS_A_TURN, file=worker.stdin, flush=True)
                turns[name].append(_answer(name, worker))
    return turns


def environment_for(checkout: Path) -> dict[str, str]:
    """For a process that runs with `python -P`, and takes the packages from this checkout."""
    paths = os.pathsep.join(map(str, (checkout, checkout / "agents")))
    return {**os.environ, "PYTHONPATH": paths, "OMP_NUM_THREADS": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


def _worker(subject: Subject, other: Path | None) -> subprocess.Popen[str]:
    python = _pettingzoo_python() if subject.loop == "peers.pettingzoo" else sys.executable
    return subprocess.Popen(
        [python, "-P", Path(__file__).with_name("worker.py"), subject.loop, json.dumps(subject.keywords)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env=environment_for(other if other and subject.is_other else ROOT),
    )


def _answer(name: str, worker: subprocess.Popen[str]) -> Turn:
    line = worker.stdout.readline() if worker.stdout else ""
    if not line:
        sys.exit(f"The benchmark {name!r} failed: its error is above.")
    return json.loads(line)


def _pettingzoo_python() -> Path:
    """A venv with a PettingZoo that still has Gin, made on first use."""
    folder = ROOT / ".venv-pettingzoo"
    python, stamp = folder / ("Scripts" if os.name == "nt" else "bin") / "python", folder / "installed"
    if not stamp.exists() or tuple(stamp.read_text().split()) != PETTINGZOO_PINS:
        print(f"Installing {', '.join(PETTINGZOO_PINS)} in {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True)
        install = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*install, *PETTINGZOO_PINS], stdout=sys.stderr).returncode:
            sys.exit("PettingZoo's gin could not be installed. Only the row `pettingzoo` needs it.")
        stamp.write_text(" ".join(PETTINGZOO_PINS))
    return python
