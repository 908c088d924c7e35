"""The user's files that a result depends on, as they were when its job used them."""

import hashlib
import importlib
import json
import os
import re
import sys
import sysconfig
import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from rummy_agents._support.neighbours import use_imports_from
from rummy_env._support.checks import InputError
from rummy_env._support.files import read_document, write_atomically

FORMAT = "rummy-env/files"
VERSION = 1
FILES = "files.json"

# How a job can use a path. A module is `IMPORTED` by its name, and its state is where that name leads.
OPENED, LOOKED_FOR, LISTED, DATED, IMPORTED = "opened", "looked for", "listed", "dated", "imported"

_MAX_BYTES = 2**28
_NAMED = 5  # Files in one message.
# What a stopped command leaves among the user's files.
_OUR_NOTES = re.compile(r"position-[0-9a-f]{8}\.json|.+\.unfinished(\.files)?\.json")
_PACKAGES = (sys.modules[name].__path__[0] for name in ("rummy_env", "rummy_agents"))
# As `pip install --target` fills them.
_TARGETS = (
    str(path)
    for path in map(Path.absolute, map(Path, sys.path))
    if any(path.glob("*.dist-info")) and path != Path.cwd()
)
_INSTALLED = tuple(folder + os.sep for folder in (sysconfig.get_path("stdlib"), *_PACKAGES, *_TARGETS))


class Use(NamedTuple):
    how: str
    name: str  # A path within the current folder is relative, so that the folder can be moved.
    state: str | None
    is_sure: bool  # If not, the job may only have used the file, or it wrote the file itself.


def changed(uses: Iterable[Use], base: Path | None = None, only_sure: bool = False) -> str:
    """The names of what is no longer as the job found it, for a message. Empty if nothing has changed."""
    importlib.invalidate_caches()
    base, entries = base or Path.cwd(), search_path()
    names = {
        f"the module {use.name}" if use.how == IMPORTED else use.name: None
        for use in sorted(uses, key=lambda use: use.how != OPENED)
        if (use.is_sure or not only_sure) and state_of(use.how, use.name, base, entries) != use.state
    }
    return ", ".join(list(names)[:_NAMED]) + (" and more" if len(names) > _NAMED else "")


def save_uses(folder: Path, uses: Sequence[Use], name: str = FILES) -> None:
    document = {"format": FORMAT, "version": VERSION, "uses": uses}
    write_atomically(folder / name, json.dumps(document) + "\n")


def load_uses(folder: Path, name: str = FILES) -> list[Use] | None:
    """None if the folder has no record."""
    if not (folder / name).exists():
        return None
    document = read_document(folder / name, FORMAT, VERSION, _MAX_BYTES)
    try:
        return [Use(*row) for row in document["uses"]]
    except (KeyError, TypeError):
        raise InputError(f"Cannot read {folder / name}: it is damaged") from None


def require_unchanged(folder: Path, base: Path | None = None) -> None:
    """For work that cannot be done again, only taken further. `base` is the folder in which it began."""
    if names := changed(load_uses(folder) or (), base):
        raise InputError(
            f"{folder} depends on files that have changed since: {names}. Restore them, or start again with "
            f"another --out. If the change alters no result, delete {folder / FILES}"
        )


def state_of(how: str, name: str, base: Path, entries: Sequence[str]) -> str | None:
    """None stands for a file that is absent."""
    if how == IMPORTED:
        return _origin(name, base, entries)
    path = base / name
    try:
        if how == LISTED:
            names = sorted(file.name for file in path.iterdir() if is_visible(file.name))
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if how == DATED:
            return "{0.st_size} bytes, written {0.st_mtime_ns}, changed {0.st_ctime_ns}".format(path.stat())
        if path.is_file():
            return sha256_of(path)
        return f"a link to {path.readlink()}" if path.is_symlink() else "a folder" if path.exists() else None
    except (OSError, ValueError):
        return None


def sha256_of(file: Path) -> str:
    """A file may change twice within one tick of the disk's clock, so a fresh one is always read."""
    found = file.stat()
    tick = found.st_ctime_ns if time.time() - found.st_ctime > 2 else time.monotonic_ns()
    return _sha256(file, found.st_ino, found.st_size, found.st_mtime_ns, tick)


@lru_cache(4096)
def _sha256(file: Path, *_: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _origin(module: str, base: Path, entries: Sequence[str]) -> str | None:
    """Editable installs may have finders of their own."""
    others = (finder.find_spec(module, None) for finder in sys.meta_path if finder is not PathFinder)
    found = PathFinder.find_spec(module, [*entries, str(base)]) or next(filter(None, others), None)
    if not found or not (found.has_location or found.submodule_search_locations):
        return None
    places = (
        [found.origin] if found.origin else found.submodule_search_locations or ()
    )  # A namespace package.
    names = (
        "installed" if is_installed(place) else relative(Path(place).absolute(), base) for place in places
    )
    return ", ".join(dict.fromkeys(names))


def search_path() -> list[str]:
    """`sys.path` without any bot's own folder, in a form that no `os.chdir` changes."""
    use_imports_from(None)
    return [str(Path(entry).absolute()) for entry in sys.path]


def relative(path: Path, base: Path) -> str:
    return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()


def is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__" and not _OUR_NOTES.fullmatch(name)


def is_installed(file: str) -> bool:
    """Whether this file is Python's, an installed package's or ours."""
    return f"{file}{os.sep}".startswith((*_INSTALLED, "<frozen")) or any(
        f"{os.sep}{folder}-packages" in file for folder in ("site", "dist")
    )
