"""Refusing work that cannot fit in memory, before anything is allocated."""

from pathlib import Path

from rummy_env._support.checks import InputError

_SURELY_FITS = 2**28


def require_memory(needed: int, what: str) -> None:
    """`needed` is in bytes. A container's limit counts, where it is below the machine's memory."""
    if needed < _SURELY_FITS:
        return
    import psutil

    memory = psutil.virtual_memory().total
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        memory = min(memory, int(limit))
    if needed > memory:
        gigabytes = f"{needed / 1e9:,.1f}" if needed < 10**33 else "countless"
        raise InputError(f"{what} needs {gigabytes} GB; this machine has {memory / 1e9:,.1f} GB")
