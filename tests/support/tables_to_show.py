"""Positions that are hard to lay out."""

from rummy_env import DECK, Game, GinRules, Rules


def eleven_cards():
    game = Game.from_position(Rules(), ["Ac 2c 3c Td Th Ts 5h 6h 7h Kd", 10], discards="Qs Qh", stock="9s")
    game.play("draw stock")
    return game


def longest_run():
    """Thirteen hearts, laid off by three players."""
    hands = ["2h Qh 9c", "Ah 4d", "Kh 8s 8d"]
    game = Game.from_position(Rules(players=3), hands, [(1, DECK[28:37])], "5c", "2s 3s 4s")
    for moves in (["2h", "Qh"], ["Ah"], ["Kh"]):
        game.play("draw stock")
        for card in moves:
            game.play(f"layoff {card} run")
        game.play(f"discard {game.hand(game.player)[-1]}")
    return game


def most_melds(players):
    """As many melds of three as leave a card in each hand, and two for the pile."""
    runs = [DECK[13 * suit + low : 13 * suit + low + 3] for suit in range(4) for low in (0, 3, 6, 9)]
    runs = runs[: (50 - players) // 3]
    rest = [card for card in DECK if not any(card in run for run in runs)]
    melds = [(number % players, run) for number, run in enumerate(runs)]
    return Game.from_position(Rules(players=players), [1] * players, melds, rest[:1])


def deepest_pile():
    return Game.from_position(Rules(), [1, 1], discards=DECK[:50])


def fullest_hands(players):
    """The player to move has drawn, and holds as many groups as can be."""
    hand = ["Ac", "2c", "3c", "7d", "7h", "7s", "Kd", "Kh", "Ks", "9c"][: {2: 10, 3: 7, 4: 7}.get(players, 6)]
    game = Game.from_position(Rules(players=players), [hand] + [len(hand)] * (players - 1), discards="Jh")
    game.play("draw discard")
    return game


GIN_MOVES = [
    *("draw stock", "knock", "discard Kd", "meld Ac 2c 3c", "meld 7d 7h 7s", "meld 9h Th Jh", "pass"),
    *("layoff 4c run", "layoff 7c set", "layoff Qh run", "meld 2s 3s 4s", "pass"),
]


def gin_knock(moves=None, **options):
    """Player 0 knocks with 5, and player 1 lays off three cards."""
    hands = ["Ac 2c 3c 7d 7h 7s 9h Th 5d Kd", "4c 7c Qh 2s 3s 4s 9d 8s Jc 6h"]
    game = Game.from_position(GinRules(**options), hands, discards="Qs Ks", stock="Jh")
    for move in GIN_MOVES[:moves]:
        game.play(move)
    return game


HARD_TABLES = {
    "eleven cards": eleven_cards,
    "thirteen-card run": longest_run,
    "deepest pile": deepest_pile,
    "lay-offs in Gin": lambda: gin_knock(oklahoma=True, spades_double=True, hollywood=True, target_score=20),
    **{f"most melds at {n}": lambda n=n: most_melds(n) for n in (2, 6)},
    **{f"fullest hands at {n}": lambda n=n: fullest_hands(n) for n in (3, 4, 5, 6)},
}


class Leaning:
    """A stand-in for a learned agent: it leans to low action numbers, and values a hand by its size."""

    name = "leaning"

    def __call__(self, observations, masks):
        return self.probabilities(observations, masks).argmax(axis=1)

    def probabilities(self, observations, masks):
        odds = masks * 0.5 ** masks.cumsum(axis=1)
        return odds / odds.sum(axis=1, keepdims=True)

    def values(self, observations, masks):
        return -observations[:, :52].sum(axis=1)


class Ranking(Leaning):
    """The same under the ranked encoding: it lays down or knocks when it can, and drops its worst card."""

    name, encoding = "ranking", "ranked"
    questions = 0

    def __call__(self, observations, masks):
        self.questions += len(masks)
        return super().__call__(observations, masks)


def worked_out(text):
    """What a sum on a score sheet comes to."""
    plain = text.replace("\u00d7", "*").replace("\u2212", "-")
    assert set(plain) <= set("0123456789 +-*()")
    return eval(plain)
