"""Reading files of limited size, and writing files whole or not at all."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rummy_env._support.checks import InputError, require, shown

PathLike = str | os.PathLike[str]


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
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same suffix, which takes the place of `path` if the block succeeds."""
    target = Path(path)
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"{target} is a device or a pipe: name an ordinary file")
    temporary = target.with_name(f".partial-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(target)) from None
    finally:
        if temporary.exists():
            temporary.unlink()


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
