"""Writing a record in the format that a file's name asks for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from rummy_env._support.checks import InputError, require, require_extra, short_repr
from rummy_env._support.files import PathLike, write_atomically
from rummy_env.records import Record
from rummy_env.render._commentary import Commentary
from rummy_env.render._pages import replay_page
from rummy_env.render._timing import SPEED, checked_speed

VIDEOS = {".gif": ("pygame", "PIL"), ".mp4": ("pygame", "imageio_ffmpeg")}  # With the modules that they need.
FORMATS = (*VIDEOS, ".html", ".json")


def save_record(
    record: Record,
    out: PathLike,
    seat: int | None = None,
    speed: float = SPEED,
    commentary: Commentary | None = None,
    update: Callable[[int], None] = lambda views: None,
) -> None:
    """`update` is told how many views have been drawn."""
    path, speed = checked_output(out), checked_speed(speed)
    if path.suffix.lower() in VIDEOS:
        from rummy_env.render._video import write_video

        write_video(record, path, seat, speed, update)
    elif path.suffix.lower() == ".html":
        write_atomically(path, replay_page(record, seat, speed, commentary, update), follow_links=True)
    else:
        write_atomically(path, record.to_json(), follow_links=True)


def checked_output(out: PathLike, formats: Sequence[str] = FORMATS) -> Path:
    """A path that we know how to write and are allowed to."""
    require(isinstance(out, str | os.PathLike), f"out must be a path, not {short_repr(out)}")
    path = Path(out)
    suffix = path.suffix.lower()
    require(suffix in formats, f"Unknown output format of {str(out)!r}: end it in {', '.join(formats)}")
    require_extra("render", f"Writing {suffix}", *VIDEOS.get(suffix, ()))
    try:
        require(not path.is_dir(), f"Cannot write {out}: it is a folder")
        require(path.parent.is_dir(), f"Cannot write {out}: there is no folder {path.parent}")
        target = path if path.exists() else path.resolve().parent
        require(os.access(target, os.W_OK), f"Cannot write {out}: it is read-only")
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}") from None
    return path
