"""The weights of `expert`. `benchmarks/gin_tuning.py` found them, in play against our own bots alone."""

from typing import Any

import numpy as np

Style = Any

# Each weight where a knock is allowed, and where only gin is.
WEIGHTS = {
    # The worth of a hand. A weight that ends in `late` is added as the stock runs down.
    "point": (1.0, 0.1),
    "loose_card": (1.0, 6.0),
    "meld_gain": (2.5, 0.2),
    "meld_gain_late": (-1.0, 0.0),
    "swap_gain": (0.5, 0.0),
    "melding": (20.0, 40.0),
    "melding_late": (0.0, 0.0),
    "knocking": (10.0, 10.0),
    "gin": (10.0, 40.0),
    "partner": (0.1, 0.2),
    # How much an upcard must add to that worth.
    "melding_margin": (0.0, 0.0),
    "loose_margin": (4.0, 4.0),
    "draw_gain": (1.0, 0.0),
    "draw_melding": (5.0, 5.0),
    # The danger of a discard, in the same unit.
    "feeds": (4.0, 4.0),
    "near_known": (1.0, 1.0),
    "open_melds": (0.3, 0.3),
    "open_melds_late": (0.3, 0.3),
    "near_discarded": (0.3, 0.3),
    # It plays on instead of knocking if these add up to 1.
    "wait_for_gin": (0.0, 0.0),
    "wait_late": (0.0, 0.0),
    "wait_late_point": (0.1, 0.0),
    "wait_per_known": (0.0, 0.0),
}
STYLE = np.dtype([(name, "f8") for name in WEIGHTS])
EXPERTS = np.array(list(zip(*WEIGHTS.values(), strict=True)), STYLE)
