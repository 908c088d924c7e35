"""The weights of the bots that count outs."""

from typing import Any

import numpy as np

Style = Any
STYLE = np.dtype(
    [
        (name, "f8")
        for name in (
            # The worth of a hand, where a left-over card costs 1.
            *("small_out", "big_out", "winning_out", "partner", "point", "upcard_margin"),
            # The danger of a discard, in the same unit.
            *("feeds", "near_known", "open_melds", "near_refused"),
            # Melds are held until these add up to `patience`.
            *("per_turn", "short_hand", "open_play", "per_known"),
            *("per_held_point", "per_left_card", "per_winning_out", "patience"),
        )
    ]
)


def styles(*weights: dict[str, float]) -> Any:
    """An array of styles. A weight that is not given is 0."""
    return np.array([tuple(given.get(name, 0) for name in STYLE.names or ()) for given in weights], STYLE)


_COUNTS_OUTS = {"small_out": 0.1, "big_out": 0.2, "point": 0.005}

# `prompt` melds at once, `holder` waits until an opponent is nearly out, and `timed` at most until turn 20.
SPARRING = styles(
    _COUNTS_OUTS,
    {**_COUNTS_OUTS, "short_hand": 1, "patience": 1},
    {**_COUNTS_OUTS, "short_hand": 20, "per_turn": 1, "patience": 20},
)

EXPERTS = styles(*[{**_COUNTS_OUTS, "short_hand": 20, "per_turn": 1, "patience": 24}] * 5)
