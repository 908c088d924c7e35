"""The memory and the cores that this process may use, and refusing work that cannot fit."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from rummy_env._support.checks import InputError

_SURELY_FITS = 2**28
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def require_memory(needed: int, what: str) -> None:
    """`needed` is in bytes."""
    if needed >= _SURELY_FITS and needed > (memory := usable_memory()):
        gigabytes = f"{needed / 1e9:,.1f}" if needed < 10**33 else "countless"
        raise InputError(f"{what} needs {gigabytes} GB; this machine has {memory / 1e9:,.1f} GB")


def usable_memory() -> int:
    """In bytes: the machine's, or the limit of a container or a cluster's job if that is lower."""
    import psutil

    limits = [_numbers(group, "memory.max", "memory.limit_in_bytes") for group in _groups("memory")]
    return min([psutil.virtual_memory().total, *(limit[0] for limit in limits if limit)])


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [_numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us") for group in _groups("cpu")]
    return min([cores, *(math.ceil(quota[0] / quota[1]) for quota in quotas if len(quota) == 2)])


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in cgroup v1 and v2."""
    for line in _text(_OWN_GROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(name.lstrip("/"))
            yield from (_GROUPS / (controllers and controller) / group for group in (own, *own.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """Where there is no limit, a file says `max` or -1."""
    return [int(word) for file in files for word in _text(group / file).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
