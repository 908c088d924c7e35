"""Python's audit events, with some that it lacks, and who caused each."""

import os
import re
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from itertools import chain, product
from typing import Any

from rummy_agents._jobs.record import is_installed

Handlers = Mapping[str, Callable[..., None]]

# What these look at is their own business: caches of machine code, lists of modules, tracebacks.
_TOOLS = re.compile(
    r"(numba|rummy_env\._jit|importlib\.metadata|inspect|linecache|warnings|.*\.neighbours)\b"
)

# These open a file in compiled code. Each has its event, and the place of the file among its arguments.
_NATIVE_CALLS = {"safe_open": ("open", 0), "serialize_file": ("rummy.save", 1), "save": ("rummy.save", 1)}
_NATIVE_NAMES = [
    ("torch", "save"),
    *product(("safetensors", "safetensors.numpy", "safetensors.torch"), ("safe_open", "serialize_file")),
]

_listeners: dict[object, tuple[Handlers, set[int | None]]] = {}
_in_a_handler: set[int] = set()  # Threads.


class Veto(OSError):
    """A handler raises this to make the call fail."""


def listen(listener: object, handlers: Handlers) -> None:
    """From here on, call `handlers[event](listener, callers, *arguments)`.

    `callers` are the library functions between the event and the user's code. Other threads that already
    run belong to other work, and are not heard.
    """
    _install()
    _announce_native_calls()
    _listeners[listener] = handlers, {one.ident for one in threading.enumerate()} - {threading.get_ident()}


def stop_listening(listener: object) -> None:
    del _listeners[listener]


def is_by_a_package(callers: list[str]) -> bool:
    """Whether an installed package acts, rather than the user's code or ours."""
    packages = [name.partition(".")[0] for name in callers]
    outside = [name for name in packages if name not in sys.stdlib_module_names]
    return bool(outside) and outside[0] not in ("rummy_agents", "cloudpickle")


def _hear(event: str, arguments: Sequence[Any]) -> None:
    for listener, (handlers, other_threads) in list(_listeners.items()) if _listeners else ():
        if event in handlers and (thread := threading.get_ident()) not in (*other_threads, *_in_a_handler):
            _in_a_handler.add(thread)
            try:
                if (callers := _callers()) is not None:
                    handlers[event](listener, callers, *arguments)
            except (OSError, ValueError) as error:  # A bad path is for the call itself to report.
                if isinstance(error, Veto):
                    raise
            finally:
                _in_a_handler.remove(thread)


def _callers() -> list[str] | None:
    """None if a library acts for itself, as it does while it is imported."""
    callers = []
    for frame, _ in traceback.walk_stack(sys._getframe()):
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        if not is_installed(code.co_filename) or module == "__main__":
            break
        if code.co_name == "<module>" or _TOOLS.match(module):
            return None
        if module != __name__:
            callers.append(f"{module}.{code.co_name}")
    return callers


@cache
def _install() -> None:
    """For the rest of the process, since an audit hook cannot be removed."""
    sys.addaudithook(_hear)
    sys.meta_path.insert(0, _ImportEvents())
    for name in ("stat", "lstat", "access", "readlink"):
        setattr(os, name, announcing := _announcing(plain := getattr(os, name), "rummy.look"))
        for supporting in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supporting.update([announcing] if plain in supporting else [])


def _announce_native_calls() -> None:
    """In the libraries that are imported so far."""
    for module, name in _NATIVE_NAMES:
        function = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        if function and not hasattr(function, "__wrapped__"):
            setattr(sys.modules[module], name, _announcing(function, *_NATIVE_CALLS[name]))


def _announcing(function: Callable[..., Any], event: str, place: int = 0) -> Callable[..., Any]:
    @wraps(function)
    def announce(*arguments: Any, **options: Any) -> Any:
        if _listeners and options.get("dir_fd") is None:
            named = (options[key] for key in ("path", "filename", "f") if key in options)
            _hear(event, [next(chain(arguments[place:], named), None)])
        return function(*arguments, **options)

    return announce


class _ImportEvents:
    def find_spec(self, module: str, folders: Any, target: Any = None) -> None:
        _announce_native_calls()
        _hear("rummy.import", [module, folders])
