"""Play games of OpenSpiel's `gin_rummy`, replay them in our engine, and account for every difference.

    python -m benchmarks.gin_replay [--games N] [--seed N] [--other-sizes]

The legal moves are compared at every decision, and the scores at the end. The exit status is 1 if a
difference is of none of the known kinds.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pyspiel import gin_rummy

from benchmarks.openspiel_gin import TwinTables, simple_bot
from rummy_env import Card, Game, GinRules
from rummy_env._support.seeds import derive_seed
from rummy_env.actions import GIN_ACTIONS, KNOCK
from rummy_env.players import as_player

SAME = "same score"
UNEXPLAINED = "unexplained"

UPCARD = "upcard discarded again, or 50th upcard draw"
LIMITS = "run of six or more, or third lay-off at one end"
TARGET = "lay-off that fits a set and a run"
ORDER = "lay-offs before melds"
TIE = "equal deadwood"
WALL = "knock at two stock cards"
MISSED = "missed knock"
MISREAD = "meld that OpenSpiel misreads in a small deck"
FALSE_KNOCK = "knock with a short hand that no discard allows"
KINDS = (UPCARD, LIMITS, TARGET, ORDER, TIE, WALL, MISSED, MISREAD, FALSE_KNOCK)

# Random play seldom knocks and soon discards an upcard again, so two more styles reach what it does not.
STYLES = ("bot", "random", "random, keeping upcards", "bot, random after a knock")
RULES = (
    GinRules(),
    GinRules(),
    GinRules(oklahoma=True),
    GinRules(knock_limit=5, gin_bonus=20, undercut_bonus=10),
    GinRules(knock_limit=0),
)
OTHER_STYLES = ("greedy", *STYLES[1:3])  # OpenSpiel's bot makes illegal moves at other sizes.
OTHER_SIZES = (
    GinRules(hand_size=7),
    GinRules(ranks=7, hand_size=7, knock_limit=5),
    GinRules(ranks=9, suits=3, hand_size=6, oklahoma=True),
    GinRules(ranks=10, suits=2, hand_size=5, knock_limit=4),
    GinRules(ranks=5, suits=3, hand_size=3, knock_limit=2),
)


class Replay(NamedTuple):
    outcome: str  # SAME, or the kind of difference that changed the score or stopped the replay.
    offers: set[str]  # The kinds of difference between the two lists of legal moves.
    scored: bool


def replay(game: Game, style: str, chance: random.Random) -> Replay:
    twins, offers = TwinTables(game), set()
    theirs, bots = twins.theirs, [simple_bot(game.rules, seat) for seat in range(2)]
    while not theirs.is_terminal() and not game.is_over:
        if theirs.current_player() != game.player:
            return Replay(UNEXPLAINED, offers, False)
        offers.update(differences(twins))
        legal = game.action_mask()
        if style == "bot" or (style.startswith("bot") and not any(theirs.knocked())):
            action = bots[game.player].step(theirs)
        else:
            choices = theirs.legal_actions()
            shared = [choice for choice in choices if legal[twins.translate(choice)]]
            if style == "greedy":
                wanted = as_player(style, game.rules).move(game, starts=False)
                shared = [choice for choice in shared if twins.translate(choice) == wanted] or shared
            action = chance.choice(choices if style == "random" else shared or choices)
        if not legal[twins.translate(action)]:
            return Replay(_only_theirs(twins, twins.translate(action)), offers, False)
        if action in twins.numbering.misread:
            return Replay(MISREAD, offers, False)
        twins.play(action)
    if theirs.current_phase() == gin_rummy.WALL and game.is_blocked:
        choices = theirs.legal_actions()
        offers.update([WALL] if gin_rummy.KNOCK_ACTION in choices else [])
        action = bots[theirs.current_player()].step(theirs) if style == "bot" else chance.choice(choices)
        if action == gin_rummy.KNOCK_ACTION:
            return Replay(WALL, offers, False)
        theirs.apply_action(action)
    return Replay(_outcome(twins), offers, any(game.scores))


def differences(twins: TwinTables) -> Iterator[str]:
    """The kind of each move that only one of the two tables allows."""
    theirs = {twins.translate(action) for action in twins.theirs.legal_actions()}
    ours = set(twins.ours.legal_actions())
    yield from (_only_theirs(twins, action) for action in theirs - ours)
    yield from (_only_ours(twins, action, theirs) for action in ours - theirs)


def _only_theirs(twins: TwinTables, action: int) -> str:
    game = twins.ours
    if action == KNOCK and not _knocking_discards(twins):
        return FALSE_KNOCK
    draw = next((move for move in reversed(game.history(game.player)) if move.card), None)
    if draw is None or draw.text != "draw discard":
        return UNEXPLAINED
    needs_upcard = action == KNOCK and _knocking_discards(twins) == [draw.card]
    return UPCARD if needs_upcard or game.describe(action) == f"discard {draw.card}" else UNEXPLAINED


def _only_ours(twins: TwinTables, action: int, allowed: set[int]) -> str:
    (verb, cards, place), theirs = GIN_ACTIONS[action], twins.theirs
    if verb == "knock" and _knocking_discards(twins):
        return MISSED
    if verb == "meld" and len(cards) > 5:
        return LIMITS
    if theirs.current_phase() != gin_rummy.LAYOFF:
        return UNEXPLAINED
    against_gin = not twins.ours.hand(1 - twins.ours.player)
    if verb == ("layoff" if theirs.finished_layoffs() else "meld") and not against_gin:
        return ORDER
    if verb == "layoff" and place == "set" and GIN_ACTIONS.parse(f"layoff {cards[0]} run") in allowed:
        return TARGET
    if verb == "layoff" and place == "run" and _follows_two_layoffs(twins, cards[0]):
        return LIMITS
    return UNEXPLAINED


def _knocking_discards(twins: TwinTables) -> list[Card]:
    """By OpenSpiel's own count of each hand."""
    hand = twins.theirs.hands()[twins.ours.player]
    discards = twins.numbering.utils.legal_discards(hand, twins.theirs.knock_card())
    return [twins.numbering.cards[card] for card in discards]


def _follows_two_layoffs(twins: TwinTables, card: Card) -> bool:
    number, laid = twins.numbering.cards.index(card), set(twins.theirs.layoffs())
    return {number - 1, number - 2} <= laid or {number + 1, number + 2} <= laid


def _outcome(twins: TwinTables) -> str:
    game, theirs = twins.ours, twins.theirs
    if not theirs.is_terminal():
        return UNEXPLAINED
    if not game.is_over:
        upcards = sum(move.text == "draw discard" for move in game.history(0))
        return UPCARD if upcards >= gin_rummy.MAX_NUM_DRAW_UPCARD_ACTIONS else UNEXPLAINED
    if game.hand_points == theirs.returns():
        return SAME
    undercut = game.hand_points[game.player] == game.rules.undercut_bonus  # The defender moves last.
    return TIE if undercut and len(set(theirs.deadwood())) == 1 and not any(theirs.returns()) else UNEXPLAINED


def replay_many(games: int, seed: int = 0, other_sizes: bool = False) -> dict[str, list[Replay]]:
    """The replays of each style."""
    rules, styles = (OTHER_SIZES, OTHER_STYLES) if other_sizes else (RULES, STYLES)
    replays: dict[str, list[Replay]] = {style: [] for style in styles}
    for number in range(games):
        style, own_seed = styles[number % len(styles)], derive_seed(seed, f"replay {number}")
        game = Game(rules[number % len(rules)], own_seed)
        replays[style].append(replay(game, style, random.Random(own_seed)))
    return replays


def print_table(replays: dict[str, list[Replay]]) -> None:
    every = [replay for some in replays.values() for replay in some]
    outcomes = [Counter(replay.outcome for replay in some) for some in replays.values()]
    print("| Outcome |", " | ".join(replays), "| Games in which the legal moves differed so |")
    print("|---" * (len(replays) + 2) + "|")
    for kind in (SAME, *KINDS, UNEXPLAINED):
        counts = [*(outcome[kind] for outcome in outcomes), sum(kind in replay.offers for replay in every)]
        print(f"| {kind} |", " | ".join(f"{count:,}" for count in counts), "|")
    print(
        f"{sum(replay.outcome == SAME and replay.scored for replay in every):,} of the same scores are not 0."
    )


def unexplained(replays: dict[str, list[Replay]]) -> int:
    return sum(
        UNEXPLAINED in (replay.outcome, *replay.offers) for some in replays.values() for replay in some
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--other-sizes", action="store_true", help="small decks and short hands")
    arguments = parser.parse_args()
    results = replay_many(arguments.games, arguments.seed, arguments.other_sizes)
    print_table(results)
    raise SystemExit(1 if unexplained(results) else 0)
