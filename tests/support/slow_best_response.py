"""A best response found the obvious way: every deal is a `Game`, and the responder remembers all it saw."""

from collections import defaultdict
from itertools import combinations, permutations

from rummy_env import DECK, Game


def every_deal(rules):
    deck = {card for card in DECK if card.rank < rules.ranks and card.suit < rules.suits}
    for first in combinations(sorted(deck), rules.hand_size):
        for second in combinations(sorted(deck - {*first}), rules.hand_size):
            for upcard, *stock in permutations(sorted(deck - {*first, *second}), 1 + rules.max_turns):
                yield Game.from_position(rules, [first, second], discards=[upcard], stock=stock)


def best_response(rules, policy, seat):
    """`policy(game)` lists the mover's options, as `(action, encoding, probability)`."""
    deals = [(game, 1.0) for game in every_deal(rules)]
    return _value(list(deals), policy, seat) / len(deals)


def _value(worlds, policy, seat):
    total, alike = 0.0, defaultdict(list)
    while worlds:
        game, weight = worlds.pop()
        if game.is_over:
            total += weight * game.hand_points[seat]
        elif game.player == seat:
            alike[(*game.hand(seat), *game.discards, *game.history(seat))].append((game, weight))
        else:
            worlds += [(_after(game, *move), weight * share) for *move, share in policy(game) if share]
    for group in alike.values():
        total += max(
            _value([(_after(game, action), weight) for game, weight in group], policy, seat)
            for action in group[0][0].legal_actions()
        )
    return total


def _after(game, action, encoding="plain"):
    game = game.copy()
    game.play(action, encoding)
    return game
