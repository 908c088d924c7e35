"""Holding each seat's last move, and what it has earned since, until that seat is to move again."""

import numpy as np
from numpy.typing import NDArray

from rummy_env._jit.intrinsics import copy_bytes
from rummy_env._support.arrays import Flags, Floats, Numbers

Bytes = NDArray[np.uint8]

NOT_YET, IN_PLAY, ENDED = range(3)  # A seat's last move: it has made none, or how its episode stands.


def credit(
    movers: Numbers,
    next_movers: Numbers,
    rewards: Floats,
    terminated: Flags,
    earned: Floats,
    states: Bytes,
    out_earned: Floats,
    out_states: Bytes,
) -> None:
    """Add a step's rewards to each seat's last move of the episode, and give those of the next movers."""
    for i in range(len(movers)):
        earned[i, movers[i]], states[i, movers[i]] = 0, IN_PLAY
        for seat in range(states.shape[1]):
            if states[i, seat] == IN_PLAY:
                earned[i, seat] += rewards[i, seat]
                states[i, seat] = ENDED if terminated[i] else IN_PLAY
        out_earned[i], out_states[i] = earned[i, next_movers[i]], states[i, next_movers[i]]


def exchange(movers: Numbers, next_movers: Numbers, given: Bytes, held: Bytes, out: Bytes) -> None:
    """Take each mover's row, and give the row that the next mover last left. `held` is by table and seat."""
    for i in range(len(movers)):
        if movers[i] == next_movers[i]:
            copy_bytes(out[i], given[i])
        else:
            copy_bytes(held[i, movers[i]], given[i])
            copy_bytes(out[i], held[i, next_movers[i]])
