"""Run folders: made once, and written by one process at a time."""

import json
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import filelock
import yaml

from rummy_agents._folders import require_empty
from rummy_agents._training.config import Config
from rummy_agents._training.stopping import resume_command
from rummy_env import __version__
from rummy_env._checks import InputError, require
from rummy_env._files import parse_document, read_text, write_atomically
from rummy_env._games import spec_of

FORMAT = "rummy-env/run"
VERSION = 1
CONFIG = "config.yaml"
ABOUT = "run.json"

_LOCK = ".lock"
_MAX_ABOUT = 2**20
_LIBRARIES = ("numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium")


def fresh_folder(name: str) -> Path:
    """A folder under `runs/` that nobody else has."""
    stem, attempt = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}", 1
    while True:
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        folder.parent.mkdir(exist_ok=True)
        try:
            folder.mkdir()
        except FileExistsError:
            attempt += 1
        else:
            return folder


def require_unused(folder: Path) -> None:
    require(
        not (folder / CONFIG).exists(),
        f"{folder} holds a run: choose another --out, or go on with {resume_command(folder)}",
    )
    require_empty(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, however that happens."""
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {folder}") from None
    try:
        for leftover in folder.glob("**/.partial-*"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def write_config(folder: Path, config: Config) -> None:
    """With every default written out, so that later releases read the same run from it."""
    write_atomically(folder / CONFIG, yaml.safe_dump(config.model_dump(), sort_keys=False))


def describe(folder: Path, config: Config) -> None:
    """Write how the run was started, or check that this release can read it."""
    if (folder / ABOUT).exists():
        try:
            parse_document(read_text(folder / ABOUT, "file", _MAX_ABOUT), FORMAT, VERSION, _MAX_ABOUT)
        except InputError as error:
            raise InputError(f"Cannot read {folder / ABOUT}: {error}") from None
        return
    versions = {"rummy-env": __version__, "python": platform.python_version()}
    about = {
        "format": FORMAT,
        "version": VERSION,
        "environment": spec_of(config.main_rules).version,
        "seed": config.seed,
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
    }
    write_atomically(folder / ABOUT, json.dumps(about, indent=2) + "\n")
