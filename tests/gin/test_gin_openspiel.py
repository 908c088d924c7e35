"""A small run of each check against OpenSpiel."""

import random
from collections import Counter

import pytest

pytest.importorskip("pyspiel")

from benchmarks import gin_replay, gin_vs_openspiel, openspiel_gin
from rummy_env import Game, GinRules
from rummy_env.players import as_player


def test_openspiel_games_replay_with_no_unexplained_difference():
    replays = gin_replay.replay_many(200)
    assert gin_replay.unexplained(replays) == 0
    assert sum(replay.outcome == gin_replay.SAME and replay.scored for replay in replays["bot"]) > 35


def test_so_do_games_with_small_decks_and_short_hands():
    replays = gin_replay.replay_many(150, other_sizes=True)
    assert gin_replay.unexplained(replays) == 0
    assert sum(replay.outcome == gin_replay.SAME and replay.scored for replay in replays["greedy"]) > 25


def test_the_replay_would_notice_a_wrong_score_and_a_wrong_limit(monkeypatch):
    theirs = openspiel_gin.their_game(GinRules(knock_limit=0))
    monkeypatch.setattr(openspiel_gin, "their_game", lambda rules: theirs)
    scored = gin_replay.replay(Game(GinRules(knock_limit=0, gin_bonus=26), 0), "bot", random.Random(0))
    assert scored.outcome == gin_replay.UNEXPLAINED
    offered = gin_replay.replay(Game(GinRules(), 0), "bot", random.Random(0))
    assert gin_replay.UNEXPLAINED in offered.offers


def test_the_knock_that_openspiel_misses_is_counted_as_such():
    hands = ["2s 3s 4s 5s 2c 5c 6c 7c 8c 5d", 10]
    twins = gin_replay.TwinTables(Game.from_position(GinRules(knock_limit=0), hands, discards="2h"))
    twins.play(52)
    assert set(gin_replay.differences(twins)) == {gin_replay.MISSED, gin_replay.UPCARD}


def test_the_simple_bot_beats_random_play():
    figures, _ = gin_vs_openspiel.duel("random", deals=15)
    assert figures["points a hand"].ci95[1] < -20
    assert figures["share of decided hands won"].value < 0.1


@pytest.mark.parametrize(("best_defence", "scores"), [(False, [10 - 5, 0]), (True, [0, 5 + 25])])
def test_the_bot_defends_a_knock_with_a_long_run_and_lays_off_only_with_help(best_defence, scores):
    hands = ["8h 9h Th Jh Qh 6c 6d 6s 5d Ks", "9d Td Jd 2d 2h 2s 8s 9s Ts Kh"]
    game, events = Game.from_position(GinRules(), hands, discards="7h"), Counter()
    gin_vs_openspiel.play_hand(game, as_player("greedy", game.rules), 0, best_defence, events)
    assert (game.scores, events) == (scores, {})
    assert max(len(meld.cards) for meld in game.melds) >= 6
