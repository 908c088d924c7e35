"""Both ends of each option's range: nothing hangs, overflows or leaves the observation's space."""

import gymnasium
import numpy as np
import pytest

from rummy_env import DECK, Batch, Game, Rules
from rummy_env.game import episode_of
from sample_games import any_legal, bot_move


def in_space(array):
    return array.min() >= 0 and array.max() <= 1


@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize(
    "options",
    [
        {"target_score": 1},
        {"target_score": 100_000},
        {"deals": 1},
        {"deals": 10_000},
        {"max_turns": 10_000},
        {},
    ],
    ids=str,
)
def test_the_ends_of_each_range(players, options):
    rules = Rules(players=players, ace_high=True, **(options or {"max_turns": players}))
    env = gymnasium.make_vec("rummy_env:Rummy-v0", 16, rules=rules, opponent=["greedy", "expert"])
    generator, (observations, infos), hands = np.random.default_rng(0), env.reset(seed=10**50), 0
    for _ in range(150):
        observations, rewards, ended, _, infos = env.step(any_legal(infos["action_mask"], generator))
        assert in_space(observations) and in_space(env.states()) and np.abs(rewards).max() < 12
        hands += np.count_nonzero(ended | (rewards != 0))
    assert hands


@pytest.mark.parametrize("recycle", ["shuffle", "turn"])
def test_the_longest_hand_with_a_recycle_in_every_turn(recycle):
    sets = [(0, DECK[rank::13]) for rank in range(12)]
    game = Game.from_position(Rules(max_turns=10_000, recycle=recycle), [1, 1], sets, DECK[12::13][:2])
    for _ in range(10_000):
        game.play(0)
        game.play(game.legal_actions()[0])
    assert game.is_blocked and game.turn == 10_000 and in_space(game.state())
    assert Game.from_json(game.last_hand.to_json()).is_blocked


def test_the_longest_match():
    batch = Batch(Rules(deals=10_000, max_turns=2), size=1)
    step, hands = batch.reset(), 0
    while not step.terminated[0]:
        step = batch.step(510 - step.masks[:, ::-1].argmax(axis=1), out=step)
        hands += step.blocked[0]
    assert hands == 10_000


def test_the_highest_target():
    game = Game(Rules(players=6, ace_high=True, target_score=100_000), seed=0)
    episode_of(game).tables["scores"] = 99_990
    while not game.is_over:
        game.play(bot_move(game))
    assert max(game.scores) >= 100_000 and in_space(game.state())


def test_the_most_crowded_table():
    runs = [(1, DECK[13 * suit + low :][:3]) for suit in range(4) for low in (0, 3, 6, 9)]
    game = Game.from_position(Rules(), ["Kc", "Kd"], runs, "Kh Ks")
    game.play("draw discard")
    game.play("layoff Kc run")
    game.play("layoff Ks run")
    assert len(game.melds) == 16 and game.scores == [20, 0]
