"""Observations and states of a `Reference`, as the docs describe them: each part's name and its values."""

import functools

from reference_rummy import DECK, deck_of, fits, is_set


def marks(cards):
    cards = set(cards)
    return [card in cards for card in DECK]


def observation(game, player):
    rules, own = game.rules, game.seats[player]
    order = [(player + steps) % rules.players for steps in range(rules.players)]
    seats = [game.seats[number] for number in order]
    others = seats[1:]
    on_table = [card for meld in game.table for card in meld]
    deck = set(deck_of(rules))
    unseen = deck.difference(own.hand, game.pile, on_table, *(seat.shown for seat in others))
    target, deals = rules.target_score or 0, rules.deals or 0
    score_scale = target or 250 * (deals or 1)
    return {
        "hand": marks(own.hand),
        "hand_shown": marks(own.shown),
        "upcard": marks(game.pile[-1:]),
        "pile": marks(game.pile),
        "locked": marks({game.taken} & set(game.mover.hand)),
        "table_sets": marks(card for meld in game.table if is_set(meld) for card in meld),
        "table_runs": marks(card for meld in game.table if not is_set(meld) for card in meld),
        "fits_table": marks(deck & _fitting(game).difference(on_table)),
        "unseen": marks(unseen),
        "recycled_unseen": marks(unseen.intersection(game.recycled)),
        "opponents_known": [mark for seat in others for mark in marks(seat.shown)],
        "opponents_discarded": [mark for seat in others for mark in marks(seat.discarded)],
        "opponents_passed": [mark for seat in others for mark in marks(seat.passed)],
        "hand_sizes": [len(seat.hand) / 11 for seat in seats],
        "scores": [min(game.scores[number] / score_scale, 1) for number in order],
        "has_played": [bool(seat.played) for seat in seats],
        "has_melded": [seat.has_melded for seat in seats],
        "to_move": [number == game.player and not game.hand_over for number in order],
        "phase": [not game.has_drawn, game.has_drawn],
        "can_go_rummy": [game.can_go_rummy],
        "melded_this_turn": [game.melded_this_turn],
        "stock_size": [len(game.stock) / 52],
        "turn": [game.turn / rules.max_turns],
        "deals_progress": [game.hands_played / deals if deals else 0],
        "score_progress": [min(max(game.scores) / target, 1) if target else 0],
        "blocked_in_a_row": [min(game.blocked_in_a_row / 20, 1)],
        "ace_high": [rules.ace_high],
        "must_discard": [rules.must_discard],
        "one_meld_per_turn": [rules.one_meld_per_turn],
        "meld_before_layoff": [rules.meld_before_layoff],
        "recycle_turn": [rules.recycle == "turn"],
        "target_score": [target / 100_000],
        "deals": [deals / 10_000],
        "max_turns": [rules.max_turns / 10_000],
    }


def state(game):
    return {
        "observation": [number for part in observation(game, 0).values() for number in part],
        "hands": [mark for seat in game.seats for mark in marks(seat.hand)],
        "stock": _depths(game.stock),
        "pile": _depths(game.pile[::-1]),
    }


def _depths(top_first):
    return [1 - top_first.index(card) / 52 if card in top_first else 0 for card in DECK]


def _fitting(game):
    return {card for meld in game.table for card in _extensions(tuple(meld), game.rules.ace_high)}


@functools.cache
def _extensions(meld, ace_high):
    return [card for card in DECK if any(fits(card, meld, place, ace_high) for place in ("set", "run"))]
