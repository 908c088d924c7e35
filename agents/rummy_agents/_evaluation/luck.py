"""The luck of the draws from the stock: the chance part of AIVAT (Burch and others, arXiv 1612.06915).

A draw's luck is what the position is worth with the card that came, less the mean over all cards that the
stock held. That averages 0 whoever plays and however the worth is judged, so it adds no bias.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_agents._players.loading import load
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import require
from rummy_env._tables.draws import Draws, TableArray, finish_turns, hidden_draws, values_of
from rummy_env.players import Player
from rummy_env.rules import BaseRules

# Cited figures rest on these two, so a change to either needs a new version of the result.
JUDGES = {"rummy": "champion-v1", "gin": "champion-v1"}
LOOK_AHEAD = 2 / 3  # The weight of what is known after the turn, beside the drawer's value at the draw.

_TABLES_AT_ONCE = 128
_STEPS_A_POINT = 8  # Whole eighths add up the same in any order, and a CSV file keeps them exactly.


def judge_for(rules: BaseRules) -> Player:
    require(rules.game in JUDGES, f"adjust_luck works in {' and '.join(JUDGES)}, but not in {rules.game}")
    with warnings.catch_warnings(action="ignore"):  # Under rules that it never met, it is still unbiased.
        return load(JUDGES[rules.game], rules)


def luck_of(
    judge: Player, array: TableArray, seats: Numbers, progress: Callable[[int], None] | None = None
) -> NDArray[np.float64]:
    """At each table, the points that this seat owes to its own draws and to the others'."""
    luck = np.zeros(array.size)
    for start in range(0, array.size, _TABLES_AT_ONCE):
        if progress:
            progress(start)
        for draws in hidden_draws(array, array.rows[start : start + _TABLES_AT_ONCE]):
            worths, of_draw = _worths(judge, array.rules, draws, seats), draws.draw_of_table
            luck[draws.rows] += worths[draws.was_drawn] - np.bincount(of_draw, worths) / np.bincount(of_draw)
    return np.round(luck * _STEPS_A_POINT) / _STEPS_A_POINT


def _worths(judge: Any, rules: BaseRules, draws: Draws, seats: Numbers) -> NDArray[np.float64]:
    """The drawer's value ignores the other hands. So the judge also ends the turn, and looks again."""
    tables, seats = draws.tables, seats[draws.rows][draws.draw_of_table]

    def for_seat(values: Any) -> Any:
        """What one player wins, the others pay in equal parts."""
        return np.where(tables["player"] == seats, values, -values / (rules.players - 1))

    at_draw = for_seat(values_of(judge, rules, tables))
    finish_turns(judge, rules, tables)
    points = tables["hand_net"][np.arange(len(tables)), seats]
    after_turn = np.where(tables["hand_over"], points, at_draw + for_seat(values_of(judge, rules, tables)))
    return (1 - LOOK_AHEAD) * at_draw + LOOK_AHEAD * after_turn
