"""Where a hand was lost, in hindsight. One rollout a move with the true cards is cheap, and no verdict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rummy_env.batch import Batch
from rummy_env.game import Game
from rummy_env.games import POINTS_A_REWARD

BOT = "expert"
MOST_DECISIONS = 48  # Of a hand's, the last so many are tried.

_DECISIONS_AT_ONCE = 6


class Decision(NamedTuple):
    move: int  # Its place in the record's `actions`.
    game: Game  # Before it, as a `single_hand`: a game's bonuses are only put off by a better move.
    played: int


class TurningPoint(NamedTuple):
    decision: Decision
    other: int  # The move that would have done better.
    points: int  # What the hand would then have netted.
    saved: int


def turning_point(decisions: Sequence[Decision], points: int) -> TurningPoint | None:
    """The last move where another would have saved half of the loss; or else where one saves the most."""
    best = None
    for found in _latest_first(decisions, points) if points < 0 else ():
        if 2 * found.saved >= -points:
            return found
        if found.saved > (best.saved if best else 0):
            best = found
    return best


def _latest_first(decisions: Sequence[Decision], points: int) -> Iterator[TurningPoint]:
    """A move saves only what it nets beyond the true result, and beyond the played move's own rollout."""
    for end in range(len(decisions), 0, -_DECISIONS_AT_ONCE):
        some = decisions[max(0, end - _DECISIONS_AT_ONCE) : end][::-1]
        choices = [one.game.legal_actions() for one in some]
        games = [one.game for one in some]
        batch = Batch.from_games(np.repeat(np.array(games), list(map(len, choices))).tolist())
        rewards = batch.play_out(BOT, np.concatenate(choices))[:, games[0].player]
        results = iter(np.rint(rewards * POINTS_A_REWARD).astype(int).tolist())
        for decision, actions in zip(some, choices, strict=True):
            nets = dict(zip(actions, results, strict=False))
            other = max(nets, key=nets.__getitem__)
            yield TurningPoint(decision, other, nets[other], nets[other] - max(points, nets[decision.played]))
