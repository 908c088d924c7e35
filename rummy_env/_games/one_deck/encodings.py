"""From observations to a network's inputs."""

import numpy as np

from rummy_env._games.one_deck import features
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, FEWEST_POINTS
from rummy_env._games.spec import GAMES
from rummy_env._jit.compiling import kernel
from rummy_env._support.arrays import Flags, Floats
from rummy_env.actions import DRAW_DISCARD
from rummy_env.rules import BaseRules

_BY_SEAT = ("hand_sizes", "scores", "has_played", "has_melded")


class PlainEncoder:
    """The observation as it is."""

    def __init__(self, rules: BaseRules) -> None:
        self.size = GAMES[rules.game].observation_size(rules.players)

    def __call__(self, observations: Floats, masks: Flags) -> Floats:
        return observations


class CardEncoder:
    """The inputs of `features.py`. Their number is the same at every table size."""

    def __init__(self, rules: BaseRules) -> None:
        parts = GAMES[rules.game].observation_slices(rules.players)
        starts = {name: part.start for name, part in parts.items()}
        offsets = features.Offsets(*(starts.get(name, features.ABSENT) for name in features.Offsets._fields))
        seat_parts = np.array([starts[name] for name in _BY_SEAT if name in starts], np.int64)
        numbers = [part for name, part in parts.items() if name not in (*_BY_SEAT, "to_move")]
        plain = np.r_[tuple(part for part in numbers if part.stop - part.start < 52)].astype(np.int64)
        card_cost = FEWEST_POINTS if "knock_limit" in parts else FEWEST_CARDS
        self._settings = (offsets, rules.players, card_cost, seat_parts, plain)
        self.context_size = features.TABLE_INPUTS + features.SEAT_INPUTS * len(seat_parts) + len(plain)
        self.size = features.CONTEXT_START + self.context_size

    def __call__(self, observations: Floats, masks: Flags) -> Floats:
        out = np.empty((len(observations), self.size), np.float32)
        kernel(features.encode)(observations, masks[:, DRAW_DISCARD].copy(), *self._settings, out)
        return out


Encoder = PlainEncoder | CardEncoder


def encoder_for(kind: str, rules: BaseRules) -> Encoder:
    return CardEncoder(rules) if kind == "cards" else PlainEncoder(rules)
