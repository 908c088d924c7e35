"""What every shipped player owes: legal, repeatable moves from what its seat may know."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from rummy_agents import Search, evaluate, load
from rummy_env import Batch, Game, InputError, Rules

SPECS = ["random", "greedy", "expert", "search:90", "champion"]
RULES = [
    Rules(),
    Rules(players=3, ace_high=True, must_discard=True, recycle="turn"),
    Rules(players=6, one_meld_per_turn=True, meld_before_layoff=True),
]


def positions(rules, seed):
    """Play that is half random reaches melds, lay-offs and a recycled stock."""
    game, players = Game(rules, seed), [load("random", rules, seed), load("expert", rules, seed)]
    for move in range(160):
        if game.is_over:
            return
        yield game
        game.play(players[move % 3 == 0].act(game))


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: str(rules.players))
@pytest.mark.parametrize("spec", SPECS)
def test_no_move_changes_when_the_hidden_cards_do(spec, rules):
    player, twin, changed = load(spec, rules, seed=1), load(spec, rules, seed=1), 0
    for seed in range(2):
        for game in positions(rules, seed):
            other = game.resample(game.player, seed=game.turn)
            changed += not np.array_equal(other.state(), game.state())
            action = player.act(game)
            assert action == twin.act(other) and action in game.legal_actions()
    assert changed > 30


@pytest.mark.parametrize("spec", SPECS)
def test_a_pickled_player_goes_on_as_the_original_does(spec):
    player = load(spec, seed=2, sample=True)
    player.act(Game(seed=0))
    copy = pickle.loads(pickle.dumps(player))
    assert all(player.act(game) == copy.act(game) for game in positions(Rules(), 3))


@pytest.mark.parametrize("spec", SPECS)
def test_a_finished_game_has_no_move(spec):
    game = Game.from_position(Rules(), ["5h 6h", 7], discards="7h")
    game.play("draw discard")
    game.play("meld 5h 6h 7h")
    with pytest.raises(InputError, match="over"):
        load(spec).act(game)


def test_the_champion_plays_without_torch():
    code = (
        "import sys; sys.modules['torch'] = None; import rummy_agents;"
        "print(rummy_agents.evaluate('champion', 'random', deals=5).win_rate)"
    )
    assert float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout) > 0.8


def test_the_champion_gives_probabilities_and_samples_from_them():
    batch = Batch(Rules(), 64, seed=0)
    batch.reset()
    step, agent = batch.step(batch.sample()), load("champion", sample=True)
    chances = agent.probabilities(step.observations, step.masks)
    assert np.allclose(chances.sum(axis=1), 1) and not chances[~step.masks].any()
    assert (load("champion")(step.observations, step.masks) == chances.argmax(axis=1)).all()
    row = [chances.max(axis=1).argmin()] * 4000
    drawn = np.bincount(agent(step.observations[row], step.masks[row]), minlength=511) / 4000
    assert np.abs(drawn - chances[row[0]]).max() < 0.03


def test_the_champion_beats_the_expert():
    assert evaluate("champion", "expert", deals=1000, seed=11).ci95[0] > 0


def test_search_finds_a_sure_win():
    game = Game.from_position(Rules(), ["5h 6h Kd", "Ks Qd 9c 2d"], discards="7h")
    search = Search(300)
    scores = search.scores(game)
    assert max(scores, key=scores.get) == search.act(game) == game.actions.parse("draw discard")


@pytest.mark.parametrize("rollouts", [0, -1, 1.5, True, 10**9])
def test_search_refuses_a_bad_budget(rollouts):
    with pytest.raises(InputError, match="rollouts"):
        Search(rollouts)


def test_search_on_the_least_budget_still_moves():
    game = Game(seed=0)
    assert Search(1).act(game) == load("expert").act(game)
