"""Refusing work that cannot fit in memory."""

import functools

import psutil

from rummy_env._support.checks import InputError


def require_memory(needed: int, what: str) -> None:
    """`needed` is in bytes."""
    if needed > (memory := usable_memory()):
        gigabytes = f"{needed / 1e9:,.1f}" if needed < 10**33 else "countless"
        raise InputError(f"{what} needs {gigabytes} GB; this machine has {memory / 1e9:,.1f} GB")


@functools.cache
def usable_memory() -> int:
    return psutil.virtual_memory().total
