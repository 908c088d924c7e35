"""What the `words.py` of every game shares. Each of those has these functions:

`rules_in_words(rules)` gives sentences for a player who has not met the game. Any option that changes play
must change them.

`scoring_of(rules, before, after)` explains how the scores rose from a table at any time in a hand to that
table as the hand ended. It scores nothing itself, and the tests check that its lines add up.

`standings(rules, table)` gives each game's label and points by seat, where several are scored at once.

`prompt_for(table, verbs)` tells the person who is to move what they can do, given the verbs that are legal.

In the texts, `player 0` stands for that seat's name.
"""

from dataclasses import dataclass, field

from rummy_env._engine.match import MAX_BLOCKED_IN_A_ROW
from rummy_env._engine.table import Table
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GAMES
from rummy_env.cards import Card

MELDS = "A meld is a set (three or four cards of one rank) or a run (three or more in a row of one suit)."
LAYOFFS = "the fourth card of a set, or the next card at either end of a run"
DRAW_PROMPT = "Your turn: draw from the stock, or take the top discard."
TIMES, MINUS = "\u00d7", "\u2212"


Standings = list[tuple[str, list[int]]]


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


@dataclass(frozen=True)
class Prompt:
    text: str
    buttons: dict[str, str]  # The label of each verb that has a button now.
    own_words: dict[str, str] = field(default_factory=dict)  # For verbs that mean something special here.
    lays_down: bool = False  # Whether all that is left to do is to put a hand down after a knock.


def ace_rule(is_high: bool) -> str:
    if is_high:
        return "The ace is low or high: A-2-3 and Q-K-A are runs, but K-A-2 is not."
    return "The ace is low: A-2-3 is a run, and Q-K-A is not."


def match_rule(rules: BaseRules, target_reached: str, blocks_end_it: bool = True) -> str:
    if not rules.is_match:
        return "One hand is played."
    ends = [f"when {target_reached}"] * bool(rules.target_score)
    if rules.deals:
        ends.append(f"after {rules.deals} hands")
    elif blocks_end_it:
        ends.append(f"after {MAX_BLOCKED_IN_A_ROW} blocked hands in a row")
    return f"The match ends {', or '.join(ends)}. The highest total wins."


def for_winning(seat: int, points: int, bonus: int, wins: int, what: str) -> Line:
    shutout = ", where a shutout counts twice" * (points > wins * bonus)
    return Line(seat, points, times(str(bonus), points // bonus), f"for winning {what}{shutout}")


def for_hands_won(seat: int, hands: int, bonus: int, payers: int, where: str = "") -> Line:
    terms = f" {TIMES} ".join([str(bonus), *(str(factor) for factor in (hands, payers) if factor > 1)])
    reason = f"for {hands} hand{'s' * (hands > 1)} won{where}{from_each(payers)}"
    return Line(seat, hands * bonus * payers, terms, reason)


def from_each(payers: int) -> str:
    return f", from each of {payers} players" * (payers > 1)


def unexplained(before: Table, after: Table, seat: int, lines: list[Line]) -> int:
    """What the engine paid beyond these lines: the bonus for a game."""
    return gain(before, after, seat) - sum(line.points for line in lines if line.seat == seat)


def count_of(rules: BaseRules, table: Table, seat: int) -> Count:
    spec = GAMES[rules.game]
    cards = sorted(spec.hand(table, seat), key=lambda card: spec.points([card], rules))
    return Count(seat, cards, [spec.points([card], rules) for card in cards], spec.points(cards, rules))


def gain(before: Table, after: Table, seat: int) -> int:
    return int(after.scores[seat] - before.scores[seat])


def times(terms: str, factor: int) -> str:
    return terms if factor == 1 else f"{f'({terms})' if ' ' in terms else terms} {TIMES} {factor}"
