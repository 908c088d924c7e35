"""Reading files of limited size, and writing files whole or not at all."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from boltons.fileutils import atomic_save

from rummy_env._support.checks import InputError, require, short_repr

PathLike = str | os.PathLike[str]

# What a killed process may have left in a folder that it owned.
LEFTOVERS = f".partial-{'[0-9a-f]' * 8}*"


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


def read_document(path: PathLike, form: str, newest: int, limit: int = 2**24) -> dict[str, Any]:
    """The file's document, as `parse_document` gives it. An error names the file."""
    text = read_text(path, "file", limit)
    with reading(path):
        return parse_document(text, form, newest, limit)


@contextmanager
def reading(what: object) -> Iterator[None]:
    """An `InputError` in this block gets "Cannot read <what>" in front."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"Cannot read {what}: {error}") from None


def parse_document(text: str | bytes, form: str, newest: int, limit: int) -> dict[str, Any]:
    """One of our JSON documents, whose `format` is `form` and whose `version` we can read."""
    if not isinstance(text, str | bytes):
        raise InputError(f"Expected JSON text, not {short_repr(text)}")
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
        require(key in keys, f"{what} has the unknown key {short_repr(key)}")


def check_version(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"its version is {short_repr(version)}, not a whole number from 1")
    if version > newest:
        raise NewerVersionError(
            f"its version {short_repr(version)} is newer than {newest}: upgrade rummy-env to read it"
        )


@contextmanager
def replacing(path: PathLike, follow_links: bool = False) -> Iterator[Path]:
    """A temporary path with the same suffix, whose content goes to `path` if the block succeeds.

    A path that the user named may `follow_links`, and may be a pipe or a device. In a folder of results we
    choose the names, so a link there is replaced: it could lead to any file.
    """
    path = Path(path)
    if follow_links and path.exists() and not path.is_file():
        yield path
        return
    target = path.resolve() if follow_links else path
    # A file that the user named is no leftover, even if it lies in a folder that another process takes.
    part = f".partial-{'named-' * follow_links}{secrets.token_hex(4)}{path.suffix}"
    try:
        with atomic_save(str(target), part_file=part):
            yield target.parent / part
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def write_atomically(path: PathLike, content: str | bytes, follow_links: bool = False) -> None:
    with replacing(path, follow_links) as temporary:
        temporary.write_bytes(
            content.encode(errors="backslashreplace") if isinstance(content, str) else content
        )
