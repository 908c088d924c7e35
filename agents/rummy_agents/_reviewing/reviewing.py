"""`review`: each move of a record beside the move of a reviewing agent."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from numbers import Real
from typing import NamedTuple

from rummy_agents._players.agent import Agent, AgentLike
from rummy_agents._players.loading import is_ours, resolve, strongest
from rummy_agents._reviewing.verdicts import Review, Verdict
from rummy_agents._reviewing.weighing import Dispute, weigh
from rummy_agents._search import Rollouts
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.progress import progress_bar
from rummy_env._players import as_player
from rummy_env._support.checks import require, shown, whole_number
from rummy_env._support.files import PathLike
from rummy_env._support.seeds import derive_seed, key_of
from rummy_env.game import Game, episode_of
from rummy_env.records import Record
from rummy_env.rules import BaseRules

_WORK_A_HAND = 7_000_000  # In the units of `Rollouts.work`, shared equally among the seats.
_LEAST_EFFORT, _MOST_EFFORT = 0.001, 1000
_BAR_STEPS = 100


class _Decision(NamedTuple):
    move: int
    known: Game  # The position, with all that its mover cannot know dealt afresh.
    played: int


def review(
    record: Record | Game | PathLike,
    reviewer: AgentLike | None = None,
    *,
    seat: int | None = None,
    hand: int | None = None,
    seed: int = 0,
    effort: float = 1.0,
    progress: bool | Callable[[float], object] = False,
) -> Review:
    """What `reviewer` would have played at each move, and what the move played cost, as its seat could know.

    The reviewer is by default the game's strongest agent. `seat` and `hand` (from 1) pick some of the moves,
    and `effort` scales the rollouts. `progress` shows a bar, or is a function that is given the share done,
    and may raise to stop the review.
    """
    record, seed = _as_record(record), whole_number("seed", seed, 0)
    rules, entries = record.end().rules, episode_of(record.end()).entries(len(record.actions))
    require(entries, "The record has no moves to review")
    seats = range(rules.players) if seat is None else [whole_number("seat", seat, 0, rules.players - 1)]
    hands = range(entries[0][0] + 1, entries[-1][0] + 2)
    if hand is not None:
        hands = range(whole_number("hand", hand, hands[0], hands[-1]), hand + 1)
    budget = _checked_effort(effort) * _WORK_A_HAND / rules.players
    reviewer = strongest(rules) if reviewer is None else reviewer
    agents = {seat: resolve(reviewer, rules, derive_seed(seed, f"reviewer {seat}")) for seat in seats}
    judges = {seat: _Judge(agent, rules, seed, budget) for seat, agent in agents.items()}

    verdicts: list[Verdict] = []
    with ExitStack() as stack:
        if not all(map(is_ours, agents.values())):
            stack.enter_context(seeded_generators(derive_seed(seed, "generators")))
        meter = _Meter(len(hands) * len(seats), progress, stack)
        for decisions in _by_hand(record, hands, seed):
            for mover, judge in judges.items():
                verdicts += judge.verdicts(
                    [one for one in decisions if one.known.player == mover], meter.tell
                )
                meter.finish_part()
    judge = judges[seats[0]]
    return Review(judge.player.name, judge.rollouts.own.name, record.names, sorted(verdicts))


class _Judge:
    """The reviewer in one seat. It is shown that seat's decisions in their order, as if it were playing."""

    def __init__(self, agent: Agent, rules: BaseRules, seed: int, budget: float) -> None:
        self.player = as_player(agent, rules)
        self.rollouts = Rollouts(rules, self.player)
        self._seed, self._budget, self._has_moved = seed, budget, False

    def verdicts(self, decisions: list[_Decision], tell: Callable[[float], None]) -> list[Verdict]:
        """For the seat's moves of one hand, which share the budget."""
        verdicts, disputes = {}, {}
        for move, known, played in decisions:
            preferred, self._has_moved = self.player.move(known, not self._has_moved), True
            texts = known.describe(played), known.describe(preferred)
            verdicts[move] = Verdict(move, known.hands_played + 1, known.player, *texts)
            if preferred != played:
                disputes[move] = Dispute(known, played, preferred, key_of(self._seed, f"worlds {move}"))
            tell(0.0)
        weigh(list(disputes.values()), self.rollouts, self._budget, tell)
        for move, dispute in disputes.items():
            verdicts[move] = verdicts[move]._replace(
                cost=round(dispute.cost, 2),
                noise=round(dispute.noise, 2),
                worlds=dispute.worlds,
                mistake=dispute.is_mistake,
            )
        return list(verdicts.values())


class _Meter:
    """Progress through equal parts, for a bar or for the caller's function."""

    def __init__(self, parts: int, progress: bool | Callable[[float], object], stack: ExitStack) -> None:
        self._parts, self._done = parts, 0
        update = stack.enter_context(progress_bar("Reviewing", _BAR_STEPS, progress is True))
        self._report = progress if callable(progress) else lambda share: update(int(share * _BAR_STEPS))

    def tell(self, share_of_part: float) -> None:
        self._report((self._done + share_of_part) / self._parts)

    def finish_part(self) -> None:
        self._done += 1
        self.tell(0.0)


def _by_hand(record: Record, hands: range, seed: int) -> Iterator[list[_Decision]]:
    """The decisions of each of these hands. No true position goes further than this function."""
    game, decisions = record.start(), []
    for move, action in enumerate(record.actions):
        hand = game.hands_played + 1
        if hand in hands:
            decisions.append(
                _Decision(move, game.resample(game.player, derive_seed(seed, f"move {move}")), action)
            )
        game.play(action)
        if decisions and (game.hands_played == hand or move == len(record.actions) - 1):
            yield decisions
            decisions = []


def _as_record(record: Record | Game | PathLike) -> Record:
    if isinstance(record, str | os.PathLike):
        return Record.load(record)
    require(
        isinstance(record, Record | Game), f"review takes a record, its path or a Game, not {shown(record)}"
    )
    return record if isinstance(record, Record) else Record(record)


def _checked_effort(effort: float) -> float:
    usable = (
        isinstance(effort, Real) and not isinstance(effort, bool) and _LEAST_EFFORT <= effort <= _MOST_EFFORT
    )
    require(usable, f"effort must be from {_LEAST_EFFORT} to {_MOST_EFFORT:,}, not {shown(effort)}")
    return float(effort)
