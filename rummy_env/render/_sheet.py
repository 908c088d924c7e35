"""The score sheet of both pages."""

from dataclasses import dataclass, fields

from rummy_env._engine.table import copy_tables
from rummy_env._games.spec import record
from rummy_env._text.rules import rules_in_words
from rummy_env._text.scores import Scoring, scoring_of
from rummy_env.game import episode_of
from rummy_env.records import Record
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
    before, totals, deal = record(copy_tables(episode.tables)), opening, game.hands_played
    for action in played.actions:
        game.play(action)
        if game.hands_played > deal and (hand := game.last_hand):
            deal, after = game.hands_played, record(episode_of(hand).tables)
            gains = [now - then for now, then in zip(hand.scores, totals, strict=True)]
            rows.append(Row(deal, scoring_of(rules, before, after), gains, hand.scores, hand.hand_points))
            before, totals = after, hand.scores
    deals = rules.deals if rules.is_match else None
    return Sheet(_goal(rules), deals, house_rules(rules), rules_in_words(rules), opening, rows)


def house_rules(rules: BaseRules) -> list[str]:
    """The options that differ from the game's own, such as `ace high` or `knock limit 5`."""
    return [
        _option(field.name.replace("_", " "), value)
        for field in fields(rules)
        if field.name not in _IN_THE_HEADING and (value := getattr(rules, field.name)) != field.default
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
