"""`index.html`: one document with no script, whose links open the replays beside it."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from rummy_agents._evaluation.results import Evaluation
from rummy_agents._evaluation.worst.explaining import advice, played_turn, signed, title_of
from rummy_agents._evaluation.worst.studies import Study
from rummy_agents._evaluation.worst.turning_points import BOT
from rummy_env._support.checks import printable
from rummy_env.cards import Card
from rummy_env.games import changed_options, make_rules, spec_of

_SUITS = {"c": "\u2663", "d": "\u2666", "h": "\u2665", "s": "\u2660"}


def index_page(result: Evaluation, entries: Sequence[str]) -> str:
    rules = make_rules(**result.rules)
    options = [f"{key}={value}" for key, value in changed_options(rules).items()]
    one, many = ("match", "matches") if rules.is_match else ("hand", "hands")
    worst = f"{len(entries):,} worst {many}" if len(entries) > 1 else f"worst {one}"
    task = f" on {_name(result.task)}" if result.task else ""
    return (
        Path(__file__)
        .with_name("index.html")
        .read_text("utf-8")
        .format(
            title=escape(printable(f"The {worst} of {result.agent['name']}")),
            heading=f"The {worst} of {_name(result.agent['name'])}",
            played=f"Against {_name(result.opponent['name'])}{task}, "
            f"in {result.hands:,} hands of {escape(', '.join([rules.game, *options]))}.",
            figures=f"Over all of them it netted {signed(result.points_per_hand, '.2f')} points a hand, "
            f"and won {result.win_rate:.1%}.",
            bot=BOT,
            style=Path(__file__).with_name("index.css").read_text("utf-8"),
            entries="\n".join(entries),
        )
    )


def index_entry(found: Study, name: str) -> str:
    play, end = found.play, found.hand.end
    groups = spec_of(end.rules).grouped(end.hand(play.seat), end.rules)
    left = "".join(f"<i>{''.join(map(_card, group))}</i>" for group in groups if group)
    return (
        f'<li><strong class="points">{signed(play.points)}</strong><div>'
        f'<a class="turn" href="{name}.html#step={found.step}">{_with_suits(_headline(found))}</a>'
        f"<p>{_with_suits(advice(found))}</p><p>{_opinion(found)}</p>"
        f'<p class="cards">{left and f"<span>Left with</span>{left}"}</p>'
        f'<p class="quiet">{_summary(found)}</p>'
        f'<p class="links"><a href="{name}.html">From the start</a><a href="{name}.json">{name}.json</a></p>'
        "</div></li>"
    )


def _headline(found: Study) -> str:
    if point := found.turning_point:
        return f"Move {found.step}: {played_turn(found, point)}"
    return f"Move {found.step}: {'an illegal move came next' if found.is_forfeit else 'the end of the hand'}"


def _opinion(found: Study) -> str:
    """The replay opens after the move, so its chart shows the later value if there is one."""
    point, opinions = found.turning_point, found.record.opinions
    if point is None or (opinion := opinions.get(point.decision.move)) is None:
        return ""
    game = point.decision.game.copy()
    text = f"It gave its move {opinion.probabilities[game.describe(point.decision.played)]:.0%}."
    if opinion.value is None:
        return text
    game.play(point.decision.played)
    after = opinions.get(found.step) if game.player == found.play.seat and not game.is_over else None
    later = f", and {signed(after.value, '.1f')} after it" if after and after.value is not None else ""
    return f"{text} Its value was {signed(opinion.value, '.1f')} before the move{later}."


def _summary(found: Study) -> str:
    hand, end = found.hand, found.hand.end
    text = f"{title_of(found)}, seat {found.play.seat}."
    if end.rules.is_match:
        bonuses = " before the game's bonuses" * (hand.points != end.hand_points[found.play.seat])
        text += f" Its deal {hand.number}" + (
            "." if found.is_forfeit else f" netted {signed(hand.points)}{bonuses}."
        )
    text += " It was blocked" if end.is_blocked else f" It ended in turn {end.turn + 1:,}"
    result = end.details.get("Result", "").replace("player ", "seat ")
    return f"{text}: {result}." if result else f"{text}."


def _name(name: str) -> str:
    return f"<bdi>{escape(printable(name))}</bdi>"


def _with_suits(text: str) -> str:
    """Our own sentence, with its cards as the replay writes them."""
    return re.sub(r"\b[A2-9TJQK][cdhs]\b", lambda card: _face(card[0]), text).replace("Jo", "joker")


def _face(card: str) -> str:
    return card[:-1].replace("T", "10") + _SUITS[card[-1]] + "\ufe0e" if card[-1] in _SUITS else card


def _card(card: Card) -> str:
    return f'<b class="{"red" if card[-1] in "dh" else "black"}">{_face(card)}</b>'
