"""Watching which of the user's files a job uses."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rummy_agents._jobs import events
from rummy_agents._jobs.record import (
    DATED,
    IMPORTED,
    LISTED,
    LOOKED_FOR,
    OPENED,
    Use,
    is_installed,
    is_visible,
    relative,
    search_path,
    state_of,
)

_UNKNOWN = "more than one"  # A state that no file ever has again.
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/bin", "/lib", "/usr/bin", "/usr/lib", "/usr/share")
_RAM_DISK = "/dev/shm"
# The libraries for these formats open them in compiled code, which raises no event.
_NATIVE = re.compile(r"\.(onnx|bin|h5|hdf5|keras|tflite|pb|gguf|ubj|cbm|parquet|feather|arrow|mdb|duckdb)$")
_QUOTED_NAME = re.compile(r"""["']([\w./-]+\.\w+)["']""")

_as_imported: dict[Path, str | None] = {}  # The state of each module's file when this process ran it.


class Recorder:
    """Enter it around a job's work, once or many times.

    Files in `own` are the job's, and of the other `results` only those count that it opens. `base` is the
    current folder of the job, and `earlier` the record to go on from.
    """

    def __init__(
        self, own: Path, results: Path | None = None, base: Path | None = None, earlier: Iterable[Use] = ()
    ) -> None:
        self._base, self._results = (base or Path()).absolute(), (results or own).absolute()
        self._uses = {(use.how, use.name): use for use in earlier}
        self._own, self._made, self._written = own.absolute(), set[Path](), set[Path]()
        self._sought: set[Path] = set()  # To be read, and not only before a library saves there.
        self._as_left: set[tuple[str, str]] = set()  # Uses whose state is the one that the job leaves.
        self._search_path = search_path()
        self._skipped = [folder for folder in _SYSTEM if not self._base.is_relative_to(folder)]
        self._code_folders: set[Path] = set()
        self._named: set[str] = set()  # Where a package that the user named may be installed.
        self._has_hidden_reads = False

    def __enter__(self) -> "Recorder":
        events.listen(self, _HANDLERS)
        return self

    def __exit__(self, *_: object) -> None:
        events.stop_listening(self)

    def uses(self) -> list[Use]:
        """A file that the job wrote counts only if it had first sought or read what others put there."""
        written = {relative(path, self._base) for path in self._written.copy()}
        filled = {Path(name).parent.as_posix() for name in written}
        as_found = [
            use._replace(is_sure=use.is_sure and use.name not in (filled if use.how == LISTED else written))
            for key, use in self._uses.copy().items()
            if key not in self._as_left and (use.name not in written or (use.how == OPENED and use.state))
        ]
        left = sorted(self._as_left.copy())
        return as_found + [Use(how, name, self._state(how, self._base / name), False) for how, name in left]

    def _on_open(self, callers: list[str], file: Any, _: Any = None, flags: int = os.O_RDONLY) -> None:
        if not (path := self._users(file)):
            return
        is_import = any(name.endswith("get_code") for name in callers[:2])
        if is_import and path.parent.name == "__pycache__":
            # Python takes a compiled copy for good if the source's size and second are the same.
            raise events.Veto("The source is to be read, since that is what is recorded")
        is_writing = flags & (os.O_WRONLY | os.O_RDWR)
        if is_writing and (flags & os.O_TRUNC or not path.exists()):
            self._note_made(path, is_log=bool(flags & os.O_APPEND))
        if not flags & os.O_WRONLY:
            self._sought.add(path)
            self._note(OPENED, path)
        if is_writing:
            self._written.add(path)
        if is_import:
            _as_imported[path] = self._state(OPENED, path)
            self._note_source(path)

    def _on_database(self, _: list[str], address: Any) -> None:
        """SQLite does not tell whether the job writes to it."""
        if path := self._users(re.sub(r"^file:|\?.*", "", os.fsdecode(address))):
            self._note(OPENED, path, is_sure=False)

    def _on_look(self, callers: list[str], file: Any) -> None:
        """Packages look about the system for their own ends, so there only a file that they find counts."""
        if not (path := self._users(file)) or self._base.is_relative_to(path):
            return
        if path.is_relative_to(self._base) or not events.is_by_a_package(callers) or path.is_file():
            self._note(LOOKED_FOR, path)
        if all(name.partition(".")[0] in sys.stdlib_module_names for name in callers):
            self._sought.add(path)
        if all(re.search(r"\.(stat|get[mc]time)$", name) for name in callers) and path.exists():
            self._note_date(path)

    def _on_list(self, callers: list[str], folder: Any, dates_folders: bool = False) -> None:
        """The job may choose among the files by their dates, or hand one to compiled code.

        It can learn a folder's date with no event only from its own call of `os.scandir`.
        """
        if not any("_fill_cache" in name for name in callers) and (path := self._users(folder or ".")):
            self._note(LISTED, path)
            for file in path.glob("*"):
                if is_visible(file.name) and (file.is_file() or (dates_folders and not callers)):
                    self._note_date(file)

    def _on_mkdir(self, _: list[str], folder: Any, *__: Any) -> None:
        if (path := self._users(folder)) and not path.exists():
            self._made.add(path)
            self._written.add(path)

    def _on_replace(self, _: list[str], *files: Any) -> None:
        self._written.update(paths := [path for file in files if (path := self._users(file))])
        for path in paths[1:]:
            self._note_made(path)

    def _on_import(self, callers: list[str], module: str, folders: Iterable[str] | None) -> None:
        """A module may be missing, or be hidden later by another of its name."""
        if module.startswith("multiprocessing.popen_"):
            self._on_fork(callers)
        if not events.is_by_a_package(callers):
            if folders is None:
                self._note(IMPORTED, Path(self._base, module))
                folders = set(sys.path) - {*self._search_path, str(self._base)}
            for folder in folders:
                for ending in ("", ".py"):
                    if path := self._users(Path(folder, module.rpartition(".")[2] + ending)):
                        self._note(LOOKED_FOR, path)

    def _on_named_module(self, callers: list[str], module: str) -> None:
        """The user gave `module:attribute`."""
        if (package := module.partition(".")[0]) != "rummy_agents":
            self._named |= {
                f"{entry}{os.sep}{package}{end}" for entry in self._search_path for end in (".", os.sep)
            }
            self._on_import(callers, package, None)
            self._note_loaded(module.split("."))

    def _on_program(self, callers: list[str], *command: Any) -> None:
        """A subprocess, or compiled code of the user's own."""
        if not events.is_by_a_package(callers):
            parts = [one for part in command[:2] for one in (part if isinstance(part, list) else [part])]
            texts = [os.fsdecode(part) for part in parts if isinstance(part, str | bytes | os.PathLike)]
            for word in (*texts, *re.findall(r"[^\s'\"<>|;&=]+", " ".join(texts))):
                if (path := self._users(word)) and self._state(OPENED, path) and path.is_file():
                    self._note(OPENED, path, is_sure=False)
                    self._code_folders.add(path.parent)
            self._on_fork(callers)

    def _on_extension(self, callers: list[str], _: str, file: str | None, *__: Any) -> None:
        if self._users(file):
            self._on_program([], file)

    def _on_fork(self, _: list[str]) -> None:
        """Nobody can tell what another process reads, so from here on every file near the code counts."""
        if not self._has_hidden_reads:
            self._has_hidden_reads = True
            for folder in {self._base, *self._code_folders}:
                self._note_below(folder)

    def _note_made(self, path: Path, is_log: bool = False) -> None:
        """If the job had sought this file in vain, as with settings or a cache, the next job will read it."""
        self._made.add(path)
        if path in self._sought and not is_log:
            keys = {(how, relative(path, self._base)) for how in (OPENED, LOOKED_FOR)} & self._uses.keys()
            self._as_left |= {key for key in keys if self._uses[key].state is None}

    def _note_date(self, path: Path) -> None:
        if not self._results.is_relative_to(path):
            self._note(DATED, path, is_sure=False)

    def _note_source(self, source: Path) -> None:
        if source.parent not in self._code_folders:
            self._code_folders.add(source.parent)
            self._note_below(source.parent)
        self._note_loaded(re.findall(r"[^\W_]\w*", _text_of(source)))

    def _note_loaded(self, words: Iterable[str]) -> None:
        """Modules that were imported before the job raise no event. They count if its code names them."""
        names = set(words)
        for name, module in list(sys.modules.items()):
            is_named = name.rpartition(".")[2] in names
            file = getattr(module, "__dict__", {}).get("__file__") if is_named else None
            if (path := self._users(file)) and (OPENED, relative(path, self._base)) not in self._uses:
                self._note(OPENED, path, known=_as_imported.get(path) or _unless_stale(path, module))
                self._note(IMPORTED, Path(self._base, name.partition(".")[0]))
                self._note_source(path)
                for text in _QUOTED_NAME.findall(_text_of(path)):  # It may have read these.
                    for named in filter(Path.is_file, (path.parent / text, self._base / text)):
                        self._note(LOOKED_FOR, named, is_sure=False)

    def _note_below(self, top: Path) -> None:
        """The files that may be read without an event, to a depth of three folders."""
        for folder, inner, files in os.walk(top):
            is_left_out = Path(folder) != top and {"pyvenv.cfg", ".lock"} & set(files)  # A venv, or results.
            is_deep = len(Path(folder).parts) >= len(top.parts) + 3
            inner[:] = [] if is_left_out or is_deep else filter(is_visible, inner)
            counted = () if is_left_out else filter(is_visible, files)
            for name in counted:
                if _NATIVE.search(name):
                    self._note(LOOKED_FOR, Path(folder, name), is_sure=False)
                elif self._has_hidden_reads:
                    self._note(DATED, Path(folder, name), is_sure=False)
            if self._has_hidden_reads and not is_left_out:
                self._note(LISTED, Path(folder), is_sure=False)

    def _note(self, how: str, path: Path, is_sure: bool = True, known: str | None = None) -> None:
        is_result = how != OPENED and path.is_relative_to(self._results)
        is_own = path.is_relative_to(self._own) or (path in self._made and how != LISTED)
        if is_result or is_own or "__pycache__" in path.parts:
            return
        if not self._made.isdisjoint((path, *path.parents)):  # Others may fill a folder that the job made.
            self._as_left.add((how, relative(path, self._base)))
            return
        name, state = relative(path, self._base), known or self._state(how, path)
        if before := self._uses.get((how, name)):
            is_sure = is_sure or before.is_sure
            if before.state != state:  # A job may wait for a file to come or go, and be none the worse.
                is_waiting = how == LOOKED_FOR and not (before.state and state and before.is_sure)
                state, is_sure = _UNKNOWN, is_sure and not is_waiting
        self._uses[how, name] = Use(how, name, state, is_sure)

    def _state(self, how: str, path: Path) -> str | None:
        return state_of(how, relative(path, self._base), self._base, self._search_path)

    def _users(self, file: Any) -> Path | None:
        """The absolute path, unless it is a library's or the system's, or `file` is a descriptor."""
        if not isinstance(file, str | bytes | os.PathLike):
            return None
        text = str(path := Path(os.fsdecode(file)).absolute())
        if is_installed(text):
            return path if text.startswith(tuple(self._named)) else None
        is_systems = any(map(path.is_relative_to, self._skipped)) and not path.is_relative_to(_RAM_DISK)
        return None if is_systems else path


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": Recorder._on_open,
    "sqlite3.connect": Recorder._on_database,
    "os.listdir": Recorder._on_list,
    "os.scandir": partial(Recorder._on_list, dates_folders=True),
    "os.mkdir": Recorder._on_mkdir,
    "os.rename": Recorder._on_replace,
    "os.remove": Recorder._on_replace,
    "os.fork": Recorder._on_fork,
    "os.system": Recorder._on_program,
    "os.posix_spawn": Recorder._on_program,
    "subprocess.Popen": Recorder._on_program,
    "ctypes.dlopen": Recorder._on_program,
    "import": Recorder._on_extension,
    "rummy.save": partial(Recorder._on_open, flags=os.O_WRONLY | os.O_TRUNC),
    "rummy.look": Recorder._on_look,
    "rummy.import": Recorder._on_import,
    "rummy.named_module": Recorder._on_named_module,
    "rummy.loaded_module": lambda recorder, _, module: recorder._note_loaded(module.split(".")),
    "rummy.source": lambda recorder, _, path: recorder._note_source(path),
}


def _text_of(source: Path) -> str:
    with suppress(OSError):
        return source.read_text("utf-8", "replace")
    return ""


def _unless_stale(source: Path, module: Any) -> str | None:
    """A module's compiled copy tells the date and size that its source had when it was imported."""
    with suppress(OSError, TypeError, AttributeError):
        header, found = Path(module.__cached__).read_bytes()[4:16], source.stat()
        numbers = (0, int(found.st_mtime), found.st_size)
        if header != b"".join((number % 2**32).to_bytes(4, "little") for number in numbers):
            return _UNKNOWN
    return None
