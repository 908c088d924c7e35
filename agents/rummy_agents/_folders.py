"""Folders for results."""

from pathlib import Path

from rummy_env._checks import require


def require_empty(folder: Path) -> None:
    """Results never overwrite anything. Hidden files, such as a lock, do not count."""
    require(not folder.exists() or folder.is_dir(), f"{folder} is a file, not a folder")
    require(not any(folder.glob("[!.]*")), f"{folder} is not empty: choose another --out")
