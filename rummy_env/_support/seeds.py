"""From a user's seed to the 64-bit key that the engine's random streams start from."""

import hashlib
import secrets

from rummy_env._support.checks import whole_number


def key_of(seed: int | None, purpose: str = "play") -> int:
    """A signed 64-bit key. Seeds of any size work; `None` takes fresh entropy."""
    number = secrets.randbits(128) if seed is None else whole_number("seed", seed, 0)
    digest = hashlib.blake2b(f"{purpose}:{number:x}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def derive_seed(seed: int, purpose: str) -> int:
    """A seed whose deals are unrelated to those of `seed` itself and of every other purpose."""
    return key_of(seed, purpose) % 2**64 + 2**64
