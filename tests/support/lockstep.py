"""Playing the engine and the reference side by side, and comparing all that they show after every move."""

import copy
from array import array as array_of
from collections import Counter
from itertools import chain, product

import numpy as np

import reference_views
from reference_rummy import DECK, HAND_SIZES, RANKS, SUITS, Reference, as_run, is_set, melds_in
from rummy_env import Batch, Game, observation_slices, state_slices

SWITCHES = ("ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff")
EVERY_OPTION = [
    {**dict(zip(SWITCHES, values, strict=True)), "recycle": recycle}
    for values in product((False, True), repeat=len(SWITCHES))
    for recycle in ("shuffle", "turn")
]


class Lockstep:
    """A `Game`, a `Batch` of one for each kind of reward, and the reference. `seen` counts rare events."""

    def __init__(self, game, seen=None):
        self.game, self.rules = game, game.rules
        self.seen = Counter() if seen is None else seen
        self.batches = _batches(game)
        self.reference = Reference(game.rules, game.scores)
        melds = [(meld.owner, meld.cards) for meld in game.melds]
        self.reference.lay_out(self._hands(), melds, game.discards, game.stock, game.player)
        self._compare(game)

    def branch(self):
        other = copy.copy(self)
        other.game, other.batches = self.game.copy(), _batches(self.game)
        other.reference = copy.deepcopy(self.reference)
        return other

    def run(self, style, random):
        while not self.reference.over:
            self.play(style(self.reference, self.moves, random))

    def play(self, move):
        game, reference = self.game, self.reference
        assert move in self.moves
        mover, action = reference.player, game.actions.parse(move)
        reshuffles = move == "draw stock" and not reference.stock
        game.play(action)
        steps = {kind: batch.step([action]) for kind, batch in self.batches.items()}
        reference.play(move, [game.history(mover)[-1].card, *game.stock] if reshuffles else None)
        self._count(move, reshuffles)

        for kind, step in steps.items():
            assert np.allclose(step.rewards[0], reference.rewards(kind), rtol=1e-6, atol=0)
            assert step.scores[0].tolist() == reference.scores
            assert (step.terminated[0], step.blocked[0]) == (reference.over, reference.blocked)
        assert game.is_over == reference.over
        if reference.hand_over and not reference.over:
            self._compare(game.last_hand)
            reference.deal(self._hands(), game.discards, game.stock)
        self._compare(game)
        if not reference.over:
            assert steps["points"].players[0] == game.player
            assert np.array_equal(steps["points"].observations[0], game.observe(game.player))
            assert np.array_equal(steps["points"].masks[0], game.action_mask())

    def _hands(self):
        return [self.game.hand(seat) for seat in range(self.rules.players)]

    def _compare(self, game):
        reference = self.reference
        self.moves = reference.legal_moves()
        assert self.moves or reference.hand_over, "a dead end"
        assert sorted(map(game.describe, game.legal_actions())) == sorted(self.moves)
        assert (game.player, game.turn) == (reference.player, reference.turn)
        assert game.phase == ("play" if reference.has_drawn else "draw")
        assert (game.stock, game.discards) == (reference.stock, reference.pile)
        assert (game.scores, game.hand_points) == (reference.scores, reference.hand_points)
        assert (game.hands_played, game.is_blocked) == (reference.hands_played, reference.blocked)
        assert game.melds == self._melds()

        # Every seat at the end of a hand; before, the mover and each other seat in turn.
        waiting = self.seen["moves"] % self.rules.players
        for seat in range(self.rules.players) if reference.hand_over else {reference.player, waiting}:
            assert game.hand(seat) == sorted(reference.seats[seat].hand, key=DECK.index)
            assert set(game.shown(seat)) == reference.seats[seat].shown
            expected = reference_views.observation(reference, seat)
            _compare_parts(game.observe(seat), observation_slices(self.rules), expected)
        if reference.hand_over or self.seen["moves"] % 8 == 0:
            _compare_parts(game.state(), state_slices(self.rules), reference_views.state(reference))

    def _melds(self):
        reference, melds = self.reference, []
        player_of = {card: number for number, seat in enumerate(reference.seats) for card in seat.played}
        for owner, meld in zip(reference.owners, reference.table, strict=True):
            cards = as_run(meld, self.rules.ace_high) or sorted(meld, key=DECK.index)
            melds.append((owner, tuple(cards), tuple(player_of[card] for card in cards)))
        return melds

    def _count(self, move, reshuffles):
        reference, (verb, *words) = self.reference, move.split()
        won = reference.hand_over and not reference.blocked
        in_play = reference.has_drawn and not reference.hand_over
        plays = reference.this_turn().plays().values() if in_play and len(reference.mover.hand) < 5 else ()
        events = {
            "moves": True,
            "recycled": reshuffles,
            "blocked": reference.blocked,
            "went rummy": won and reference.can_go_rummy,
            f"out by {verb}": won,
            f"meld of {len(words)}": verb == "meld",
            "high ace melded": verb == "meld" and not is_set(words) and words[-1][0] == "A",
            f"layoff on {words[-1]}": verb == "layoff",
            "run of 13": verb == "layoff" and any(len(meld) == 13 for meld in reference.table),
            "dead end refused": any(not after.can_finish() for after in plays),
            "only the taken card left": in_play and reference.mover.hand == [reference.taken],
        }
        self.seen.update(name for name, happened in events.items() if happened)


def _batches(game):
    return {kind: Batch.from_games([game], reward=kind) for kind in ("points", "win")}


def _compare_parts(array, slices, expected):
    assert list(slices) == list(expected)
    wanted = np.frombuffer(array_of("d", chain.from_iterable(expected.values())))
    assert array.dtype == np.float32 and array.shape == wanted.shape
    assert array.min() >= 0 and array.max() <= 1
    wrong = np.abs(array - wanted) > 1e-7
    assert not wrong.any(), [name for name, part in slices.items() if wrong[part].any()]
    assert [part.stop - part.start for part in slices.values()] == list(map(len, expected.values()))


# Styles of play: each picks one of the reference's legal moves.


def at_random(reference, moves, random):
    return random.choice(moves)


def eagerly(reference, moves, random):
    """Takes an upcard that it can play, and now and then another. Plays on, often with the longest meld."""
    if not reference.has_drawn:
        turn, upcard = reference.this_turn(), reference.pile[-1]
        turn.hand = [*turn.hand, upcard]
        useful = any(upcard in move for move in turn.plays())
        return "draw discard" if useful or random.random() < 0.15 else "draw stock"
    plays = [move for move in moves if not move.startswith("discard")]
    if plays and random.random() < 0.5:
        return max(plays, key=len)
    return random.choice(plays or moves)


# Stacked decks: each gives a game in which rare things are common.


def one_suit_each(rules, random):
    """A run in one hand, the rest of its suit in the way of all, and other hands of few suits."""
    size, suits = HAND_SIZES[rules.players], random.sample(SUITS, 4)
    low = random.randrange(15 - size)
    ranks = (RANKS + "A")[low : low + size]
    rest = [rank + suits[0] for rank in RANKS if rank not in ranks]
    random.shuffle(rest)
    others = [rank + suit for suit in suits[1:] for rank in RANKS]
    hands = [[rank + suits[0] for rank in ranks]]
    hands += [others[size * seat : size * (seat + 1)] for seat in range(rules.players - 1)]
    return Game.from_position(rules, hands, (), rest[:1], rest[1:], seed=random.getrandbits(32))


def few_ranks(rules, random):
    """Neighbouring ranks come first, round the corner too, so sets and runs want the same cards."""
    size, low = HAND_SIZES[rules.players], random.randrange(13)
    deck = sorted(DECK, key=lambda card: (RANKS.index(card[0]) - low) % 13 + 4 * random.random())
    hands = [deck[size * seat : size * (seat + 1)] for seat in range(rules.players)]
    upcard, *stock = deck[size * rules.players :]
    return Game.from_position(rules, hands, (), [upcard], stock, random.randrange(rules.players))


def endgame(rules, random):
    """A crowded table, hands of one to four cards, and a stock that is nearly gone."""
    sizes = [random.randint(1, 4) for _ in range(rules.players)]
    owners = random.sample(range(rules.players), random.randint(1, rules.players))
    rest, melds = random.sample(DECK, 52), []
    for _ in range(random.randint(3, 12)):
        short = [meld for meld in melds_in(rest, rules.ace_high) if len(meld) <= 4]
        if short and len(rest) >= sum(sizes) + 6:
            melds.append((random.choice(owners), random.choice(short)))
            rest = [card for card in rest if card not in melds[-1][1]]
    hands = [[rest.pop() for _ in range(size)] for size in sizes]
    cut = random.randint(0, min(2, len(rest) - 1))
    return Game.from_position(rules, hands, melds, rest[cut:], rest[:cut], random.randrange(rules.players))
