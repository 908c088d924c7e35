"""Gin Rummy once more, slowly and plainly. It shares no code with the engine. Cards and moves are texts."""

from functools import cache
from itertools import combinations

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "cdhs" for rank in RANKS]


def rank(card):
    return RANKS.index(card[0]) + 1


def value(cards):
    return sum(min(rank(card), 10) for card in cards)


def is_set(cards):
    return len(cards) >= 3 and len({card[0] for card in cards}) == 1


def is_run(cards):
    ranks = sorted(map(rank, cards))
    return (
        len(cards) >= 3 and len({card[1] for card in cards}) == 1 and ranks[-1] - ranks[0] == len(cards) - 1
    )


@cache
def melds_in(hand):
    """Every set and run among a frozenset of cards."""
    groups = [[card for card in DECK if card in hand and mark in card] for mark in RANKS + "cdhs"]
    subsets = (
        cards for group in groups for n in range(3, len(group) + 1) for cards in combinations(group, n)
    )
    return [cards for cards in subsets if is_set(cards) or is_run(cards)]


@cache
def least_deadwood(hand):
    return min([value(hand), *(least_deadwood(hand - set(meld)) for meld in melds_in(hand))])


def layoffs(cards, melds):
    """Each way to add one of the cards to one of the melds, as (card, kind, index of the meld)."""
    return [
        (card, kind, index)
        for card in cards
        for index, meld in enumerate(melds)
        for kind, fits in (("set", is_set), ("run", is_run))
        if fits([*meld, card])
    ]


def least_after_layoffs(hand, melds):
    """Tries every order of lay-offs, and then every way to meld the rest."""
    results = [least_deadwood(hand)]
    for card, _, target in layoffs(hand, melds):
        grown = [[*meld, card] if index == target else meld for index, meld in enumerate(melds)]
        results.append(least_after_layoffs(hand - {card}, grown))
    return min(results)


class Sheet:
    """The score sheet of a match: for each game and player, a list of the hands written there."""

    def __init__(self, rules):
        self.rules = rules
        self.games = [([], []) for _ in range(3 if rules.hollywood else 1)]
        self.closed = set()
        self.wins, self.totals = [0, 0], [0, 0]

    def write(self, winner, score):
        self.wins[winner] += 1
        still_open = [game for game in range(len(self.games)) if game not in self.closed]
        for game in [game for game in still_open if game < self.wins[winner]] or still_open[:1]:
            columns = self.games[game]
            columns[winner].append(score)
            self.totals[winner] += score
            if self.rules.target_score and sum(columns[winner]) >= self.rules.target_score:
                self.closed.add(game)
                self.totals[winner] += self.rules.game_bonus * (1 if sum(columns[1 - winner]) else 2)
                for player in (0, 1):
                    self.totals[player] += self.rules.box_bonus * len(columns[player])


class Gin:
    """An episode. `deal` must be called at its start, and whenever `hand_over` but not `over`."""

    def __init__(self, rules):
        self.rules, self.sheet = rules, Sheet(rules)
        self.deck = [rank + suit for suit in "cdhs"[: rules.suits] for rank in RANKS[: rules.ranks]]
        self.dealer, self.hands_played, self.blocked_in_a_row, self.over = 1, 0, 0, False

    def deal(self, hands, upcard, stock):
        assert sorted([*hands[0], *hands[1], upcard, *stock]) == sorted(self.deck)
        assert [len(hand) for hand in hands] == [self.rules.hand_size or 10] * 2
        self.hands, self.pile, self.stock = [frozenset(hand) for hand in hands], [upcard], list(stock)
        self.known, self.discarded, self.passed = ([set(), set()] for _ in range(3))
        self.melds, self.owners = [], []
        self.player, self.phase, self.turn = 1 - self.dealer, "offer", 0
        self.taken = self.knocker = None
        self.hand_over = self.blocked = False
        self.limit = self.rules.knock_limit
        if self.rules.oklahoma:
            self.limit = 0 if upcard[0] == "A" else value([upcard])
        self.doubled = self.rules.spades_double and upcard[1] == "s"

    def legal(self):
        hand = self.hands[self.player]
        if self.hand_over:
            return set()
        if self.phase == "offer":
            return {"draw discard", "pass"}
        if self.phase == "draw_stock":
            return {"draw stock"}
        if self.phase == "draw":
            return {"draw stock", "draw discard"}
        if self.phase in ("discard", "knock"):
            cards = hand - {self.taken}
            low = {f"discard {card}" for card in cards if least_deadwood(hand - {card}) <= self.limit}
            if self.phase == "knock":
                return low
            return {f"discard {card}" for card in cards} | ({"knock"} if low else set())
        if self.phase == "meld":
            melds = [meld for meld in melds_in(hand) if least_deadwood(hand - set(meld)) <= self.limit]
            return {"meld " + " ".join(meld) for meld in melds} | (
                {"pass"} if value(hand) <= self.limit else set()
            )
        fits = {f"layoff {card} {kind}" for card, kind, _ in layoffs(hand, self.open_melds())}
        return {"pass", *fits, *("meld " + " ".join(meld) for meld in melds_in(hand))}

    def open_melds(self):
        if self.phase != "layoff" or not self.hands[self.knocker]:
            return []
        return self.melds[: self.owners.count(self.knocker)]

    def play(self, move):
        verb, *words = move.split()
        getattr(self, f"_{verb}")(*words)

    def _draw(self, source):
        if source == "stock":
            self.passed[self.player].add(self.pile[-1])
            card = self.stock.pop(0)
        else:
            card = self.taken = self.pile.pop()
            self.known[self.player].add(card)
        self.hands[self.player] |= {card}
        self.phase = "discard"

    def _knock(self):
        self.phase, self.knocker = "knock", self.player

    def _discard(self, card):
        self.hands[self.player] -= {card}
        self.discarded[self.player].add(card)
        self.pile.append(card)
        self.taken = None
        if self.phase == "knock":
            self.phase = "meld"
            return
        self.turn += 1
        if len(self.stock) == 2 or self.turn == self.rules.max_turns:
            self.blocked = True
            self._end_hand()
        else:
            self.player, self.phase = 1 - self.player, "draw"

    def _meld(self, *cards):
        self.hands[self.player] -= set(cards)
        self.melds.append(list(cards))
        self.owners.append(self.player)

    def _layoff(self, card, kind):
        target = next(index for _, fit, index in layoffs([card], self.open_melds()) if fit == kind)
        self.melds[target].append(card)
        self.hands[self.player] -= {card}

    def _pass(self):
        if self.phase == "offer":
            self.passed[self.player].add(self.pile[-1])
            self.phase = "draw_stock" if self.player == self.dealer else "offer"
            self.player = 1 - self.player
            return
        self.known[self.player] |= self.hands[self.player]
        if self.phase == "meld":
            self.player, self.phase = 1 - self.player, "layoff"
            return
        own, other = value(self.hands[self.knocker]), value(self.hands[self.player])
        if own == 0:
            winner, score = self.knocker, other + self.rules.gin_bonus
        elif other <= own:
            winner, score = self.player, own - other + self.rules.undercut_bonus
        else:
            winner, score = self.knocker, other - own
        self.sheet.write(winner, 2 * score if self.doubled else score)
        self.dealer = winner
        self._end_hand()

    def _end_hand(self):
        rules = self.rules
        self.hand_over = True
        self.hands_played += 1
        self.blocked_in_a_row = self.blocked_in_a_row + 1 if self.blocked else 0
        self.over = (
            len(self.sheet.closed) == len(self.sheet.games)
            or self.hands_played == rules.deals
            or (rules.deals is None and (rules.target_score is None or self.blocked_in_a_row == 20))
        )
