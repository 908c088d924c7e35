"""Worlds in a batch, and playing them out."""

import numpy as np
import pytest

from rummy_env import Batch, Game, GinRules, InputError, Rules
from sample_games import bot_move, first_legal, for_all_rules, payoffs, played


@for_all_rules
def test_worlds_differ_in_the_hidden_cards_alone_and_depend_on_none_of_them(rules):
    game, batch = played(rules, 13, seed=3), Batch(rules, 12, history=True)
    for seat in range(rules.players):
        batch.resample(game, seat, seed=5)
        worlds, states = [batch.game(row) for row in range(12)], batch.states()
        other = (seat + 1) % rules.players
        assert len({tuple(world.hand(other)) for world in worlds}) > 6
        for world in worlds:
            assert np.array_equal(world.observe(seat), game.observe(seat)) and world.history(
                seat
            ) == game.history(seat)
            assert world.history(other) == game.resample(seat).history(other)
        batch.resample(game.resample(seat), seat, seed=5)
        assert np.array_equal(batch.states(), states) and batch.game(3).to_json() == worlds[3].to_json()


def test_several_games_share_the_tables_each_seen_by_its_mover():
    games, batch = [played(Rules(), moves) for moves in (0, 3)], Batch(size=6)
    batch.resample(games)
    step = batch.reset()
    assert np.array_equal(
        step.observations, np.repeat([game.observe(game.player) for game in games], 3, axis=0)
    )


@for_all_rules
@pytest.mark.parametrize("reward", ["points", "win"])
def test_playing_out_pays_what_the_bot_would_earn_move_by_move(rules, reward):
    batch = Batch(rules, 3, reward=reward, history=True)
    batch.resample(played(rules, 9), seed=0)
    games, actions = [batch.game(row) for row in range(3)], batch.sample()
    rewards = batch.play_out("greedy", actions)
    for row, game in enumerate(games):
        game.play(actions[row])
        while not game.is_over:
            game.play(bot_move(game))
        assert batch.finished_game(row).to_json() == game.to_json() and batch.game(row).turn == 0
        assert rewards[row] == pytest.approx(payoffs(game, reward), abs=1e-5)


def test_earlier_hands_are_not_paid_again():
    game = played(Rules(deals=2), 0)
    while not game.hands_played:
        game.play(bot_move(game))
    batch = Batch.from_games([game], history=True, encoding="ranked")
    rewards = batch.play_out(first_legal, [0])
    assert any(game.scores) and rewards[0] * 100 == pytest.approx(batch.finished_game(0).hand_points)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.resample(Game(GinRules())), "Game 0 has other rules than the tables"),
        (lambda batch: batch.resample([Game(), played(Rules(), 10**6)]), "Game 1 is over"),
        (lambda batch: batch.resample(Game(), 2), "player must be from 0 to 1"),
        (lambda batch: batch.resample([Game()] * 3), "4 tables cannot be shared equally among 3 games"),
        (lambda batch: batch.resample(Game(), seed=-1), "seed"),
        (lambda batch: batch.play_out("exprt"), "Did you mean 'expert'"),
        (lambda batch: batch.play_out("expert", [0, 0, 0, 9]), "at table 3"),
    ],
)
def test_bad_input_leaves_the_batch_as_it_was(call, cause):
    batch = Batch(size=4)
    before = batch.states()
    with pytest.raises(InputError, match=cause):
        call(batch)
    assert np.array_equal(batch.states(), before)
