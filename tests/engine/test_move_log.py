"""The log that kernels write, and what is read from it. These also run with bounds checks."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from rummy_env import Batch, Game, InputError, Rules
from rummy_env.game import episode_of
from sample_games import for_all_rules, played


@for_all_rules
def test_long_episodes_are_logged_whole_and_the_last_moves_are_those_of_the_history(rules):
    rules = replace(rules, deals=2)
    batch = Batch(rules, 3, seed=1, history=True)
    game = batch.game(0)
    while not game.is_over:
        for seat in (None, rules.players - 1):
            viewer = game.player if seat is None else seat
            expected = (
                [
                    [
                        (move.player - viewer) % rules.players,
                        move.action,
                        move.card.id if move.card else -1,
                        game.hands_played - move.deal,
                    ]
                    for move in game.history(viewer)[-5:]
                ]
                if game.turn % 7 == 0
                else None
            )
            rows = batch.last_moves(5, seat)[0].tolist(), game.last_moves(5, seat).tolist()
            assert rows[0] == rows[1] and (
                expected is None or rows[0] == [[-1] * 4] * (5 - len(expected)) + expected
            )
        actions = batch.sample()
        batch.step(actions)
        game.play(actions[0])
    assert batch.finished_game(0).to_json() == game.to_json()
    assert (batch.last_moves(3)[0] == -1).all()


@for_all_rules
def test_the_last_moves_hold_no_hidden_card(rules):
    game = played(rules, 14, seed=2)
    for seat in range(rules.players):
        batch = Batch.from_games([game, game.resample(seat, seed=1)], history=True)
        true, redealt = batch.last_moves(20, seat)
        assert np.array_equal(true, redealt)
        from_stock, own = true[:, 1] == game.actions.parse("draw stock"), true[:, 0] == 0
        assert (true[from_stock & ~own, 2] == -1).all() and (true[from_stock & own, 2] >= 0).all()


def test_the_last_moves_need_a_history_and_a_count():
    with pytest.raises(InputError, match="history=True"):
        Batch(size=2).last_moves(4)
    for call in (Batch(size=2, history=True).last_moves, Game().last_moves):
        with pytest.raises(InputError, match="count must be from 1"):
            call(0)
        with pytest.raises(InputError, match="player must be from 0 to 1"):
            call(1, 2)


def interrupted(call, returns):
    """Run `call`, and press Ctrl-C as so many calls within the package have returned. Tells if that came."""
    left = iter(range(returns, -1, -1))

    def profile(frame, event, _):
        if event.endswith("return") and "rummy_env" in frame.f_code.co_filename and next(left) == 0:
            raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


def test_ctrl_c_anywhere_leaves_a_history_that_leads_to_its_table():
    batch, stops = Batch(Rules(max_turns=4), 2, history=True), 0
    batch.step(batch.sample())
    for returns in range(120):
        actions = batch.sample()
        stops += interrupted(lambda: (batch.step(actions), batch.game(0)), returns)  # noqa: B023
        assert np.array_equal(Game.from_json(batch.game(0).to_json()).state(), batch.states()[0])
    assert 20 < stops < 120


def test_ctrl_c_between_a_game_s_move_and_its_history_undoes_the_move():
    game = played(Rules(deals=2), 9)
    episode, before = episode_of(game), game.to_json()
    play_one = episode._play_one

    def cut_short(*arguments):
        play_one(*arguments)
        raise KeyboardInterrupt

    episode._play_one = cut_short
    with pytest.raises(KeyboardInterrupt):
        game.play(game.legal_actions()[0])
    assert game.to_json() == before


def test_two_threads_that_step_one_batch_leave_every_table_whole():
    batch, start = Batch(size=500), threading.Barrier(2)
    batch.step(batch.sample())

    def work(_):
        start.wait()
        made = 0
        for _ in range(300):
            try:
                made += batch.step(batch.sample()) is not None
            except InputError:  # The other thread moved between the two calls.
                continue
        return made

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(work, range(2))) > 50
    for row in range(0, 500, 10):
        Game.from_json(batch.game(row).to_json())  # Checks that all 52 cards are there.


def test_ranked_steps_stay_within_their_arrays():
    batch = Batch(Rules(players=6, max_turns=40), 70, history=True, encoding="ranked")
    ended = sum(batch.step(batch.sample(), final=True).terminated.sum() for _ in range(120))
    assert ended >= 70
