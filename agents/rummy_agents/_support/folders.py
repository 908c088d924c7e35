"""Folders for results: made once, and written by one process at a time."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

import filelock

from rummy_env._support.checks import InputError, require
from rummy_env._support.files import LEFTOVERS

_LOCK = ".lock"


def require_empty(folder: Path) -> None:
    """Results never overwrite anything. Hidden files, such as a lock, do not count."""
    require(not folder.exists() or folder.is_dir(), f"{folder} is a file, not a folder")
    require(not any(folder.glob("[!.]*")), f"{folder} is not empty: choose another --out")


def unused_path(path: Path) -> Path:
    """For a file that the user has not named: `curves.png`, or if that exists `curves-1.png`, and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(name for name in chain([path], numbered) if not os.path.lexists(name))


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
def claimed(folder: Path, require_free: Callable[[Path], object] = require_empty) -> Iterator[None]:
    """Make a folder and lock it. The check comes again under the lock, since another may have been faster."""
    require_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        require_free(folder)
        yield


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Own a folder, and clear what a killed owner left. The system frees the lock when its process dies."""
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {folder}") from None
    try:
        inner = (
            path for path in folder.iterdir() if not path.is_symlink() and not os.path.lexists(path / _LOCK)
        )
        for leftover in [file for own in (folder, *inner) for file in own.glob(LEFTOVERS)]:
            leftover.unlink()
        yield
    finally:
        lock.release()
