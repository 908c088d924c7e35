"""How a hand was scored, in words.

Nothing is scored here: the lines only explain how the engine's scores rose from before the hand to after it,
and the tests check that they add up to that.
In the texts, `player 0` stands for that seat's name.
"""

from dataclasses import dataclass, field
from functools import singledispatch

from rummy_env._engine.match import NOBODY
from rummy_env._engine.table import Table
from rummy_env._games import spec_of
from rummy_env.cards import Card
from rummy_env.rules import BaseRules, GinRules, ManipulationRules, Rules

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
        _for_hands_won(seat, int(after.game_boxes[seat, game]), rules.box_bonus, 1, _in_game(rules, game))
        for game in closed
        for seat in (winner, 1 - winner)
    ]
    if rest := _unexplained(before, after, winner, lines + boxes):
        names = " and ".join(f"game {game + 1}" for game in closed) if rules.hollywood else "the game"
        lines.append(_for_winning(winner, rest, rules.game_bonus, len(closed), names))
    counts = [count for count in (other, own) if count.cards]
    return Scoring(f"player {winner} {deed}", counts, lines + [box for box in boxes if box.points], games)


@scoring_of.register
def _manipulation(rules: ManipulationRules, before: Table, after: Table) -> Scoring:
    winner, knocker, others = int(after.winner), int(after.knocker), rules.players - 1
    counts = [_count(rules, after, seat) for seat in range(rules.players)]
    own = counts.pop(winner)
    left = " + ".join(str(count.points) for count in counts)
    lead = sum(count.points - own.points for count in counts)
    if own.cards:
        lines = [
            Line(winner, lead, f"{left} {_MINUS} {_times(str(own.points), others)}", "for the lowest hand")
        ]
        counts.append(own)
    else:
        lines = [Line(winner, lead, left, "for the cards left")]

    if after.blocked:
        headline = f"Blocked: player {winner} had the lowest hand"
    elif knocker == NOBODY:
        headline, bonus = f"player {winner} went out", rules.going_out_bonus
        lines.append(Line(winner, bonus * others, _times(str(bonus), others), "for going out"))
    elif knocker == winner:
        headline = f"player {winner} knocked and won"
    else:
        headline = f"player {winner} undercut player {knocker}"
        lines.append(Line(winner, rules.undercut_bonus, str(rules.undercut_bonus), "for the undercut"))

    boxes = []
    if rules.target_score and after.scores[winner] >= rules.target_score:
        seats = [seat for seat in range(rules.players) if after.hands_won[seat]]
        boxes = [_for_hands_won(seat, int(after.hands_won[seat]), rules.box_bonus, others) for seat in seats]
    if rest := _unexplained(before, after, winner, lines + boxes):
        lines.append(_for_winning(winner, rest, rules.game_bonus, others, f"the match{_from_each(others)}"))
    return Scoring(headline, counts, lines[:1] + [line for line in lines[1:] + boxes if line.points])


def _for_winning(seat: int, points: int, bonus: int, wins: int, what: str) -> Line:
    shutout = ", where a shutout counts twice" * (points > wins * bonus)
    return Line(seat, points, _times(str(bonus), points // bonus), f"for winning {what}{shutout}")


def _for_hands_won(seat: int, hands: int, bonus: int, payers: int, where: str = "") -> Line:
    terms = f" {_TIMES} ".join([str(bonus), *(str(factor) for factor in (hands, payers) if factor > 1)])
    reason = f"for {hands} hand{'s' * (hands > 1)} won{where}{_from_each(payers)}"
    return Line(seat, hands * bonus * payers, terms, reason)


def _from_each(payers: int) -> str:
    return f", from each of {payers} players" * (payers > 1)


def _unexplained(before: Table, after: Table, seat: int, lines: list[Line]) -> int:
    """What the engine paid beyond these lines: the bonus for a game."""
    return _gain(before, after, seat) - sum(line.points for line in lines if line.seat == seat)


def _in_game(rules: GinRules, game: int) -> str:
    return f" in game {game + 1}" if rules.hollywood else ""


def _count(rules: BaseRules, table: Table, seat: int) -> Count:
    spec = spec_of(rules)
    cards = sorted(spec.hand(table, seat), key=lambda card: spec.points([card], rules))
    return Count(seat, cards, [spec.points([card], rules) for card in cards], spec.points(cards, rules))


def _gain(before: Table, after: Table, seat: int) -> int:
    return int(after.scores[seat] - before.scores[seat])


def _times(terms: str, factor: int) -> str:
    return terms if factor == 1 else f"{f'({terms})' if ' ' in terms else terms} {_TIMES} {factor}"
