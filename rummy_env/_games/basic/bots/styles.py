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

# `expert`, as benchmarks/tune_expert.py found it, at 2, 3, 4, 5 and 6 players.
_EXPERT_WEIGHTS = {
    "small_out": (0.171, 0.124, 0.048, 0.0305, 0.144),
    "big_out": (0.344, 0.311, 0.421, 0.541, 0.391),
    "winning_out": (0.436, 0.638, 0.519, 0.327, 0.35),
    "partner": (-0.0139, -0.00222, -0.00668, -0.0305, -0.0638),
    "point": (0.0395, 0.0344, 0.031, 0.0381, -0.00312),
    "upcard_margin": (0.742, 0.335, 0.364, 0.182, 0.153),
    "feeds": (0.982, 0.796, 0.398, 0, 0),
    "near_known": (0.252, 0.164, 0.0994, 0.0991, 0),
    "open_melds": (0.0779, 0.0497, 0.0413, 0.0265, 0),
    "near_refused": (0.134, 0.0462, 0.0434, 0.0258, 0.0283),
    "per_turn": (1.0, 1.0, 1.0, 1.0, 1.0),
    "short_hand": (51.9, 37.8, 19.1, -35.6, -30.9),
    "open_play": (-6.1, -2.8, 0.0525, -12.2, -19.3),
    "per_known": (7.77, 6.31, 3.72, 7.91, -9.02),
    "per_held_point": (0.381, 0.27, 0.145, 0.165, -0.297),
    "per_left_card": (-0.248, 0.301, 1.61, -0.619, -5.04),
    "per_winning_out": (5.55, 7.44, 9.93, 7.1, 7.69),
    "patience": (36.8, 30.3, 32.8, 32.1, 38.9),
}
EXPERTS = styles(*({name: by_size[size] for name, by_size in _EXPERT_WEIGHTS.items()} for size in range(5)))
