"""Manipulation written the slow and obvious way, with an integer programme for a solver.

It shares no code with the engine. Cards are texts, and the only thing that it is told is the deal.
"""

import functools
import time
from collections import Counter
from itertools import combinations, count, product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csc_array

RANKS, SUITS = "A23456789TJQK", "cdhs"
FACES = [rank + suit for suit in SUITS for rank in RANKS]


def value(card):
    return 25 if card == "Jo" else min(RANKS.index(card[0]) + 1, 10)


def is_meld(faces, ace_high=True):
    """For cards in the order in which they lie."""
    ranks, suits = "".join(face[0] for face in faces), {face[1] for face in faces}
    is_run = len(suits) == 1 and ranks in RANKS + "A" * ace_high
    return len(set(faces)) == len(faces) >= 3 and (is_run or len(set(ranks)) == 1)


@functools.cache
def _matrix(ace_high):
    """A row for each face and one for jokers. Columns: melds, jokers by name, and cards of the hand."""
    order = RANKS + "A" * ace_high
    sets = [
        [rank + suit for suit in some] for rank in RANKS for n in (3, 4) for some in combinations(SUITS, n)
    ]
    runs = [  # A longer run is two shorter ones.
        [rank + suit for rank in order[low : low + n]]
        for suit in SUITS
        for n in (3, 4, 5)
        for low in range(len(order) - n + 1)
    ]
    melds = np.array([[face in meld for meld in sets + runs] for face in [*FACES, "Jo"]], float)
    return csc_array(np.hstack([melds, np.vstack([-np.eye(52), np.ones(52)]), -np.eye(53)]))


def solve(table, hand=(), ace_high=True, dearest=False):
    """Cards of `hand` with which all of `table` makes melds, or None. `Jo` is any card."""
    matrix, due, spare = _matrix(ace_high), Counter(table), Counter(hand)
    cards, free = [*FACES, "Jo"], matrix.shape[1] - 53
    counts = [due[card] for card in cards]
    found = milp(
        [0] * free + [-value(card) * dearest for card in cards],
        constraints=LinearConstraint(matrix, counts, counts),
        integrality=np.ones(matrix.shape[1]),
        bounds=Bounds(0, [4] * free + [spare[card] for card in cards]),
        options={"mip_rel_gap": 0},
    )
    assert found.status in (0, 2), found.message  # Solved, or proved to have no solution.
    if found.status:
        return None
    return [card for card, times in zip(cards, found.x[free:], strict=True) for _ in range(round(times))]


class Reference:
    """One hand. `table` has the real cards, and `jokers` a name or None for each joker there."""

    def __init__(self, game):
        self.rules, self.player = game.rules, game.player
        self.hands = [list(map(str, game.hand(seat))) for seat in range(game.rules.players)]
        self.stock = list(map(str, game.stock))
        laid = [str(card) for meld in game.melds for card in meld.cards]
        self.table = [card for card in laid if not card.startswith("Jo")]
        self.jokers = [card[3:] for card in laid if card.startswith("Jo")]
        self.draws = self.plays = self.passes = 0
        self.naming = self.blocked = False
        self.points = self.winner = None

    def legal(self):
        if self.naming:
            return {f"name {face}" for face in FACES if self._divides(self._named(face))}
        if self.stock and not self.draws:
            return {"draw stock"}
        moves, divides = {f"play {card}" for card in self.playable()}, self._divides(self.jokers)
        if self.stock and not self.plays:
            moves.add("draw stock")
        if divides and (self.plays or not self.stock):
            moves.add("end")
        if divides and self.count(self.player) <= 5:
            moves.add("knock")
        return moves

    def playable(self):
        found = set()
        for due, rest, released in self._ways():
            for card in sorted(set(released + rest)):
                if card not in found:
                    first = [] if card in released else [card]
                    more = solve(due + first, Counter(rest) - Counter(first), self.rules.ace_high)
                    found |= set() if more is None else {*released, *first, *more}
        return found

    def least_left(self):
        """The fewest points that the mover can end this turn with."""
        answers = [(rest, solve(due, rest, self.rules.ace_high, True)) for due, rest, _ in self._ways()]
        return min(
            sum(map(value, rest)) - sum(map(value, more)) for rest, more in answers if more is not None
        )

    def count(self, seat):
        return sum(map(value, self.hands[seat]))

    def play(self, move):
        verb, _, card = move.partition(" ")
        hand = self.hands[self.player]
        if verb == "draw":
            hand.append(self.stock.pop(0))
            self.draws += 1
        elif verb == "play":
            hand.remove(card)
            self.plays += 1
            self.table += [card] * (card != "Jo")
            self.jokers = [None if name in self.table else name for name in self.jokers] + [None] * (
                card == "Jo"
            )
        elif verb == "name":
            self.jokers = self._named(card)
        self.naming = verb in ("end", "name") and None in self.jokers
        if verb == "knock" or not hand:
            self._score(knocked=bool(hand))
        elif self.draws == 3 or (verb in ("end", "name") and not self.naming):
            self._next_turn()

    def _ways(self):
        """For each way to release jokers: what must be melded, the rest of the hand, and the releasers."""
        hand = self.hands[self.player]
        names = sorted({name for name in self.jokers if name in hand and name not in self.table})
        for chosen in product([False, True], repeat=len(names)):
            released = [name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen]
            real = self.table + released
            jokers = ["Jo" if name is None or name in real else name for name in self.jokers]
            yield real + jokers, list((Counter(hand) - Counter(released)).elements()), released

    def _named(self, face):
        names = list(self.jokers)
        names[names.index(None)] = face
        return names

    def _divides(self, names):
        return solve(self.table + [name or "Jo" for name in names], (), self.rules.ace_high) is not None

    def _next_turn(self):
        self.passes = 0 if self.draws or self.plays else self.passes + 1
        self.blocked = self.passes == len(self.hands)
        if self.blocked:
            self._score(knocked=False)
        else:
            self.player, self.draws, self.plays = (self.player + 1) % len(self.hands), 0, 0

    def _score(self, knocked):
        seats = len(self.hands)
        self.winner = winner = min(((self.player + 1 + n) % seats for n in range(seats)), key=self.count)
        self.points = [self.count(winner) - self.count(seat) for seat in range(seats)]
        if not self.hands[winner]:
            self.points = [points - self.rules.going_out_bonus for points in self.points]
        elif knocked:
            self.points[self.player] -= self.rules.undercut_bonus
        self.points[winner] -= sum(self.points)


def in_lockstep(game, choose, every=1):
    """Play one hand on both. Compare every so many masks, and yield the reference with its `seconds`."""
    reference, deal, steps = Reference(game), game.hands_played, count()
    while game.hands_played == deal:
        assert reference.points is None
        assert (game.player, game.stock) == (reference.player, reference.stock)
        assert sorted(game.hand(game.player)) == sorted(reference.hands[game.player])
        if next(steps) % every == 0:
            start, legal = time.thread_time(), reference.legal()
            reference.seconds = time.thread_time() - start
            assert set(map(game.describe, game.legal_actions())) == legal, game.to_json()
            yield reference
        move = game.describe(choose(game))
        game.play(move)
        reference.play(move)
    assert game.last_hand.is_blocked == reference.blocked
    if not game.rules.target_score or max(game.scores) < game.rules.target_score:
        assert game.last_hand.hand_points == reference.points
