import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from rummy_agents import load
from rummy_agents._networks.weights import FORMAT, read_tensors, write_tensors
from rummy_agents._players.loading import _SHIPPED
from rummy_env import Game, GinRules, InputError, Rules, make_rules

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "run-v1" / "best.safetensors"
RULES = Rules(max_turns=30)


def edited(tmp_path, tensors=None, **header):
    old_tensors, old_header = read_tensors(SAMPLE, FORMAT, 1)
    path = tmp_path / "edited.safetensors"
    write_tensors(path, old_tensors | (tensors or {}), {"format": FORMAT, "version": 1} | old_header | header)
    return path


def test_weights_of_other_games_and_sizes_are_refused_and_other_options_warned_of():
    with pytest.raises(InputError, match="for 2 players, not 3"):
        load(SAMPLE, Rules(players=3))
    with pytest.raises(InputError, match="for rummy_v0, not gin_rummy_v0"):
        load(SAMPLE, GinRules())
    with pytest.warns(UserWarning, match="not trained with ace_high=True"):
        load(SAMPLE, Rules(max_turns=30, ace_high=True))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tensors": {"card_mid.weight": np.full((8, 8), np.nan, np.float32)}}, "NaN"),
        ({"tensors": {"card_mid.weight": np.zeros((8, 8))}}, "float64"),
        ({"tensors": {"card_mid.weight": np.zeros((8, 9), np.float32)}}, "card_mid has shape"),
        ({"tensors": {"extra.weight": np.zeros(1, np.float32)}}, "no known layer"),
        ({"version": 3}, "upgrade rummy-env"),
        ({"network": "mlp"}, "missing"),
        ({"rules": [{"players": 9}]}, "players"),
    ],
)
def test_unfit_weights_are_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        load(edited(tmp_path, **change), RULES)


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "weights.safetensors"
    for data, cause in [
        (b"", "damaged"),
        (SAMPLE.read_bytes()[:-9], "damaged"),
        (safetensors.numpy.save({"x": np.zeros(1)}), "not written by rummy-env"),
    ]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            load(path, RULES)
    with pytest.raises(InputError, match="is it a run folder"):
        load(tmp_path, RULES)
    with pytest.raises(InputError, match="'champion'"):
        load("champoin")


def test_observations_are_checked_before_compiled_code_sees_them():
    agent, game = load("champion"), Game(seed=0)
    observations, masks = game.observe(0)[None], game.action_mask()[None]
    for wrong in (observations[:, 1:], observations * np.nan, observations + 1, np.ones_like(observations)):
        with pytest.raises(InputError):
            agent(wrong, masks)
    with pytest.raises(InputError, match="allows none"):
        agent(observations, masks & False)


def test_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in _SHIPPED.glob("*/*.safetensors")]
    assert sizes and sum(sizes) < 5e6


PINNED = [entry for path in sorted(SAMPLES.glob("agents-v*.json")) for entry in json.loads(path.read_text())]


@pytest.mark.parametrize("pinned", PINNED, ids=lambda pinned: pinned["spec"])
def test_versioned_players_make_their_recorded_moves(pinned):
    """This pins the weights format, the network's inputs, and `search` on every machine."""
    rules = make_rules(**pinned["rules"])
    spec = SAMPLES / pinned["spec"] if "." in pinned["spec"] else pinned["spec"]
    player, game = load(spec, rules, seed=5), Game(rules, seed=5)
    for move in pinned["moves"].split(", "):
        assert game.describe(player.act(game)) == move
        game.play(move)
    assert game.is_over


@pytest.mark.filterwarnings("ignore:.*was not trained with")
@pytest.mark.parametrize(
    ("name", "rules", "note"),
    [
        ("champion-v0", Rules(), ""),
        ("champion-v0", GinRules(), "includes a training bonus of 100 points for a hand won or lost"),
        ("champion-v1", GinRules(), ""),
        ("champion-v1", GinRules(target_score=100), "is not in points: it counts a win as 100"),
        ("champion-v1", GinRules(target_score=250), "is not in points: it counts a win as 100"),
    ],
)
def test_an_agent_knows_where_its_value_is_not_plain_points(name, rules, note):
    assert load(name, rules)._value_note == note
