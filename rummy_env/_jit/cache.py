"""Machine code on disk, so that only a kernel's first use waits for the compiler.

Numba's own cache watches only the file that a kernel is written in, and loads a damaged file unchecked.
Here a folder is named after everything that the machine code depends on, and each file has a checksum.
"""

import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler import CompileResult

from rummy_env._support.checks import InputError
from rummy_env._support.files import write_atomically

# The parts of `rummy_env` that compiled code is made from. A name that is missing raises.
SOURCES = ("_jit", "_engine", "_games", "cards.py")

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
        file = self._file(signature)
        data = file.read_bytes() if os.access(file, os.R_OK) else b""
        checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(code).digest():
            _require_writable(self._folder)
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
            write_atomically(self._file(signature), hashlib.sha256(code).digest() + code)

    def _file(self, signature: Any) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(str(signature).encode()).hexdigest()[:12]}.bin"


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write the compiled engine to {folder}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to"
        ) from None


@functools.cache
def cache_folder(package: str) -> Path:
    """The folder for the kernels of this package."""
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
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    return Path(root, "rummy-env", digest.hexdigest()[:16])


def _sources_in(part: Traversable) -> Iterator[bytes]:
    """They are read as resources, since the package may be in a zip archive."""
    if part.name == "words.py":  # A game's texts, which no compiled code reads.
        return
    if part.name.endswith(".py"):
        yield part.read_bytes()
        return
    for entry in sorted(part.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py") or (entry.is_dir() and entry.name != "__pycache__"):
            yield from _sources_in(entry)
