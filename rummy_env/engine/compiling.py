"""How functions are compiled, and where the machine code is kept."""

import functools
import hashlib
import os
import pickle
import sys
import tempfile
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from rummy_env.engine.linking import linking_options

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts and division checks.
_PLAIN = {"_nrt": False, "error_model": "numpy"}
_PART, _WHOLE = linking_options()
OPTIONS = {**_PLAIN, **_PART}
_KERNEL_OPTIONS = {**_PLAIN, **_WHOLE, "nogil": True, "no_cfunc_wrapper": True}

_PACKAGE = Path(__file__).parents[1]
_LOCK = threading.Lock()


def compiled(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return register_jitable(**OPTIONS)(function)


@functools.cache
def kernel(function: Callable[..., Any], game: str = "") -> Callable[..., Any]:
    """`function` as an entry point from Python: compiled on first call, cached on disk, free of the GIL.

    Each game gets its own copy under its own name. So a cache file only ever holds one signature,
    and processes that compile at the same time all write the same thing.
    """
    copy = types.FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__qualname__}_{game}"
    dispatcher: Any = numba.njit(**_KERNEL_OPTIONS)(copy)
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    if folder is not None:
        with _LOCK, _caching_in(folder):
            dispatcher._cache = _ForgivingCache(copy)
    _NOTICE.kernels.add(dispatcher)
    return dispatcher


class _ForgivingCache(FunctionCache):
    """A file that a crash cut short, or a full disk, costs a compilation and stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


@contextmanager
def _caching_in(folder: Path) -> Iterator[None]:
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before


@functools.cache
def _cache_folder(home: Path) -> Path | None:
    """A writable folder named after all compiled sources: Numba itself watches only a kernel's own file."""
    sources = {*_PACKAGE.glob("engine/**/*.py"), *_PACKAGE.glob("bots/**/*.py"), *home.glob("*.py")}
    sources |= {_PACKAGE / "actions.py", _PACKAGE / "cards.py"}
    # Machines of several kinds may share a home folder.
    target = (
        numba.config.CPU_NAME or get_host_cpu_name(),
        numba.config.CPU_FEATURES or get_host_cpu_features(),
    )
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK} {target}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    for root in _cache_roots():
        folder = root / digest.hexdigest()[:16]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def _cache_roots() -> Iterator[Path]:
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable], "rummy-env")
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - unlike Path.home(), it never raises
    if home.is_absolute():
        yield home / ".cache" / "rummy-env"
    yield _PACKAGE / "__pycache__"


class _CompileNotice(event.Listener):
    """Says once why the program waits."""

    def __init__(self) -> None:
        self.kernels: set[Any] = set()
        self.said = False

    def on_start(self, happening: Any) -> None:
        if not self.said and happening.data["dispatcher"] in self.kernels:
            self.said = True
            print("rummy-env: compiling the engine; later runs load it from a cache.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
