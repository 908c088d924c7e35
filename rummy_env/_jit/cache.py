"""Machine code on disk, so that only a kernel's first use waits for the compiler.

Numba's own cache watches only the file that a kernel is written in, and loads a damaged file unchecked.
Here a folder is named after everything that the machine code depends on, and each file has a checksum.
"""

import functools
import hashlib
import os
import pickle
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler import CompileResult

# The parts of `rummy_env` that compiled code is made from. A name that is missing raises.
SOURCES = ("_jit", "_engine", "_games", "actions.py", "cards.py")

# What defines each symbol of `shared_code.py`. Machine code that names one cannot be loaded without it.
SYMBOLS: dict[bytes, Callable[[], Any]] = {}

# Numba's settings that change the machine code.
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "ENABLE_AVX", "DEBUGINFO_DEFAULT")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):
    """One file for each signature. A damaged file, or a full disk, costs a compilation and stops nothing."""

    def __init__(self, module: str, name: str) -> None:
        self._folder, self._name = cache_folder(module.rpartition(".")[0]), f"{module}.{name}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            data = self._file(signature).read_bytes()
        except OSError:
            return None
        checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(code).digest():
            return None
        for symbol, define in SYMBOLS.items():
            if symbol in code:
                define()
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses that are valid in this process alone.
            return
        code = serialize.dumps(result._reduce())
        with suppress(OSError):
            file = self._file(signature)
            temporary = file.with_suffix(f".{secrets.token_hex(4)}")
            try:
                temporary.write_bytes(hashlib.sha256(code).digest() + code)
                temporary.replace(file)
            finally:
                temporary.unlink(missing_ok=True)

    def _file(self, signature: Any) -> Path:
        if self._folder is None:
            raise FileNotFoundError("No folder can be written")
        return self._folder / f"{self._name}-{hashlib.sha256(str(signature).encode()).hexdigest()[:12]}.bin"


@functools.cache
def cache_folder(package: str) -> Path | None:
    """A writable folder for the kernels of this package, or None if there is none."""
    # Machines of several kinds may share a home folder.
    processor = (
        numba.config.CPU_NAME or get_host_cpu_name(),
        numba.config.CPU_FEATURES or get_host_cpu_features(),
    )
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {processor} {settings}".encode())
    parts = [resources.files("rummy_env") / name for name in SOURCES]
    if package and not package.startswith("rummy_env."):
        parts.append(resources.files(package))
    for part in parts:
        for source in _sources_in(part):
            digest.update(source)
    for root in _roots():
        folder = root / digest.hexdigest()[:16]
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _sources_in(part: Traversable) -> Iterator[bytes]:
    """They are read as resources, since the package may be in a zip archive."""
    if part.name.endswith(".py"):
        yield part.read_bytes()
        return
    for entry in sorted(part.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py") or (entry.is_dir() and entry.name != "__pycache__"):
            yield from _sources_in(entry)


def _roots() -> Iterator[Path]:
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable], "rummy-env")
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - unlike Path.home(), it never raises
    if home.is_absolute():
        yield home / ".cache" / "rummy-env"
    yield Path(__file__).parents[1] / "__pycache__"
