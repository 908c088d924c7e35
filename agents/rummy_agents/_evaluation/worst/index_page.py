"""`index.html`: one document with no script, whose links open the replays beside it."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from rummy_agents._evaluation.results import Evaluation
from rummy_agents._evaluation.worst.studies import Study
from rummy_agents._evaluation.worst.turning_points import BOT
from rummy_env._games import make_rules, spec_of
from rummy_env.cards import Card

_SUITS = {"c": "\u2663", "d": "\u2666", "h": "\u2665", "s": "\u2660"}


def index_page(result: Evaluation, entries: Sequence[str]) -> str:
    rules = make_rules(**result.rules)
    defaults = type(rules)().to_dict()
    options = [f"{key}={value}" for key, value in result.rules.items() if value != defaults[key]]
    one, many = ("match", "matches") if rules.is_match else ("hand", "hands")
    worst = f"{len(entries):,} worst {many}" if len(entries) > 1 else f"worst {one}"
    texts = {
        "title": f"The {worst} of {result.agent['name']}",
        "played": f"Against {result.opponent['name']}{f' on {result.task}' if result.task else ''}, "
        f"in {result.hands:,} hands of {', '.join([rules.game, *options])}.",
        "figures": f"Over all of them it netted {_signed(result.points_per_hand, '.2f')} points a hand, "
        f"and won {result.win_rate:.1%}.",
        "bot": BOT,
    }
    page = Path(__file__).with_name("index.html").read_text("utf-8")
    style = Path(__file__).with_name("index.css").read_text("utf-8")
    return page.format(
        **{key: escape(text) for key, text in texts.items()}, style=style, entries="\n".join(entries)
    )


def index_entry(found: Study, name: str) -> str:
    play, hand, is_match = found.play, found.hand, found.hand.end.rules.is_match
    where = f"{'Match' if is_match else 'Deal'} {play.deal:,}, seat {play.seat}"
    if is_match:
        where += f". Hand {hand.number}" + ("" if found.is_forfeit else f" netted {_signed(hand.points)}")
    groups = spec_of(hand.end.rules).grouped(hand.end.hand(play.seat), hand.end.rules)
    left = "".join(f"<i>{''.join(map(_card, group))}</i>" for group in groups if group)
    where += ". It was blocked" if hand.end.is_blocked else f". It ended in turn {hand.end.turn + 1:,}"
    if result := hand.end.details.get("Result"):
        where += ": " + re.sub(r"player (\d)", lambda seat: found.record.names[int(seat[1])], result)
    return (
        f'<li><strong class="points">{_signed(play.points)}</strong><div>'
        f'<a class="turn" href="{name}.html#step={found.step}">{escape(_headline(found))}</a>'
        f"<p>{escape(_remark(found))}</p>"
        f'<p class="cards">{left and f"<span>Left with</span>{left}"}</p>'
        f'<p class="quiet">{escape(where)}.</p>'
        f'<p class="links"><a href="{name}.html">From the start</a><a href="{name}.json">{name}.json</a></p>'
        "</div></li>"
    )


def _headline(found: Study) -> str:
    if point := found.turning_point:
        return f"Move {found.step:,}: {point.decision.game.describe(point.decision.played)}"
    return (
        f"Move {found.step:,}: {'an illegal move came next' if found.is_forfeit else 'the end of the hand'}"
    )


def _remark(found: Study) -> str:
    if not (point := found.turning_point):
        if found.is_forfeit:
            return "It forfeited."
        return "No single move would have saved anything." if found.hand.points < 0 else "Nothing was lost."
    describe = point.decision.game.describe
    remark = f"With {describe(point.other)} the hand would have netted {_signed(point.points)}."
    if opinion := found.record.opinions.get(point.decision.move):
        remark += f" It gave its move {opinion.probabilities[describe(point.decision.played)]:.0%}"
        remark += "." if opinion.value is None else f", and its value was {_signed(opinion.value, '.1f')}."
    return remark


def _card(card: Card) -> str:
    rank, suit = str(card)[:-1].replace("T", "10"), str(card)[-1]
    face = rank + _SUITS[suit] if suit in _SUITS else str(card)
    return f'<b class="{"red" if suit in "dh" else "black"}">{face}</b>'


def _signed(number: float, form: str = ",") -> str:
    return f"{number:{'+' if number else ''}{form}}".replace("-", "\u2212")
