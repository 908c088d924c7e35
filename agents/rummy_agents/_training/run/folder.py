"""What a run folder says about how it was started."""

import json
import os
import platform
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from rummy_agents._networks.weights import Weights
from rummy_agents._support.folders import require_empty
from rummy_agents._support.result_files import RUN
from rummy_agents._support.yaml import MAX_BYTES, read_yaml, yaml_text
from rummy_agents._training.config import VERSION as CONFIG_VERSION
from rummy_agents._training.config import Config
from rummy_agents._upgrade import first_run_config
from rummy_env import __version__
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import read_document, read_text, write_atomically
from rummy_env.games import spec_of

FORMAT = "rummy-env/run"
VERSION = 2  # Version 1 had no `started_in`.
CONFIG = "config.yaml"

_LIBRARIES = ("numpy", "numba", "torch")


def resume_command(folder: Path) -> str:
    words = ["rummy", "train", "--resume", str(folder)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def require_unused(folder: Path) -> None:
    require(
        not (folder / CONFIG).exists(),
        f"{folder} holds a run: choose another --out, or continue it with {resume_command(folder)}",
    )
    require_empty(folder)


@contextmanager
def side_file(path: Path, warn: bool = True) -> Iterator[None]:
    """A file that the run can do without."""
    try:
        yield
    except OSError as error:
        if warn:
            warnings.warn(f"Cannot write {path}: {error.strerror}. The run goes on", stacklevel=3)


def config_text(config: Config) -> str:
    """With every default written out, so that later releases read the same run from it."""
    return yaml_text(config.model_dump() | {"version": CONFIG_VERSION})


def read_config(folder: Path) -> dict[str, Any]:
    values = read_yaml(folder / CONFIG, "config")
    if "versions" in values:
        return values
    return first_run_config(read_text(folder / CONFIG, "config", MAX_BYTES))


def started_in(folder: Path) -> Path | None:
    """The folder that the run's relative paths start from, if that is known and is not the current one."""
    way = read_document(folder / RUN, FORMAT, VERSION).get("started_in") if (folder / RUN).exists() else None
    origin = Path(os.path.normpath(folder.resolve() / way)) if isinstance(way, str) else None
    return None if origin == Path.cwd() else origin


def steps_of(path: Path) -> int:
    """How long the weights in this file were trained, or 0 if it cannot be read."""
    with suppress(InputError, OSError):
        return Weights.load(path).header.steps
    return 0


def describe(folder: Path, config: Config) -> None:
    """Write how the run was started. The way back to here is relative, so the two can move together."""
    same_drive = Path.cwd().anchor == folder.resolve().anchor
    way = os.path.relpath(Path.cwd(), folder.resolve()) if same_drive else Path.cwd()
    versions = {"rummy-env": __version__, "python": platform.python_version()}
    about = {
        "format": FORMAT,
        "version": VERSION,
        "environment": spec_of(config.main_rules).version,
        "seed": config.seed,
        "command": [Path(sys.argv[0]).name, *sys.argv[1:]],
        "started_in": Path(way).as_posix(),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
    }
    write_atomically(folder / RUN, json.dumps(about, indent=2) + "\n")
