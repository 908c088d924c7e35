"""Positions of Manipulation for tests."""

import json

from rummy_env import Game, ManipulationRules
from rummy_env.cards import parse_cards


def position(table, hand, moves="", players=2, others=None, **options):
    """Player 0 has just drawn the last card of `hand`. Melds are parted by `|`, and moves by commas."""
    *held, drawn = hand.split()
    rules, melds = ManipulationRules(players, **options), [(1, meld) for meld in table.split("|") if meld]
    game = Game.from_position(rules, [held, *(others or [3] * (players - 1))], melds, stock=[drawn])
    return after(game, f"draw stock, {moves}")


def without_a_stock(rules, hands, melds=()):
    """The last seat holds every card that is not named."""
    named = sum(len(parse_cards(cards, jokers=True)) for cards in [*hands, *(cards for _, cards in melds)])
    some = [1] * (rules.players - len(hands) - 1)
    rest = 53 * (1 if rules.players == 2 else 2) - named - len(some)
    return Game.from_position(rules, [*hands, *some, rest], melds)


def after(game, moves):
    for move in filter(str.strip, moves.split(",")):
        game.play(move)
    return game


def legal(game, verb=""):
    """The legal moves' texts; or with a verb, the cards of those moves."""
    moves = [game.actions[action] for action in game.legal_actions()]
    return {move.cards[0] if verb else str(move) for move in moves if verb in ("", move.verb)}


def arrangement(game):
    return " | ".join(" ".join(meld.cards) for meld in game.melds)


def reopened(game, **changes):
    """The game, saved with this position as its start, changed so, and opened again."""
    document = json.loads(game.to_json())
    start = document["position"] | changes
    return Game.from_json(json.dumps(document | {"start": start, "moves": [], "position": start}))
