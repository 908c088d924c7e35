"""Games of Gin for tests: played out in a mix of styles, or typed."""

import random

from rummy_env import DECK, Game, GinRules
from rummy_env.players import HouseBot

EVERY_OPTION = [
    GinRules(),
    GinRules(knock_limit=0),
    GinRules(knock_limit=4, gin_bonus=0, undercut_bonus=1000),
    GinRules(max_turns=2),
    GinRules(max_turns=13, deals=4),
    GinRules(oklahoma=True, spades_double=True),
    GinRules(spades_double=True, deals=3, gin_bonus=1000),
    GinRules(target_score=1, box_bonus=1000, game_bonus=1000),
    GinRules(target_score=100),
    GinRules(target_score=60, deals=3, box_bonus=0, game_bonus=0, undercut_bonus=0),
    GinRules(target_score=100_000, max_turns=2),
    GinRules(oklahoma=True, spades_double=True, target_score=150),
    GinRules(hollywood=True, target_score=100),
    GinRules(hollywood=True, target_score=15, box_bonus=7, game_bonus=11),
    GinRules(hollywood=True, deals=5),
    GinRules(hand_size=7, oklahoma=True),
    GinRules(ranks=4, suits=3, hand_size=3, knock_limit=2),
    GinRules(ranks=8, suits=2, hand_size=6, knock_limit=0, deals=3),
    GinRules(ranks=6, knock_limit=3),
    GinRules(ranks=2, suits=3, hand_size=1),
]


def label(rules):
    plain = GinRules().to_dict()
    return (
        ",".join(f"{key}={value}" for key, value in rules.to_dict().items() if value != plain.get(key))
        or "plain"
    )


def mixed_moves(game, seed):
    """Yields a move for the caller to make. Random play seldom knocks, and the bots never meld badly."""
    chance, bots = random.Random(seed), [HouseBot(name, game.rules) for name in ("greedy", "expert")]
    early, late = chance.choice([0, 0.05, 0.3]), chance.choice([0, 0.5, 1])
    while not game.is_over:
        if chance.random() < (late if game.phase in ("knock", "meld", "layoff") else early):
            yield chance.choice(game.legal_actions())
        else:
            yield bots[(game.player + seed) % 2].act(game)


def stacked_game(rules, seed):
    """A deal from few ranks or few suits, where melds overlap and long runs are common."""
    chance = random.Random(seed)
    low, suits = chance.randrange(8), chance.sample(range(4), 2)
    narrow = [card for card in DECK if (low <= card.rank < low + 6 if seed % 2 else card.suit in suits)]
    chance.shuffle(narrow)
    return Game.from_position(rules, [narrow[:10], narrow[10:20]], discards=narrow[20], stock=narrow[21:])


def play(game, moves):
    """Make the moves of a text such as `"knock; discard Kd"`."""
    for move in moves.split(";"):
        game.play(move)
    return game


def legal(game):
    return {game.describe(action) for action in game.legal_actions()}


def finish(game, bot="greedy"):
    """Let a bot play the hand on the table to its end."""
    player, hand = HouseBot(bot, game.rules), game.hands_played
    while game.hands_played == hand:
        game.play(player.act(game))
    return game
