"""GIF and MP4 files, written a frame at a time so that a long match takes no more memory than a short one."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rummy_env._support.files import replacing
from rummy_env.records import Record
from rummy_env.render._layout import SIZE
from rummy_env.render._picture import Frame, flight, paint, pixels, swatches
from rummy_env.render._timing import FRAMES_A_SECOND, flight_frames, seconds_for
from rummy_env.render._view import views_of

if TYPE_CHECKING:
    from PIL.Image import Image

Shots = Iterable[tuple[Frame, int]]  # Each frame, and for how many ticks of the frame rate it stays.

_COLOURS = 127
_UNCHANGED = _COLOURS  # The transparent entry of the palette.


def write_video(
    record: Record, path: Path, seat: int | None, speed: float, update: Callable[[int], None]
) -> None:
    """`update` is told how many views have been drawn."""
    write = _write_gif if path.suffix.lower() == ".gif" else _write_mp4
    with replacing(path, follow_links=True) as temporary:
        write(_shots(record, seat, speed, update), temporary)


def _shots(
    record: Record, seat: int | None, speed: float, update: Callable[[int], None]
) -> Iterator[tuple[Frame, int]]:
    before, owed = None, 0.0
    for done, view in enumerate(views_of(record, seat)):
        owed += FRAMES_A_SECOND * seconds_for(view, speed)
        ticks = max(round(owed), 1)
        owed -= ticks  # What rounding took from this view goes to the next.
        for surface in flight(before or view, view, flight_frames(view, speed)):
            yield pixels(surface), 1
            ticks -= 1
        yield pixels(paint(view)), ticks
        before = view
        update(done + 1)


def _write_gif(shots: Shots, path: Path) -> None:
    """One palette serves all frames, and each frame holds only the pixels that changed."""
    from PIL import GifImagePlugin, Image

    palette, before = _palette(), None
    with path.open("wb") as file:
        for frame, ticks in shots:
            now = np.asarray(Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE))
            changed = np.ones(now.shape, np.bool_) if before is None else now != before
            image = Image.fromarray(np.where(changed, now, np.uint8(_UNCHANGED)))
            image.putpalette([*(palette.getpalette() or ())[: 3 * _COLOURS], 0, 0, 0])
            if before is None:
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            box = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
            timing = {"duration": 1000 * ticks // FRAMES_A_SECOND, "disposal": 1}
            pieces = GifImagePlugin.getdata(image.crop(box), box[:2], transparency=_UNCHANGED, **timing)
            file.writelines(pieces)
            pieces.clear()  # Pillow keeps this list alive until the garbage collector runs.
            before = now
        file.write(b";")


def _palette() -> "Image":
    from PIL import Image

    colours = np.array(swatches(_COLOURS), np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    return palette


def _write_mp4(shots: Shots, path: Path) -> None:
    import imageio_ffmpeg

    source = f"-f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FRAMES_A_SECOND} -i -"
    colours = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p"
    layout = "+faststart" if path.is_file() else "+frag_keyframe+empty_moov"  # A pipe cannot be rewound.
    codec = f"-c:v libx264 -preset veryfast -crf 20 -movflags {layout}"
    options = f"-v error -y {source} {colours} {codec}".split()
    with tempfile.TemporaryFile() as log:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *options, f"file:{path}"]
        with (
            suppress(BrokenPipeError),  # If it stops early, its log says why.
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
        ):
            assert ffmpeg.stdin
            for frame, ticks in shots:
                ffmpeg.stdin.writelines([frame.data] * ticks)
        if ffmpeg.wait():
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines() or [f"status {ffmpeg.returncode}"]
            raise OSError(None, f"ffmpeg failed ({lines[0]})")
