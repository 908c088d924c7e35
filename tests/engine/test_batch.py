"""`Batch`: independent tables, random streams, fresh arrays, and bad actions."""

import copy
from dataclasses import astuple

import numpy as np
import pytest

from rummy_env import Batch, Game, IllegalMoveError, InputError, Rules, observation_slices
from rummy_env._jit.row_claims import ROWS_AT_ONCE
from sample_games import for_both_copies, played

SHORT = Rules(players=3, max_turns=9, deals=2)
HAND = observation_slices()["hand"]


def run(batch, steps=60):
    return [batch.step(batch.sample()) for _ in range(steps)]


def assert_same(steps, others, rows=slice(None)):
    for step, other in zip(steps, others, strict=True):
        for array, expected in zip(astuple(step)[:-1], astuple(other)[:-1], strict=True):
            assert np.array_equal(array[rows], expected[rows])


def test_a_table_does_not_depend_on_the_size():
    assert_same(run(Batch(SHORT, 40, seed=1)), run(Batch(SHORT, 4, seed=1)), slice(4))


@pytest.mark.parametrize("threads", [2, 64])
def test_a_table_does_not_depend_on_the_threads(threads):
    shared, alone = (Batch(SHORT, 3 * ROWS_AT_ONCE + 1, threads=count) for count in (threads, 1))
    for _ in range(60):
        assert_same(run(shared, 1), run(alone, 1))


def test_a_table_depends_on_no_other_table():
    batch, other = Batch(Rules(), 6, seed=1), Batch(Rules(), 6, seed=1)
    masks, ended = other.reset().masks, 0
    for _ in range(900):
        actions = batch.sample()
        step, other_step = batch.step(actions), other.step([actions[0], *masks.argmax(axis=1)[1:]])
        masks, ended = other_step.masks, ended + step.terminated[0]
        assert np.array_equal(step.observations[0], other_step.observations[0])
    assert ended


def test_table_0_plays_like_a_game_of_the_same_seed():
    batch, game = Batch(SHORT, 2, seed=5), Game(SHORT, seed=5)
    while not game.is_over:
        assert np.array_equal(batch.states()[0], game.state())
        assert np.array_equal(batch.game(0).state(), game.state())
        actions = batch.sample()
        step = batch.step(actions, final=True)
        game.play(actions[0])
    assert step.terminated[0] and step.final_observations.shape[0] == step.terminated.sum()
    assert np.array_equal(step.final_observations[0], [game.observe(seat) for seat in range(3)])
    assert batch.game(0).hands_played == 0 and step.masks[0].any()


def deals_seen(rules, pick):
    """The first 6 deals of a table, in three matches."""
    batch, deals = Batch(rules, 1, seed=2), []
    step = batch.reset()
    while len(deals) < 6:
        game = batch.game(0)
        if (game.turn, game.phase) == (0, "draw"):
            deals.append(game.stock)
        step = batch.step(pick(batch, step))
    return deals


def test_deals_do_not_depend_on_the_play_or_the_recycles_before_them():
    rules = Rules(players=6, max_turns=40, deals=2)
    recycling = deals_seen(rules, lambda batch, step: step.masks.argmax(axis=1))
    assert recycling == deals_seen(rules, lambda batch, step: batch.sample())
    assert len(set(map(tuple, recycling))) == 6


def test_neighbouring_seeds_tables_and_episodes_share_no_deal():
    batches = [Batch(size=50, seed=seed) for seed in (0, 1, 2, 2**64, 2**64 + 1, 10**40)]
    deals = [
        state.tobytes() for batch in batches for _ in range(4) for state in (batch.reset(), batch.states())[1]
    ]
    assert len(set(deals)) == len(deals) == 6 * 4 * 50


def test_every_card_is_as_likely_in_a_hand_and_as_the_upcard():
    observations = Batch(size=20_000, seed=0).reset().observations
    assert np.abs(observations[:, HAND].mean(axis=0) - 10 / 52).max() < 0.01
    assert np.abs(observations[:, observation_slices()["upcard"]].mean(axis=0) - 1 / 52).max() < 0.004


def test_sample_is_uniform_and_disturbs_no_game():
    game = Game.from_position(Rules(), ["7c 7d 7h", 5], [(1, "4c 5c 6c")], "Td", "Ks")
    game.play("draw stock")
    batch = Batch.from_games([game] * 3000)
    actions, counts = np.unique([batch.sample(), batch.sample()], return_counts=True)
    assert actions.tolist() == game.legal_actions() and np.abs(counts - 1000).max() < 110
    assert batch.game(7).to_json() == Batch.from_games([game]).game(0).to_json()


def test_a_seeded_reset_starts_every_stream_again_and_an_unseeded_one_goes_on():
    batch = Batch(SHORT, 5, seed=4)
    first, steps = batch.reset(), run(batch)
    assert not np.array_equal(batch.reset().observations, first.observations)
    assert_same([batch.reset(seed=4), *run(batch)], [first, *steps])


@pytest.mark.parametrize("history", [False, True])
@for_both_copies
def test_a_copy_goes_on_alike_and_by_itself(clone, history):
    batch = Batch(SHORT, 5, threads=2, reward="win", history=history)
    run(batch, 7)
    other = clone(batch)
    assert_same(run(other), run(batch))
    assert other.game(3).to_json() == batch.game(3).to_json()


def test_arrays_are_overwritten_only_when_passed_back():
    batch, twin = Batch(SHORT, 5), Batch(SHORT, 5)
    step = batch.step(batch.sample())
    kept = copy.deepcopy(step)
    run(batch, 3)
    assert_same([step], [kept])
    run(twin, 4)
    for expected in run(twin):
        observations = step.observations
        assert batch.step(batch.sample(), out=step).observations is observations
        assert_same([step], [expected])


def test_out_must_fit():
    batch = Batch(size=5)
    read_only, strided = batch.reset(), batch.reset()
    read_only.masks.flags.writeable = False
    strided.players = np.zeros(10, np.int64)[::2]
    for out in (Batch(size=4).reset(), Batch(SHORT, 5).reset(), read_only, strided, "step"):
        with pytest.raises(InputError, match="out must"):
            batch.step(batch.sample(), out=out)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 0, 459], "table 2 cannot play 'discard Ac'.*starts with a draw"),
        ([0, 511, 0], "table 1.*511 is out of range"),
        ([0, 0, -1], "table 2.*-1 is out of range"),
        ([0, 0, 2**32], "table 2.*out of range"),
        (np.array([0, 0, 2**64 - 1], np.uint64), "table 2.*out of range"),
        ([0, 0, 10**30], "whole numbers"),
        ([0.0, 0.0, 0.0], "whole numbers"),
        ([0, 0, float("nan")], "whole numbers"),
        ([0, 0, True], "whole numbers"),
        (np.ones(3, bool), "whole numbers"),
        (["draw stock"] * 3, "whole numbers"),
        ([0, 0], "shape"),
        (np.zeros((3, 1), int), "shape"),
        (None, "shape"),
        ([0, [0, 1], 0], "3 actions"),
    ],
)
def test_a_bad_action_at_any_table_changes_none(actions, cause):
    batch = Batch(size=3)
    before = batch.states()
    with pytest.raises(IllegalMoveError, match=cause):
        batch.step(actions)
    assert np.array_equal(batch.states(), before)


def test_actions_of_any_integer_type_and_layout_work():
    read_only = np.broadcast_to(np.int64(1), 3)
    forms = [(1, 1, 1), np.ones(3, np.uint8), np.ones(3, ">i8"), np.array([1, 9, 1, 9, 1])[::2], read_only]
    assert_same([Batch(size=3).step(form) for form in forms], [Batch(size=3).step([1, 1, 1])] * len(forms))


def test_history_keeps_each_table_s_moves_and_its_last_finished_game():
    batch, game = Batch(SHORT, 3, seed=8, history=True), Game(SHORT, seed=8)
    while not game.is_over:
        assert batch.finished_game(0) is None and batch.game(0).history(1) == game.history(1)
        batch.step(actions := batch.sample())
        game.play(actions[0])
    assert batch.finished_game(0).to_json() == game.to_json()
    assert batch.game(0).history(0) == []


def test_from_games_takes_copies_and_its_first_reset_keeps_them():
    games = [played(SHORT, moves, seed=moves) for moves in (3, 30)]
    states = [game.state() for game in games]
    batch = Batch.from_games(games)
    assert batch.reset().players.tolist() == [game.player for game in games]
    assert np.array_equal(batch.states(), states)
    run(batch, 3)
    batch.game(0).play(batch.sample()[0])
    assert np.array_equal([game.state() for game in games], states)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Batch(size=0), "1 or more"),
        (lambda: Batch(size=2.0), "whole number"),
        (lambda: Batch(size=10**12), "GB"),
        (lambda: Batch(seed=-1), "seed must be 0 or more"),
        (lambda: Batch(threads=0), "threads"),
        (lambda: Batch(reward="wins"), "Did you mean 'win'"),
        (lambda: Batch({"players": 3}), "Expected rules"),
        (lambda: Batch(size=2).game(2), "from 0 to 1"),
        (lambda: Batch(size=2).game(-1), "from 0 to 1"),
        (lambda: Batch(size=2).finished_game(0), "history=True"),
        (lambda: Batch.from_games([]), "list of games"),
        (lambda: Batch.from_games(7), "list of games"),
        (lambda: Batch.from_games([Game(), Game(SHORT)]), "Game 1 has other rules"),
        (lambda: Batch.from_games([played(SHORT, 10**6)]), "Game 0 is over"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
