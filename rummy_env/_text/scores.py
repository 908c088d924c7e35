"""How a hand was scored, in words.

Nothing is scored here. The amounts are read from the tables before and after the hand, and each comes with
a sum that explains it. In the texts, `player 0` stands for that seat's name.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch

from rummy_env._engine.table import Table
from rummy_env._games import spec_of
from rummy_env._text import counting
from rummy_env.cards import Card
from rummy_env.rules import BaseRules, GinRules, Rules

_TIMES, _MINUS = "\u00d7", "\u2212"


@dataclass(frozen=True)
class Count:
    """The cards that a seat was left with, and what each counts."""

    seat: int
    cards: list[Card]
    values: list[int]
    points: int


@dataclass(frozen=True)
class Line:
    """Points that a seat scored, as in `47 x 2` `for going rummy`."""

    seat: int
    points: int
    sum: str
    reason: str


@dataclass(frozen=True)
class Scoring:
    headline: str
    counts: list[Count] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    games: list[tuple[str, list[int]]] = field(default_factory=list)  # Where several are scored at once.


@singledispatch
def scoring_of(rules: BaseRules, before: Table, after: Table) -> Scoring:
    """`before` is the table at any time in the hand, and `after` as it ended. Each game registers its own."""
    raise NotImplementedError(f"The scores of {rules.game} have no words")


@scoring_of.register
def _basic(rules: Rules, before: Table, after: Table) -> Scoring:
    if after.blocked:
        return Scoring(f"Blocked after {after.turn:,} turns: nobody scored")
    winner = int(after.player)
    counts = [_count(rules, after, seat) for seat in range(rules.players) if seat != winner]
    points, left = _gain(before, after, winner), " + ".join(str(count.points) for count in counts)
    if not after.can_go_rummy:
        return Scoring(
            f"player {winner} went out", counts, [Line(winner, points, left, "for the cards left")]
        )
    line = Line(winner, points, _times(left, 2), "for going rummy")
    return Scoring(f"player {winner} went rummy", counts, [line])


@scoring_of.register
def _gin(rules: GinRules, before: Table, after: Table) -> Scoring:
    games = [
        (
            f"Game {game + 1}{', closed' * bool(game < after.games_closed)}",
            after.game_points[:, game].tolist(),
        )
        for game in range(after.games * rules.hollywood)
    ]
    if after.blocked:
        why = f"after {after.turn:,} turns" if after.turn >= rules.max_turns else "at the end of the stock"
        return Scoring(f"Blocked {why}: nobody scored", games=games)
    winner = int((after.hands_won - before.hands_won).argmax())
    own, other = _count(rules, after, winner), _count(rules, after, 1 - winner)
    lead = f"{other.points} {_MINUS} {own.points}"
    if winner != after.knocker:
        deed, terms, reason = (
            f"undercut player {1 - winner}",
            f"{lead} + {rules.undercut_bonus}",
            "the undercut",
        )
    elif own.cards:
        deed, terms, reason = "knocked and won", lead, "the knock"
    else:
        deed, terms, reason = "went gin", f"{other.points} + {rules.gin_bonus}", "gin"
    if after.doubled:
        terms, reason = _times(terms, 2), f"{reason} under a spade upcard"

    lines: list[Line] = []
    for game in (after.game_boxes - before.game_boxes)[winner].nonzero()[0]:
        points, where = int((after.game_points - before.game_points)[winner, game]), _in_game(rules, game)
        told = (str(points), f"again{where}") if lines else (terms, f"for {reason}{where}")
        lines.append(Line(winner, points, *told))
    closed = range(before.games_closed, after.games_closed)
    boxes = [
        _for_hands_won(seat, int(after.game_boxes[seat, game]), rules.box_bonus, _in_game(rules, game))
        for game in closed
        for seat in (winner, 1 - winner)
    ]
    if rest := _gain(before, after, winner) - sum(
        line.points for line in lines + boxes if line.seat == winner
    ):
        lines.append(_for_games_won(winner, rest, rules, closed))
    counts = [count for count in (other, own) if count.cards]
    return Scoring(f"player {winner} {deed}", counts, lines + [box for box in boxes if box.points], games)


def _for_games_won(seat: int, points: int, rules: GinRules, games: Sequence[int]) -> Line:
    names = " and ".join(f"game {game + 1}" for game in games) if rules.hollywood else "the game"
    bonuses = points // rules.game_bonus
    shutout = ", where a shutout counts twice" * (bonuses > len(games))
    return Line(seat, points, _times(str(rules.game_bonus), bonuses), f"for winning {names}{shutout}")


def _for_hands_won(seat: int, hands: int, bonus: int, where: str = "") -> Line:
    return Line(
        seat, hands * bonus, _times(str(bonus), hands), f"for {hands} hand{'s' * (hands > 1)} won{where}"
    )


def _in_game(rules: GinRules, game: int) -> str:
    return f" in game {game + 1}" if rules.hollywood else ""


def _count(rules: BaseRules, table: Table, seat: int) -> Count:
    spec = spec_of(rules)
    cards = sorted(spec.hand(table, seat), key=lambda card: counting.points([card], rules))
    return Count(
        seat, cards, [counting.points([card], rules) for card in cards], counting.points(cards, rules)
    )


def _gain(before: Table, after: Table, seat: int) -> int:
    return int(after.scores[seat] - before.scores[seat])


def _times(terms: str, factor: int) -> str:
    return terms if factor == 1 else f"{f'({terms})' if ' ' in terms else terms} {_TIMES} {factor}"
