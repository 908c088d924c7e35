"""An agent that is given by its file, as in `alice/bot.py:policy`."""

import hashlib
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from rummy_agents._support.importing import attribute_of
from rummy_agents._support.neighbours import put_on_path
from rummy_env._support.checks import FAILURES, InputError, require, what_and_where

_MAX_BYTES = 2**28


class Imported(NamedTuple):
    found: Any
    folder: Path | None  # The one to put in force while it plays.
    sha256: str


def split_source(spec: str) -> tuple[str, str] | None:
    """The file and the attribute, which may be empty, if the spec names a Python file."""
    parts = re.fullmatch(r"(.+\.py)(?::([\w.]*))?", spec, re.DOTALL | re.IGNORECASE)
    return parts and (parts[1], parts[2] or "")


def import_source(file: str, attribute: str) -> Imported:
    """Run a file as a module of its own, with its folder on the search path as a script has it.

    It is run anew each time, from the very bytes that are hashed.
    """
    path = Path(os.path.abspath(os.path.expanduser(file)))  # noqa: PTH100, PTH111 - these take any text
    require(os.path.isfile(path), f"There is no file {file!r} in {Path.cwd()}")  # noqa: PTH113
    require(attribute, f"Name the player in {file} too, as in {file}:policy")
    require(path.stat().st_size <= _MAX_BYTES, f"{file} is larger than the limit of {_MAX_BYTES:,} bytes")
    source, folder = path.read_bytes(), put_on_path(path.parent)
    sys.audit("rummy.source", path)  # For the record of files.
    name = f"_agent_{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    recipe = importlib.util.spec_from_loader(name, None, is_package=True)
    assert recipe
    recipe.submodule_search_locations = [str(path.parent)]  # For `from . import utils`.
    sys.modules[name] = module = importlib.util.module_from_spec(recipe)
    module.__file__ = str(path)
    importlib.invalidate_caches()
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except FAILURES as error:
        raise InputError(f"Cannot import {file}: {what_and_where(error)}") from error
    return Imported(attribute_of(module, attribute, file), folder, hashlib.sha256(source).hexdigest())
