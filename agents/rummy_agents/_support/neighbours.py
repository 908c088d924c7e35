"""`a/bot.py` and `b/bot.py` may each put their folder on `sys.path`, and import a `utils` of their own.

Python keeps one module of each name. So one folder is in force at a time, and what the others have put on
the path, and imported from there, is set aside until their turn.
"""

import os
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType

from rummy_env._support.checks import is_library

Modules = dict[str, ModuleType]


@dataclass
class _Folder:
    path: Path
    names: dict[str, set[str]] = field(default_factory=dict)  # What each entry of `sys.path` offers.
    entries: list[str] = field(default_factory=list)
    modules: Modules = field(default_factory=dict)
    hidden: Modules = field(default_factory=dict)  # The user's other modules, whose names it has too.
    shared: set[str] = field(default_factory=lambda: set(sys.path))  # Such as a venv within the folder.
    claimed: set[str] = field(default_factory=set)  # What its bots have put on the path.

    def enter(self) -> None:
        places = {name: _place(name) for name in self._names_near - set(self.path.parts)}
        self.hidden = _taken({name for name, place in places.items() if place and _is_users(place, name)})
        sys.path[:0] = self.entries
        sys.modules.update(self.modules)

    def leave(self) -> None:
        added = [entry for entry in sys.path if entry not in self.shared or Path(entry) == self.path]
        self.entries = [entry for entry in added if entry in self.claimed or self._holds(entry)]
        sys.path[:] = [entry for entry in sys.path if entry not in self.entries]
        found = [(name, entry) for entry in self.entries for name in self._names_in(entry)]
        self.modules = _taken({name for name, entry in found if _place(name) == Path(entry).absolute()})
        sys.modules.update(self.hidden)

    def claim(self, entries_before: Sequence[str], outside: str) -> None:
        """While the bot's own current folder is in force. The project's folder stays everyone's."""
        for place, entry in enumerate(sys.path):
            full = Path(entry).resolve()
            is_near = full.is_relative_to(outside) or full.is_relative_to(self.path.parent)
            is_everyones = Path(outside).is_relative_to(full) or is_library(str(full))
            if entry not in entries_before and is_near and not is_everyones:
                sys.path[place] = str(Path(entry).absolute())
                self.claimed.add(sys.path[place])

    def _holds(self, entry: str) -> bool:
        return Path(entry).absolute().is_relative_to(self.path)

    @cached_property
    def _names_near(self) -> set[str]:
        """Its bots may also put a folder below this one on the path, or the one above."""
        above = () if Path.cwd().is_relative_to(self.path.parent) else self.path.parent.glob("*.py")
        near = {file.stem for file in (*self.path.glob("*/*.py"), *above)}
        return self._names_in(str(self.path)) | near - {"__main__"}

    def _names_in(self, entry: str) -> set[str]:
        if entry not in self.names:
            self.names[entry] = {file.name.partition(".")[0] for file in Path(entry).glob("*")} - {"__main__"}
        return self.names[entry]


_folders: dict[Path, _Folder] = {}
_in_force: Path | None = None
_switching = threading.Lock()


@dataclass
class Workspace:
    """Enter it around a bot's code. The bot gets its own modules, and an `os.chdir` holds for it alone."""

    folder: Path | None = None  # The one to put in force.
    _own: str | None = None  # Its current folder, if it has changed that.
    _outside: str = ""
    _entries: Sequence[str] = ()  # Of `sys.path`, when the call began.
    _calls: int = 0  # Under way, since several threads may be inside.

    def __enter__(self) -> None:
        with _switching:
            use_imports_from(self.folder)
            self._calls += 1
            if self._calls == 1:
                self._outside = os.getcwd()  # noqa: PTH109 - Path.cwd() is too slow for every move
                self._entries = sys.path.copy()
                if self._own:
                    os.chdir(self._own)

    def __exit__(self, *_: object) -> None:
        with _switching:
            self._calls -= 1
            if not self._calls:
                if _in_force and _in_force == self.folder and sys.path != self._entries:
                    _folders[_in_force].claim(self._entries, self._outside)
                self._own = None if (now := os.getcwd()) == self._outside else now  # noqa: PTH109
                if self._own:
                    os.chdir(self._outside)


def folder_of(module: str) -> Path | None:
    """The folder of a module that lies below the current one."""
    path = Path(*module.split("."))
    folder = path if path.is_dir() else path.parent
    return folder.absolute() if folder.parts and folder.is_dir() else None


def put_on_path(folder: Path) -> Path | None:
    """Let modules be imported from a folder. Gives what to put in force for that from then on."""
    use_imports_from(None)
    is_everyones = folder == Path.cwd() or (folder not in _folders and str(folder) in sys.path)
    use_imports_from(None if is_everyones else folder)
    if str(folder) not in sys.path:
        sys.path.insert(len(sys.path) if is_everyones else 0, str(folder))
    return _in_force


def use_imports_from(folder: Path | None) -> None:
    global _in_force
    if folder != _in_force:
        if _in_force:
            _folders[_in_force].leave()
        if folder:
            _folders.setdefault(folder, _Folder(folder)).enter()
        _in_force = folder


def _place(name: str) -> Path | None:
    """The entry of `sys.path` in which an imported module was found."""
    known = getattr(sys.modules.get(name), "__dict__", {})
    source = next(iter(known.get("__path__", ())), None) or known.get("__file__")
    return Path(source).absolute().parent if source else None


def _is_users(place: Path, name: str) -> bool:
    return place.is_relative_to(Path.cwd()) and not is_library(f"{place / name}/")


def _taken(names: set[str]) -> Modules:
    """These modules and those inside them, out of `sys.modules`."""
    if any(hasattr(sys.modules[name], "__path__") for name in names):
        names = {name for name in sys.modules if name.partition(".")[0] in names}
    return {name: sys.modules.pop(name) for name in names}
