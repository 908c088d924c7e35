"""`advise`: an agent's moves in order of preference."""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve, strongest
from rummy_agents._players.seeding import seeded_for
from rummy_agents._reviewing.whole_turns import play_in_turn
from rummy_agents._viewing.opinions import likeliest_step, odds_and_value
from rummy_env._support.checks import InputError, printable, require, short_repr, whole_number
from rummy_env._text.moves import read_legal_move
from rummy_env.actions import Action
from rummy_env.cards import Card
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of
from rummy_env.players import Player
from rummy_env.rules import BaseRules


class Option(NamedTuple):
    move: str
    probability: float | None = None  # A learned agent's.
    points: float | None = None  # The mean net points of a search's rollouts.


@dataclass(frozen=True)
class Advice:
    """Every legal move, the best first. Those on which the agent has no opinion come last, unranked."""

    agent: str
    moves: list[Option]
    value: float | None = None
    winning: tuple[str, ...] = ()  # The moves that lead to a sure win in this turn.
    then: tuple[str, ...] = ()  # The moves that follow the best one, if they belong together.

    def __str__(self) -> str:
        width = max(len(option.move) for option in self.moves)
        lines = [f"{rank:>3}  {move:{width}}  {figure:>12}".rstrip() for rank, move, figure in self._rows()]
        return "\n".join([printable(self._heading()), *lines, *self._notes()])

    def _repr_html_(self) -> str:
        rows = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in self._rows())
        note = "".join(f"<p>{line}</p>" for line in self._notes())
        return f"<table><caption>{html.escape(printable(self._heading()))}</caption>{rows}</table>{note}"

    def _notes(self) -> list[str]:
        notes = [f"After {self.moves[0].move} it goes on with: {', '.join(self.then)}"] if self.then else []
        if self.winning and self.moves[0].move not in self.winning:
            notes.append(f"But you can win the hand in this turn, starting with: {self.winning[0]}")
        return notes

    def _heading(self) -> str:
        if self.moves[0].probability is None and self.moves[0].points is None:
            return f"{self.agent} names one move, and does not rank the others"
        return f"{self.agent} prefers" + ("" if self.value is None else f" (value {self.value:+.1f})")

    def _rows(self) -> list[tuple[str, str, str]]:
        figures = [figure(option) for option in self.moves]
        return [
            (str(place + 1) if figures[place] or not place else "-", option.move, figures[place])
            for place, option in enumerate(self.moves)
        ]


def figure(option: Option) -> str:
    if option.probability is not None:
        return f"{option.probability:.1%}"
    return "" if option.points is None else f"{option.points:+.1f} points"


def advise(game: Game, agent: AgentLike | None = None, seed: int = 0) -> Advice:
    """Rank the moves of the player to move. By default `agent` is the game's strongest."""
    require(isinstance(game, Game), f"advise takes a Game, not {short_repr(game)}")
    require(not game.is_over, "The game is over, so there is no move to advise")
    adviser = resolve(strongest(game.rules) if agent is None else agent, game.rules, seed).member_at(None)
    with seeded_for([adviser], seed):
        advice = advice_of(adviser, game)
    wins = set(map(game.describe, _sure_wins(game)))
    return replace(advice, winning=tuple(option.move for option in advice.moves if option.move in wins))


def _sure_wins(game: Game) -> list[int]:
    """The moves after which the hand can be emptied in this turn, with no card from the stock."""
    spec, legal = spec_of(game.rules), game.legal_actions()
    keeps = spec.sure_wins(game.observe(game.player)[None], np.array([[*legal, -1]]), game.rules)[0]
    return [move for move, is_kept in zip(legal, keeps, strict=False) if is_kept or _plays_out(game, move)]


def _plays_out(game: Game, move: int) -> bool:
    """The same where cards are played one by one: the game's solver knows."""
    if game.actions[move].verb != "play":
        return False
    (after := game.copy()).play(move)
    episode = episode_of(after)
    return after.hands_played > game.hands_played or episode.spec.fewest_points(episode.table) == 0


def advice_of(agent: Player, game: Game) -> Advice:
    odds, value = odds_and_value(agent, game) or ({}, None)
    choice, *then = likeliest_step(agent, game) if odds else [agent.act(game)]
    points = agent.scores(game) if hasattr(agent, "scores") and not odds else {}
    figures = odds or points
    ranked = sorted(game.legal_actions(), key=lambda move: (move != choice, -figures.get(move, -math.inf)))
    then = then or _further_plays(agent, game, choice)
    options = [Option(game.describe(move), odds.get(move), points.get(move)) for move in ranked]
    return Advice(agent.name, options, value, then=tuple(map(game.describe, then)))


def _further_plays(agent: Player, game: Game, first: int) -> list[int]:
    """The rest of its step. Cards that go to the table one by one also make sense only together."""
    game, moves = game.copy(), [first]
    while play_in_turn(game, moves[-1]) and (
        game.actions[moves[-1]].verb == "play" or agent.is_within_step(game)
    ):
        moves.append(agent.act(game))
    return moves[1:]


def rest_of(advice: Advice, made: Action, game: Game) -> Advice | None:
    """Once a move is made in `game`: what is left of the advice, if it was followed.

    Cards that go to the table one by one may come in any order.
    """
    planned = [advice.moves[0].move, *advice.then]
    if not advice.then or str(made) not in (planned if made.verb == "play" else planned[:1]):
        return None
    planned.remove(str(made))
    moves = dict.fromkeys([planned[0], *map(game.describe, game.legal_actions())])
    return Advice(advice.agent, [Option(move) for move in moves], then=tuple(planned[1:]))


def typed_position(
    rules: BaseRules,
    hand: str,
    discards: str,
    melds: Sequence[str] = (),
    others: Sequence[int] = (),
    drew: str | None = None,
    moves: Sequence[str] = (),
) -> Game:
    """Player 0's turn, from the words of `rummy advise`. Unnamed cards are hidden from the adviser."""
    spec = spec_of(rules)
    cards, full = spec.parse_cards(hand), spec.hand_size(rules)
    on_table = [_meld(meld, rules) for meld in melds]
    drawn = [] if drew is None else spec.parse_cards([drew])
    if spec.has_discard_pile:
        cards = [card for card in cards if card not in drawn]  # It may be typed with the hand, too.
        require(
            len(cards) <= full,
            f"A turn starts with at most {full} cards. Name the card from the stock with --drew, "
            "or leave the card on the discards and add --then 'draw discard'",
        )
        melded = [
            sum(len(meld) for owner, meld in on_table if owner == seat) for seat in range(rules.players)
        ]
        sizes = list(others) or [max(full - count, 1) for count in melded[1:]]
    else:
        require(
            drawn, f"A turn of {rules.game} starts with a draw: name that card with --drew, not in --hand"
        )
        require(others, "Give each opponent's number of cards with --other")
        sizes = list(others)
    require(len(sizes) == rules.players - 1, f"Give --other once for each of {rules.players - 1} opponents")
    game = Game.from_position(rules, [cards, *sizes], on_table, discards, drawn or None)
    if drawn:
        game.play("draw stock")
    for move in moves:
        action = read_legal_move(episode_of(game), move)
        require(game.actions[action].place != "stock", "Name the card from the stock with --drew")
        game.play(action)
        require(game.player == 0 and not game.hands_played, f"Your turn is over after {short_repr(move)}")
    return game


def _meld(text: str, rules: BaseRules) -> tuple[int, list[Card]]:
    owner, _, cards = text.rpartition(":")
    try:
        seat = int(owner or 1)
    except ValueError:
        raise InputError(f"A meld is a seat and cards, as in '1:4c 5c 6c', not {short_repr(text)}") from None
    return whole_number("a meld's seat", seat, 0, rules.players - 1), spec_of(rules).parse_cards(cards)
