"""Folders for results: made once, and written by one process at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from rummy_env._support.checks import InputError, require

_LOCK = ".lock"


def require_empty(folder: Path) -> None:
    """Results never overwrite anything. Hidden files, such as a lock, do not count."""
    require(not folder.exists() or folder.is_dir(), f"{folder} is a file, not a folder")
    require(not any(folder.glob("[!.]*")), f"{folder} is not empty: choose another --out")


def fresh_folder(name: str) -> Path:
    """A folder under `runs/` that nobody else has."""
    stem, attempt = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}", 1
    while True:
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        folder.parent.mkdir(exist_ok=True)
        try:
            folder.mkdir()
        except FileExistsError:
            attempt += 1
        else:
            return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, however that happens."""
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {folder}") from None
    try:
        for leftover in folder.glob("**/.partial-*"):
            leftover.unlink()
        yield
    finally:
        lock.release()
