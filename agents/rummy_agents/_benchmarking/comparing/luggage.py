"""What a run needs from below the current folder, when it is made on a machine that cannot see our disk."""

import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.processes import put_learner_in_force
from rummy_agents._support.neighbours import folder_of
from rummy_env._support.checks import is_library, require

MAX_BYTES = 2**28

Files = dict[str, bytes]  # By their relative paths.


class Luggage(NamedTuple):
    files: Files
    search_path: list[str]  # Relative too.


def luggage_of(job: Job) -> Luggage:
    """The user's imported modules with the `.py` files beside them, and what the settings name."""
    put_learner_in_force(job)
    here, texts = Path.cwd(), list(_texts(job.settings))
    sources = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    own = [Path(file) for file in sources if isinstance(file, str) and not is_library(file)]
    folders = {path.parent for path in own if path.is_relative_to(here)}
    folders |= {folder_of(text.partition(":")[0]) or here for text in texts if ":" in text}
    paths = {path for folder in folders for path in folder.glob("*.py") if not _is_hidden(path)}
    for named in (here / text for text in texts if text and not Path(text).is_absolute()):
        paths |= {named, *named.glob("*")} if _exists(named) else set()
    paths = {
        path for path in paths if path.is_relative_to(here) and ".." not in path.parts and path.is_file()
    }
    require(
        sum(path.stat().st_size for path in paths) <= MAX_BYTES,
        f"The files of {job.algorithm} are larger than the limit of {MAX_BYTES:,} bytes: "
        "put them on each node, and name them by absolute paths",
    )
    entries = [Path(entry).absolute() for entry in (*sys.path, ".")]
    return Luggage(
        {path.relative_to(here).as_posix(): path.read_bytes() for path in paths},
        [entry.relative_to(here).as_posix() for entry in entries if entry.is_relative_to(here)],
    )


def unpack(luggage: Luggage, current: Path) -> list[str]:
    """Write the files in a new current folder, and give the entries for `sys.path`."""
    current.mkdir()
    for name, content in luggage.files.items():
        (current / name).parent.mkdir(parents=True, exist_ok=True)
        (current / name).write_bytes(content)
    return [str(current / entry) for entry in luggage.search_path]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # A setting's text may be too long for a name.
        return False


def _is_hidden(path: Path) -> bool:
    """A file of the current folder that has a library's name is hidden here, and would hide it there."""
    found = PathFinder.find_spec(path.stem) if path.parent == Path.cwd() else None
    return bool(found and found.origin and Path(found.origin).absolute() != path)
