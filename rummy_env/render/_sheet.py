"""The score sheet of both pages."""

import re
from dataclasses import dataclass

from rummy_env._engine.table import copy_tables
from rummy_env._games.spec import record
from rummy_env._games.words import Scoring, Standings
from rummy_env.game import episode_of
from rummy_env.games import changed_options, spec_of
from rummy_env.records import Record, single_hand
from rummy_env.render._view import standings_of
from rummy_env.rules import BaseRules

_IN_THE_HEADING = ("players", "target_score", "deals")


@dataclass(frozen=True)
class Row:
    """A finished hand. Its lists go by seat."""

    deal: int  # From 1.
    scoring: Scoring
    gains: list[int]
    totals: list[int]
    net: list[int]  # Won less paid in this hand, which is what a reward counts.
    hand_net: list[int]  # The same without the bonuses for winning a game.
    standings: Standings


@dataclass(frozen=True)
class Sheet:
    goal: str
    deals: int | None
    house_rules: list[str]
    rules: list[str]
    opening: list[int]  # The totals when the record starts.
    rows: list[Row]


def sheet_of(played: Record) -> Sheet:
    """It holds no card but those that were scored."""
    game, rows = played.start(), []
    rules, opening, episode = game.rules, game.scores, episode_of(game)
    words = spec_of(rules).words
    before, totals, deal = record(copy_tables(episode.tables)), opening, game.hands_played
    alone = single_hand(game)
    for action in played.actions:
        game.play(action)
        alone.play(action)
        if game.hands_played > deal and (hand := game.last_hand):
            deal, after = game.hands_played, record(episode_of(hand).tables)
            gains = [now - then for now, then in zip(hand.scores, totals, strict=True)]
            scoring, nets = words.scoring_of(rules, before, after), (hand.hand_points, alone.hand_points)
            rows.append(Row(deal, scoring, gains, hand.scores, *nets, standings_of(hand)))
            before, totals, alone = after, hand.scores, single_hand(game)
    deals = rules.deals if rules.is_match else None
    return Sheet(_goal(rules), deals, house_rules(rules), words.rules_in_words(rules), opening, rows)


def final_values(played: Record, row: Row) -> list[float | None]:
    """What this hand's result is worth to each seat in the unit of its value estimates, if that is known.

    A record tells the unit only in its value notes.
    """
    end, notes = played.end(), played.value_notes or [""] * len(row.net)
    is_last = end.is_over and row.deal == end.hands_played
    return [_as_value(note, row, seat, is_last) for seat, note in enumerate(notes)]


def _as_value(note: str, row: Row, seat: int, is_last: bool) -> float | None:
    points = row.hand_net[seat]
    if bonus := re.fullmatch(r"includes a training bonus of (\d+(\.\d+)?) points.*", note):
        return points + float(bonus[1]) * ((points > 0) - (points < 0))
    if is_last and (win := re.fullmatch(r".* counts a win as (\d+)", note)):
        leaders = row.totals.count(max(row.totals))
        losers = len(row.totals) - leaders
        return losers and int(win[1]) / (leaders if row.totals[seat] == max(row.totals) else -losers)
    return {"": points, "is in hundreds of points": points / 100}.get(note)


def house_rules(rules: BaseRules) -> list[str]:
    """The options that differ from the game's own, such as `ace high` or `knock limit 5`."""
    return [
        _option(name.replace("_", " "), value)
        for name, value in changed_options(rules).items()
        if name not in _IN_THE_HEADING
    ]


def _option(name: str, value: object) -> str:
    if isinstance(value, bool):
        return name if value else f"no {name}"
    return f"{name} {value}" if isinstance(value, int) else f"{name}: {value}"


def _goal(rules: BaseRules) -> str:
    target = f"to {rules.target_score:,} points" if rules.target_score else ""
    if not rules.is_match:
        return f"one hand, {target}" if target else "one hand"
    if not rules.deals:
        return target
    return f"{target}, in {rules.deals:,} deals at most" if target else f"{rules.deals:,} deals"
