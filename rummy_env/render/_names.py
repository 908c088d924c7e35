"""Players' names as they are shown: short, distinct, and free of anything that a terminal would obey."""

import functools
import re
from collections.abc import Sequence

from rummy_env._support.checks import printable

_LONGEST = 32


@functools.lru_cache(maxsize=8)
def short_names(names: tuple[str, ...]) -> tuple[str, ...]:
    whole = [printable(name).strip() for name in names]
    bare = [re.sub(r"-v\d+$", "", name) for name in whole]
    whole = bare if len(set(bare)) == len(set(whole)) else whole  # A version matters only beside another.
    short = [_shortened(name, whole) for name in whole]
    return tuple(
        name if name and short.count(name) == 1 else f"{name or 'Player'} {seat}"
        for seat, name in enumerate(short)
    )


def _shortened(name: str, names: Sequence[str]) -> str:
    """It keeps its end, and the letters around each place where it first differs from a name like it."""
    shared = [_shared_start(name, other) for other in names if other != name]
    anchors = [len(name) - 1, *(place for place in shared if place)] + [0] * _has_twin_end(name, names)
    short, reach = name, _LONGEST
    while len(short) > _LONGEST and reach:
        kept = [min(abs(place - anchor) for anchor in anchors) < reach for place in range(len(name))]
        marked = "".join(letter if keep else "\n" for letter, keep in zip(name, kept, strict=True))
        short, reach = re.sub("\n+", "...", marked), reach - 1
    return short


def _shared_start(name: str, other: str) -> int:
    return next((place for place, letter in enumerate(name) if letter != other[place : place + 1]), 0)


def _has_twin_end(name: str, names: Sequence[str]) -> bool:
    """Whether another name ends alike and starts otherwise, so that only the start tells them apart."""
    return any(other[-8:] == name[-8:] and other[:1] != name[:1] for other in names)
