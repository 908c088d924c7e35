"""A kept play made into a record, with its players' opinions and its costliest hand."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from rummy_agents._evaluation.worst.keeping import Play, WorstPlays
from rummy_agents._evaluation.worst.turning_points import (
    MOST_DECISIONS,
    Decision,
    TurningPoint,
    turning_point,
)
from rummy_agents._viewing.opinions import odds_and_value, opinion_of, value_note
from rummy_agents._viewing.watching import Replay
from rummy_env.game import Game
from rummy_env.players import Player
from rummy_env.records import require_length, single_hand


class Hand(NamedTuple):
    points: int  # The agent's, without the bonuses for winning a game.
    number: int  # From 1.
    end: Game
    last_step: int  # How many moves of the record lead to its end.
    decisions: Sequence[Decision]  # The agent's last ones.


class Study(NamedTuple):
    play: Play
    record: Replay
    hand: Hand  # The one that was forfeited, or else the costliest.
    turning_point: TurningPoint | None

    @property
    def is_forfeit(self) -> bool:
        return not self.hand.end.is_over

    @property
    def step(self) -> int:
        """Where its replay opens: with the turning point played, or else at the hand's end."""
        return self.turning_point.decision.move + 1 if self.turning_point else self.hand.last_step


def study(play: Play, worst: WorstPlays, agents: Sequence[Player]) -> Study:
    require_length(play.length)
    game, seated = worst.start(play), [agents[occupant] for occupant in play.occupants]
    opinions, costliest, decisions = {}, None, deque[Decision](maxlen=MOST_DECISIONS)
    alone = single_hand(game)
    for move, (action, begins_step) in enumerate(worst.moves(play, game)):
        if begins_step and (thought := odds_and_value(seated[game.player], game)):
            opinions[move] = opinion_of(thought, game, action)
        if game.player == play.seat and len(game.legal_actions()) > 1:
            decisions.append(Decision(move, alone.copy(), action))
        number = game.hands_played + 1
        game.play(action)
        alone.play(action)
        if game.hands_played == number and (end := game.last_hand):
            if costliest is None or alone.hand_points[play.seat] < costliest.points:
                costliest = Hand(alone.hand_points[play.seat], number, end, move + 1, list(decisions))
            decisions.clear()
            alone = single_hand(game)
    record = Replay(game, [agent.name for agent in seated], opinions, list(map(value_note, seated)))
    if costliest is None or not game.is_over:
        return Study(play, record, Hand(0, game.hands_played + 1, game, play.length, ()), None)
    return Study(play, record, costliest, turning_point(costliest.decisions, costliest.points))
