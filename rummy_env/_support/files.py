"""Reading files of limited size, and writing files whole or not at all."""

import errno
import json
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rummy_env._support.checks import InputError, require, shown

PathLike = str | os.PathLike[str]

# What a killed process may have left in a folder that it owned.
LEFTOVERS = f".partial-{'[0-9a-f]' * 8}*"

_PAUSES = (0.02, 0.1, 0.4)  # In seconds, between tries to replace a file that is in use.

_owned: list[Path] = []


class NewerVersionError(InputError):
    """A file is in a version of its format that this release does not know. It need not be damaged."""


def read_text(path: PathLike, what: str, limit: int) -> str:
    """A text file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit:,} bytes")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError(f"The {what} {path} is not UTF-8 text") from None


def parse_document(text: str | bytes, form: str, newest: int, limit: int) -> dict[str, Any]:
    """One of our JSON documents, whose `format` is `form` and whose `version` we can read."""
    if not isinstance(text, str | bytes):
        raise InputError(f"Expected JSON text, not {shown(text)}")
    if len(text) > limit:
        raise InputError(f"it is larger than the limit of {limit:,} bytes")
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"it is cut short or is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != form:
        raise InputError(f"its format is not {form!r}")
    check_version(document.get("version"), newest)
    return document


def require_keys(mapping: Any, keys: list[str], what: str) -> None:
    require(isinstance(mapping, dict), f"{what} is not a mapping")
    for key in keys:
        require(key in mapping, f"{what} has no {key!r}")
    for key in mapping:
        require(key in keys, f"{what} has the unknown key {shown(key)}")


def check_version(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"its version is {shown(version)}, not a whole number from 1")
    if version > newest:
        raise NewerVersionError(
            f"its version {shown(version)} is newer than {newest}: upgrade rummy-env to read it"
        )


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """In this block we choose the names in `folder`, so a link there is replaced and never followed."""
    _owned.append(folder := folder.absolute())
    try:
        yield
    finally:
        _owned.remove(folder)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same suffix, whose content goes to `path` if the block succeeds.

    Unless we are `owning` its folder, `path` is written through: to a link's target, a pipe or a device.
    """
    named = Path(path)
    try:
        if any(map(named.absolute().is_relative_to, tuple(_owned))):
            writer = _renamed(named, f".partial-{secrets.token_hex(4)}{named.suffix}")
        elif _must_stay(named):
            writer = _poured(named)
        else:
            target = Path(os.path.realpath(named))
            writer = _renamed(target, f".partial-named-{secrets.token_hex(4)}{named.suffix}")
        with writer as temporary:
            yield temporary
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(named)) from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(readable(content).encode() if isinstance(content, str) else content)


def readable(text: str) -> str:
    """A name that the locale could not decode is read as UTF-8, so that it can be written and drawn."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").decode()


def _must_stay(path: Path) -> bool:
    """Whether a new file cannot take this one's place: others would go on using the old one."""
    if not path.is_file():
        return path.exists() and not path.is_dir()
    folder = path.resolve().parent
    return path.stat().st_nlink > 1 or _own_stream(path) is not None or not os.access(folder, os.W_OK)


def _own_stream(path: Path) -> int | None:
    """The descriptor of standard output or error, if `path` leads there, as `/dev/stdout` does."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if path.stat().st_ino and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _poured(target: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield (temporary := Path(folder, f"whole{target.suffix}"))
        stream = _own_stream(target)
        with temporary.open("rb") as whole, open(stream or target, "wb", closefd=not stream) as out:
            shutil.copyfileobj(whole, out)


@contextmanager
def _renamed(target: Path, temporary_name: str) -> Iterator[Path]:
    temporary = target.parent / temporary_name
    try:
        temporary.touch(exist_ok=False)
        if target.is_file() and not target.is_symlink():
            with suppress(OSError, AttributeError):  # Not every system has modes and owners.
                shutil.copymode(target, temporary)
                os.chown(temporary, target.stat().st_uid, target.stat().st_gid)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        _rename(temporary, target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _rename(temporary: Path, target: Path) -> None:
    """A file that a reader has open on Windows, or that is mounted by itself, can only be written into."""
    for pause in _PAUSES:
        try:
            temporary.replace(target)
            return
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EBUSY) or target.is_symlink():
                raise
            time.sleep(pause)
    shutil.copyfile(temporary, target)
