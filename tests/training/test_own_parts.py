"""The user's own network, callback and live players."""

import sys
from pathlib import Path

import pytest
from small_runs import SMALL, blank_curves, outcome  # noqa: F401

from command_line import empty_folder, own_module, refusal, rummy  # noqa: F401
from rummy_agents import evaluate, load, resume, train
from rummy_agents._training.config import load_config
from rummy_agents._training.trainer import Trainer
from rummy_env import GinRules, InputError, Rules
from rummy_env._tables import TableArray

RULES = Rules(max_turns=30)
TINY = SMALL | {"steps": 1024, "imitation": {"steps": 256}}

NETWORKS = """
from torch import nn
import rummy_env

class Net(nn.Module):
    encoding = "cards"

    def __init__(self, rules):
        super().__init__()
        inputs = max(part.stop for part in rummy_env.observation_slices(rules, self.encoding).values())
        self.layers = nn.Sequential(nn.Linear(inputs, 8), nn.LayerNorm(8), nn.Dropout(0.1), nn.Linear(8, 512))
        self.norm = nn.BatchNorm1d(inputs)

    def forward(self, inputs, masks):
        out = self.layers(self.norm(inputs))
        return out[:, : masks.shape[1]], out[:, -1]

class Plain(Net):
    encoding = "plain"

class Ranked(Net):
    encoding = "ranked"

class Remembering(Plain):
    history_length = 5
    seen = []

    def forward(self, inputs, masks, last_moves):
        self.seen.append((inputs.numpy().copy(), last_moves.numpy().copy()))
        logits, values = super().forward(inputs, masks)
        return logits + logits.roll(1, 1) * last_moves.sum((1, 2)).sin()[:, None], values

class Mute(Net):
    def forward(self, inputs, masks):
        return super().forward(inputs, masks)[0]

class Needy(Net):
    def __init__(self, rules, width): ...
"""


def until(steps):
    return lambda figures, agent: figures["steps"] < steps


def test_a_callback_sees_every_update_and_may_end_the_run_early():
    seen = []
    whole = train(TINY, "whole", callback=lambda figures, agent: seen.append((figures, agent)))
    assert [figures["steps"] for figures, _ in seen] == [256, 512, 768, 1024]
    assert [list(figures["results"]) for figures, _ in seen] == [["greedy"], [], [], ["greedy"]]
    assert seen[-1][1].version == load("whole/last.safetensors", RULES).version
    assert train(TINY, "early", callback=until(512)).steps == 512
    assert outcome(resume("early").path) == outcome(whole.path)


def test_live_players_take_any_part_and_are_asked_for_again(refusal):  # noqa: F811
    calls = []
    players = {"first": lambda observations, masks: calls.append(1) or masks.argmax(axis=1)}
    config = TINY | {"opponents": ["first", "self"], "eval": TINY["eval"] | {"opponents": "first"}}
    whole = train(config, "whole", players=players)
    assert calls and list(whole.results) == ["first"]
    train(config, "run", players=players, callback=until(512))
    assert "players={'first': ...}" in refusal("train", "--resume", "run")
    assert outcome(resume("run", players=players).path) == outcome(whole.path)
    with pytest.raises(InputError, match="uses no player of that name"):
        train(TINY, players=players)


@pytest.mark.parametrize("name", ["Net", "Remembering", "Ranked"])
def test_a_network_of_ones_own_trains_resumes_and_plays(own_module, name):  # noqa: F811
    own_module(NETWORKS)
    config = TINY | {"network": {"kind": f"mine:{name}"}}
    config |= {"imitation": {}} if name == "Ranked" else {"overlap": name == "Remembering"}
    whole = train(config, "whole")
    train(config, "run", callback=until(512))
    assert outcome(resume("run").path) == outcome(whole.path)
    assert evaluate(whole, "greedy", RULES, 4).points_per_hand == whole.results["greedy"].points_per_hand
    assert train(config | {"start_from": "whole", "steps": 256}, "further").steps == 256
    if name == "Net":  # As a pickle of release 0.1.0 leaves it.
        player = load(whole)
        del player._network.history_length, player._network._network.history_length
        assert evaluate(player, "greedy", RULES, 4).points_per_hand == whole.results["greedy"].points_per_hand


def test_a_network_with_history_gets_the_moves_of_its_own_table_and_seat(own_module):  # noqa: F811
    own_module(NETWORKS)
    config = {"network": {"kind": "mine:Remembering"}, "imitation": {}, "tables": 4, "opponents": "self"}
    trainer = Trainer(load_config(TINY | config))
    trainer.start()
    seen, truth = sys.modules["mine"].Remembering.seen, {}

    def noting_games(array, count, viewers, rows=None):
        for game in map(array.game, array.rows.tolist()):
            truth.setdefault(game.observe(game.player).tobytes(), []).append(game.last_moves(5).tolist())
        return original(array, count, viewers, rows)

    seen.clear()
    with pytest.MonkeyPatch.context() as patch:
        original = TableArray.last_moves
        patch.setattr(TableArray, "last_moves", noting_games)
        trainer.update()
        evaluate(trainer.agent(), "greedy", RULES, 1)
    rows = [row for call in seen for row in zip(*call, strict=True)]
    assert len(rows) > 200 and sum((moves >= 0).any() for _, moves in rows) > 150
    assert all(moves.tolist() in truth[inputs.tobytes()] for inputs, moves in rows)


def test_the_log_is_kept_only_for_a_network_that_needs_it():
    assert not Trainer(load_config(TINY)).arena.groups[0].array.history


def test_a_weights_file_imports_nothing(own_module, refusal, rummy):  # noqa: F811
    own_module(NETWORKS)
    train(TINY | {"network": {"kind": "mine:Net"}, "steps": 256}, "run")
    del sys.modules["mine"]
    assert "import mine" in refusal("eval", "run", "greedy", "--rules", "max_turns=30")
    assert "mine" not in sys.modules
    own_module(
        NETWORKS + "import rummy_agents\nplayer = rummy_agents.load('run', rummy_env.Rules(max_turns=30))"
    )
    assert rummy("eval", "mine:player", "greedy", "--rules", "max_turns=30", "--deals", "2")[0] == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Mute", "logits.*values"), ("Needy", "width"), ("rummy_env", "torch module"), ("Ranked", "imitat")],
)
def test_an_unfit_network_is_named_before_a_folder_is_made(own_module, name, cause):  # noqa: F811
    own_module(NETWORKS)
    with pytest.raises(InputError, match=cause):
        train(TINY | {"network": {"kind": f"mine:{name}"}}, "run")
    assert not Path("run").exists()


def test_a_folder_notes_what_bare_names_meant_and_an_old_one_means_the_first_versions():
    config = TINY | {"steps": 256, "opponents": "champion", "rules": {"game": "gin"}}
    config["eval"] = TINY["eval"] | {"opponents": "champion"}
    newest = train(config, "run").results["champion"].opponent["name"]
    assert newest == load("champion", GinRules()).name != "champion-v0"
    assert load_config("run/config.yaml").versions == {"champion": newest, "expert": "expert-v0"}
    old = Path("run/config.yaml").read_text().partition("versions:")[0]
    Path("stopped").mkdir()
    for folder in ("run", "stopped"):
        Path(folder, "config.yaml").write_text(old)
    for run in (train("run/config.yaml", "again"), resume("stopped")):
        assert run.results["champion"].opponent["name"] == "champion-v0"


@pytest.mark.parametrize(
    ("changes", "note"),
    [({"ppo": TINY["ppo"] | {"win_bonus": 0.5}}, "bonus of 50 points"), ({"reward": "win"}, "a win as 1")],
)
def test_weights_say_what_their_value_is_in(changes, note):
    run = train(TINY | {"steps": 256} | changes, "run")
    assert note in load(run, load_config("run/config.yaml").main_rules)._value_note
