"""`review`: each turn of a record beside that of a reviewing agent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve, strongest
from rummy_agents._players.seeding import seeded_for
from rummy_agents._reviewing.verdicts import Review, Verdict
from rummy_agents._reviewing.weighing import Disagreement, weigh
from rummy_agents._reviewing.whole_turns import is_part_of, play_in_turn, rest_of_turn
from rummy_agents._search import Rollouts
from rummy_agents._support.progress import progress_bar
from rummy_env._support.checks import real_number, require, whole_number
from rummy_env._support.files import PathLike
from rummy_env._support.seeds import derive_seed, key_of
from rummy_env._text.turns import turn_in_words
from rummy_env.game import Game, episode_of
from rummy_env.players import Player
from rummy_env.records import Record, as_record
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
    """What `reviewer` would have played, and what each turn cost. It uses only what each seat could know.

    The reviewer is by default the game's strongest agent. `seat` and `hand` (from 1) pick some of the moves,
    and `effort` scales the rollouts. `progress` shows a bar, or is a function that is given the share done,
    and may raise to stop the review.
    """
    record, seed = as_record(record, "review"), whole_number("seed", seed, 0)
    rules, entries = record.end().rules, episode_of(record.end()).entries(len(record.actions))
    require(entries, "The record has no moves to review")
    seats = range(rules.players) if seat is None else [whole_number("seat", seat, 0, rules.players - 1)]
    hands = range(entries[0][0] + 1, entries[-1][0] + 2)
    if hand is not None:
        hand = whole_number("hand", hand, hands[0], hands[-1])
        hands, hand = range(hand, hand + 1), hand if len(hands) > 1 else None
    budget = real_number("effort", effort, _LEAST_EFFORT, _MOST_EFFORT) * _WORK_A_HAND / rules.players
    reviewer = strongest(rules) if reviewer is None else reviewer
    agents = [resolve(reviewer, rules, derive_seed(seed, f"reviewer {one}")).member_at(None) for one in seats]
    agents[1:] = [agent.fresh_copy() for agent in agents[1:]]  # No memory may hold two seats' hands.
    reviewers = [_SeatReviewer(agent, rules, seed, budget) for agent in agents]

    verdicts: list[Verdict] = []
    with (
        seeded_for(agents, seed),
        progress_bar("Reviewing", _BAR_STEPS, progress is True) as update,
    ):
        report = progress if callable(progress) else lambda share: update(int(share * _BAR_STEPS))
        parts, done = len(hands) * len(seats), 0  # A part is one seat's moves in one hand.

        def advance(share_of_part: float) -> None:
            report((done + share_of_part) / parts)

        for turns in _by_hand(record, hands, seed):
            for mover, seat_reviewer in zip(seats, reviewers, strict=True):
                own_turns = [turn for turn in turns if turn[0].known.player == mover]
                verdicts += seat_reviewer.verdicts(own_turns, advance)
                done += 1
                advance(0.0)
    names = agents[0].name, reviewers[0].rollouts.own.name, record.names
    return Review(*names, sorted(verdicts), None if seat is None else seats[0], hand)


class _SeatReviewer:
    """The reviewer in one seat. It is shown that seat's decisions in their order, as if it were playing."""

    def __init__(self, agent: Player, rules: BaseRules, seed: int, budget: float) -> None:
        self.player = agent
        self.rollouts = Rollouts(rules, self.player, "expert")
        self._seed, self._budget, self._has_moved = seed, budget, False
        self._rest: list[int] = []  # Of its own turn, while the played moves are all part of that.

    def verdicts(self, turns: list[list[_Decision]], advance: Callable[[float], None]) -> list[Verdict]:
        """For the seat's turns of one hand, which share the budget."""
        verdicts, disagreements = [], {}
        for turn in turns:
            found, self._rest = None, []
            for index, (move, known, played) in enumerate(turn):
                other = self._own_turn(known, played)
                texts = known.describe(played), known.describe(other[0])
                verdicts.append(
                    Verdict(move, known.hands_played + 1, known.player, *texts, turn=known.turn + 1)
                )
                if other[0] != played and found is None:
                    rest, key = [one.played for one in turn[index:]], key_of(self._seed, f"worlds {move}")
                    found = disagreements[move] = Disagreement(known, rest, other, key)
                advance(0.0)
        weigh(list(disagreements.values()), self.rollouts, self._budget, advance)
        return [_with_figures(verdict, disagreements.get(verdict.move)) for verdict in verdicts]

    def _own_turn(self, known: Game, played: int) -> list[int]:
        """How it would finish the turn; or just `played`, if it would make that move sooner or later."""
        preferred, self._has_moved = self.player.move(known, not self._has_moved), True
        turn, self._rest = self._rest, []
        if not is_part_of(known, played, turn):  # Asked afresh in mid-turn, it might change its mind.
            turn = [played] if preferred == played else rest_of_turn(known, preferred, self.rollouts.own)
            if not is_part_of(known, played, turn):
                return turn
        turn.remove(played)
        self._rest = turn
        return [played]


def _with_figures(verdict: Verdict, found: Disagreement | None) -> Verdict:
    if found is None:
        return verdict
    return verdict._replace(
        cost=round(found.cost, 2),
        noise=round(found.noise, 2),
        worlds=found.worlds,
        mistake=found.is_mistake,
        played_turn=turn_in_words(episode_of(found.game), found.played),
        preferred_turn=turn_in_words(episode_of(found.game), found.preferred),
    )


def _by_hand(record: Record, hands: range, seed: int) -> Iterator[list[list[_Decision]]]:
    """The turns of each of these hands. A draw stands alone. No true position leaves this function."""
    game, goes_on = record.start(), False
    turns: list[list[_Decision]] = []
    for move, action in enumerate(record.actions):
        hand = game.hands_played + 1
        if hand in hands:
            if not goes_on or game.actions[action].verb == "draw":
                turns.append([])
            turns[-1].append(
                _Decision(move, game.resample(game.player, derive_seed(seed, f"move {move}")), action)
            )
        goes_on = play_in_turn(game, action) and game.actions[action].verb != "draw"
        if turns and (game.hands_played == hand or move == len(record.actions) - 1):
            yield turns
            turns = []
