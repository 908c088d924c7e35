"""What a run folder says about how it was started."""

import json
import platform
import sys
from importlib import metadata
from pathlib import Path

import yaml

from rummy_agents._support.folders import require_empty
from rummy_agents._support.result_files import RUN
from rummy_agents._training.config import Config
from rummy_agents._training.run.stopping import resume_command
from rummy_env import __version__
from rummy_env._games import spec_of
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import parse_document, read_text, write_atomically

FORMAT = "rummy-env/run"
VERSION = 1
CONFIG = "config.yaml"

_MAX_ABOUT = 2**20
_LIBRARIES = ("numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium")


def require_unused(folder: Path) -> None:
    require(
        not (folder / CONFIG).exists(),
        f"{folder} holds a run: choose another --out, or go on with {resume_command(folder)}",
    )
    require_empty(folder)


def write_config(folder: Path, config: Config) -> None:
    """With every default written out, so that later releases read the same run from it."""
    write_atomically(folder / CONFIG, yaml.safe_dump(config.model_dump(), sort_keys=False))


def describe(folder: Path, config: Config) -> None:
    """Write how the run was started, or check that this release can read it."""
    if (folder / RUN).exists():
        try:
            parse_document(read_text(folder / RUN, "file", _MAX_ABOUT), FORMAT, VERSION, _MAX_ABOUT)
        except InputError as error:
            raise InputError(f"Cannot read {folder / RUN}: {error}") from None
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
    write_atomically(folder / RUN, json.dumps(about, indent=2) + "\n")
