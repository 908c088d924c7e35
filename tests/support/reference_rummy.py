"""Basic Rummy, slow and obvious: lists of card texts, and a search for dead ends.

It imports nothing from the package, which it is there to check. It has no chance of its own: deals and
shuffles are handed to it, and it checks that they could have happened.
"""

from dataclasses import dataclass, field
from itertools import combinations

RANKS = "A23456789TJQK"
SUITS = "cdhs"
DECK = [rank + suit for suit in SUITS for rank in RANKS]
HAND_SIZES = {2: 10, 3: 7, 4: 7, 5: 6, 6: 6}


def deck_of(rules):
    return [rank + suit for suit in SUITS[: rules.suits] for rank in RANKS[: rules.ranks]]


def value(card, ace_high):
    if card[0] == "A":
        return 15 if ace_high else 1
    return 10 if card[0] in "TJQK" else int(card[0])


def is_set(cards):
    return len(cards) in (3, 4) and len({card[0] for card in cards}) == 1


def as_run(cards, ace_high):
    """The cards from the run's low end, or None if they are no run."""
    if len(cards) < 3 or len({card[1] for card in cards}) != 1:
        return None
    for order in [RANKS, RANKS[1:] + "A"] if ace_high else [RANKS]:
        ordered = sorted(cards, key=lambda card: order.index(card[0]))
        if "".join(card[0] for card in ordered) in order:
            return ordered
    return None


def melds_in(hand, ace_high):
    """Every set and run that these cards hold, each in the order in which it is written."""
    melds = []
    for rank in RANKS:
        cards = [rank + suit for suit in SUITS if rank + suit in hand]
        melds += [list(chosen) for size in (3, 4) for chosen in combinations(cards, size)]
    order = RANKS + "A" if ace_high else RANKS
    for suit in SUITS:
        for low in range(len(order)):
            run = []
            for rank in order[low : low + 13]:
                if rank + suit not in hand:
                    break
                run = [*run, rank + suit]
                if len(run) >= 3:
                    melds.append(run)
    return melds


def fits(card, meld, place, ace_high):
    return is_set([*meld, card]) if place == "set" else as_run([*meld, card], ace_high) is not None


@dataclass
class Turn:
    """What decides the mover's choices after the draw. `table` is the melds' cards, oldest first."""

    rules: object
    hand: list
    table: list
    taken: str | None
    has_melded: bool
    melded_this_turn: bool

    def plays(self):
        """Each meld and lay-off, dead ends included, with the turn as it would then stand."""
        rules, found = self.rules, {}
        if not (rules.one_meld_per_turn and self.melded_this_turn):
            for meld in melds_in(self.hand, rules.ace_high):
                hand = [card for card in self.hand if card not in meld]
                found["meld " + " ".join(meld)] = Turn(
                    rules, hand, [*self.table, meld], self.taken, True, True
                )
        if self.has_melded or not rules.meld_before_layoff:
            for card in self.hand:
                for place in ("set", "run"):
                    targets = [meld for meld in self.table if fits(card, meld, place, rules.ace_high)]
                    if targets:
                        hand = [other for other in self.hand if other != card]
                        table = [[*meld, card] if meld is targets[0] else meld for meld in self.table]
                        after = Turn(rules, hand, table, self.taken, self.has_melded, self.melded_this_turn)
                        found[f"layoff {card} {place}"] = after
        return found

    def discards(self):
        return [f"discard {card}" for card in self.hand if card != self.taken]

    def can_finish(self):
        if not self.hand:
            return not self.rules.must_discard
        return bool(self.discards()) or any(after.can_finish() for after in self.plays().values())


@dataclass
class Seat:
    hand: list
    has_melded: bool = False
    played: dict = field(default_factory=dict)  # Each card put on the table, and in which turn.
    shown: set = field(default_factory=set)  # Cards that the others saw go into this hand and not leave it.
    discarded: set = field(default_factory=set)
    passed: set = field(default_factory=set)


class Reference:
    """An episode. Start each hand with `deal`, or the first with `lay_out`."""

    def __init__(self, rules, scores):
        self.rules, self.scores = rules, list(scores)
        self.hands_played = self.blocked_in_a_row = 0
        self.over = False

    def deal(self, hands, discards, stock):
        size = self.rules.hand_size or HAND_SIZES[self.rules.players]
        assert [len(hand) for hand in hands] == [size] * self.rules.players
        assert len(discards) == 1
        self.lay_out(hands, [], discards, stock, self.hands_played % self.rules.players)

    def lay_out(self, hands, melds, discards, stock, player):
        self.seats = [Seat(list(hand)) for hand in hands]
        self.table, self.owners = [list(cards) for _, cards in melds], [owner for owner, _ in melds]
        for owner, cards in melds:
            self.seats[owner].has_melded = True
            self.seats[owner].played |= dict.fromkeys(cards, -1)
        self.pile, self.stock, self.recycled = list(discards), list(stock), []
        everything = [card for cards in (*hands, *self.table, discards, stock) for card in cards]
        assert sorted(everything) == sorted(deck_of(self.rules))
        self.turn, self.hand_over, self.blocked = 0, False, False
        self.hand_points = [0] * self.rules.players
        self._start_turn(player)

    @property
    def mover(self):
        return self.seats[self.player]

    @property
    def can_go_rummy(self):
        return all(turn == self.turn_began for turn in self.mover.played.values())

    def this_turn(self):
        seat = self.mover
        return Turn(self.rules, seat.hand, self.table, self.taken, seat.has_melded, self.melded_this_turn)

    def legal_moves(self):
        if self.hand_over:
            return []
        if not self.has_drawn:
            return ["draw stock", "draw discard"]
        turn = self.this_turn()
        return [move for move, after in turn.plays().items() if after.can_finish()] + turn.discards()

    def play(self, move, shuffled=None):
        """Make a legal move. `shuffled` is the new stock, for a draw that shuffles the discards."""
        verb, *words = move.split()
        if move == "draw stock":
            self._draw_stock(shuffled)
        elif move == "draw discard":
            self.taken = self.pile.pop()
            self.mover.hand.append(self.taken)
            self.mover.shown.add(self.taken)
        elif verb == "discard":
            self.mover.hand.remove(words[0])
            self.mover.discarded.add(words[0])
            self.pile.append(words[0])
            self.taken = None
        else:
            self._put_down(move)
        self.has_drawn = True
        self.mover.shown &= set(self.mover.hand)

        if not self.mover.hand:
            self._go_out()
        elif verb == "discard":
            self.turn += 1
            if self.turn == self.rules.max_turns:
                self._end_hand(blocked=True)
            else:
                self._start_turn((self.player + 1) % self.rules.players)

    def rewards(self, kind):
        """What the last move paid each seat."""
        if kind == "points":
            return [points / 100 for points in self.hand_points]
        winners = [score == max(self.scores) for score in self.scores]
        if not self.over or all(winners):
            return [0] * self.rules.players
        return [1 / winners.count(True) if won else -1 / winners.count(False) for won in winners]

    def _start_turn(self, player):
        self.player, self.turn_began, self.taken = player, self.turn, None
        self.has_drawn = self.melded_this_turn = False

    def _draw_stock(self, shuffled):
        if not self.stock:
            self.recycled, self.pile = self.pile[:-1], self.pile[-1:]
            self.stock = list(self.recycled if self.rules.recycle == "turn" else shuffled)
            assert sorted(self.stock) == sorted(self.recycled)
        card = self.stock.pop(0)
        self.mover.hand.append(card)
        self.mover.passed.add(self.pile[-1])
        if self.recycled and self.rules.recycle == "turn":
            self.mover.shown.add(card)

    def _put_down(self, move):
        seat, after = self.mover, self.this_turn().plays()[move]
        seat.played |= {card: self.turn for card in seat.hand if card not in after.hand}
        if move.startswith("meld"):
            self.owners.append(self.player)
        seat.hand, seat.has_melded = after.hand, after.has_melded
        self.table, self.melded_this_turn = after.table, after.melded_this_turn

    def _go_out(self):
        for loser, seat in enumerate(self.seats):
            owed = sum(value(card, self.rules.ace_high) for card in seat.hand)
            owed *= 2 if self.can_go_rummy else 1
            self.hand_points[loser] -= owed
            self.hand_points[self.player] += owed
        self.scores[self.player] += self.hand_points[self.player]
        self._end_hand(blocked=False)

    def _end_hand(self, blocked):
        self.hand_over, self.blocked = True, blocked
        self.hands_played += 1
        self.blocked_in_a_row = self.blocked_in_a_row + 1 if blocked else 0
        target, deals = self.rules.target_score, self.rules.deals
        self.over = (
            (target is None and deals is None)
            or (target is not None and max(self.scores) >= target)
            or (deals is not None and self.hands_played == deals)
            or (deals is None and self.blocked_in_a_row == 20)
        )
