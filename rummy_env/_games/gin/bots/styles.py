"""The weights of `expert`. `benchmarks/tune_gin_expert.py` found them, against our own bots alone."""

from typing import Any

import numpy as np

Style = Any

# Each weight where a knock is allowed, and where only gin is.
WEIGHTS = {
    # The worth of a hand. A weight that ends in `late` is added as the stock runs down.
    "point": (1.02, 0.0421),
    "point_late": (1.12, 0.555),
    "loose_card": (8.08, 7.96),
    "low_card": (0.764, -0.926),
    "partner": (-0.114, 0.095),
    "nearness": (-0.093, 6.57),
    "nearer": (65.0, 27.5),
    "meld_gain": (3.96, 1.23),
    "meld_gain_late": (-4.84, -0.5),
    "melding": (31.4, 58.6),
    "melding_late": (-43.3, -22.4),
    "knocking": (71.1, 25.4),
    "gin": (17.3, 58.8),
    # What makes an unseen card more or less likely to come.
    "out_point": (0.102, 0.00991),
    "out_near_discarded": (-0.247, 0.0451),
    "out_near_known": (0.502, 0.294),
    # How much an upcard must add to the worth of the hand.
    "melding_margin": (4.32, 1.31),
    "loose_margin": (6.32, 5.41),
    "draw_gain": (1.62, 0.475),
    "draw_melding": (0.241, 6.39),
    # The danger of a discard, in the same unit.
    "feeds": (6.66, 0.421),
    "near_known": (4.24, 1.8),
    "open_melds": (1.01, 0.0341),
    "open_melds_late": (2.44, 1.53),
    "open_melds_point": (-0.00133, 0.0251),
    "near_discarded": (0.271, 0.615),
    # It plays on instead of knocking if these add up to 1. The first and the third are below their tuned
    # 14.2 and 0.175: against `greedy` that gives up a point a hand, and wins one more hand in a hundred.
    "wait_for_gin": (10.0, 0.0),
    "wait_late": (-0.211, 0.0),
    "wait_late_point": (0.1, 0.0),
    "wait_per_known": (0.0551, 0.0),
}
STYLE = np.dtype([(name, "f8") for name in WEIGHTS])
EXPERTS = np.array(list(zip(*WEIGHTS.values(), strict=True)), STYLE)
