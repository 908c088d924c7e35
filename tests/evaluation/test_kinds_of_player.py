"""Every kind of player can be evaluated, and one that fails is named with its position."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from rummy_agents import evaluate, load
from rummy_agents._players.loading import resolve
from rummy_env import Game, GinRules, IllegalMoveError, InputError, PlayerError, Rules

SHORT = Rules(max_turns=30)

PLAYERS = """
    import numpy as np

    def first(observations, masks):
        return masks.argmax(axis=1)

    class First:
        version = 3

        def act(self, game):
            return game.describe(game.legal_actions()[0])

    def raises(observations, masks):
        if (masks[:, 2:355].sum(axis=1) > 1).any():
            raise KeyError("two melds")
        return masks.argmax(axis=1)

    def exits(observations, masks):
        raise SystemExit(0)

    class Exits:
        def act(self, game):
            raise SystemExit(0)

    def wrong_shape(observations, masks):
        return masks.astype(int)

    def floats(observations, masks):
        return np.full(len(masks), np.nan)

    def unmasked(observations, masks):
        return np.zeros(len(masks), int)

    class Confused:
        def act(self, game):
            return "draw stock"
"""


def figures(result):
    return result.hands, result.points_per_hand, result.ci95, result.win_rate


@pytest.mark.parametrize("rules", [SHORT, GinRules(max_turns=30)], ids=repr)
def test_one_strategy_scores_the_same_in_every_form(rules, own_module):
    own_module(PLAYERS)
    forms = ["mine:first", "mine:First", lambda _, masks: masks.argmax(axis=1), load("mine:First", rules)]
    as_agent = [evaluate(form, "expert", rules, deals=4) for form in forms]
    as_opponent = [evaluate("expert", form, rules, deals=4) for form in forms]
    assert len({*map(figures, as_agent)}) == len({*map(figures, as_opponent)}) == 1
    assert as_agent[0].points_per_hand == -as_opponent[0].points_per_hand != 0
    assert as_agent[1].agent == {"name": "mine:First", "version": "3", "moves": "its own"}


def test_a_loaded_bot_is_its_name():
    assert evaluate(load("expert"), load("random"), deals=20) == evaluate("expert-v0", "random", deals=20)


def test_search_repeats_under_a_seed():
    first, again = (evaluate("search:30", "random", SHORT, deals=2, seed=5) for _ in range(2))
    assert first == again
    assert first.points_per_hand > 0


def test_the_result_says_whether_moves_were_sampled():
    best, drawn, again = (evaluate("champion", "greedy", deals=30, sample=x) for x in (False, True, True))
    assert (best.agent["moves"], drawn.agent["moves"]) == ("best", "sampled")
    assert best.agent["version"].startswith("sha256:")
    assert figures(best) != figures(drawn) == figures(again)
    live = load("champion")
    assert evaluate(live, "greedy", deals=30, sample=True) == drawn
    assert evaluate(live, "greedy", deals=30) == best


def test_weights_play_the_same_from_a_name_a_file_and_a_run_folder():
    Path("run").mkdir()
    load("champion").weights.save(Path("run/best.safetensors"))
    Path("compared").mkdir()
    load("champion").weights.save(Path("compared/last.safetensors"))
    Path("run/last.safetensors").write_text("never read")
    load("champion").weights.save(Path("~best.safetensors"))
    specs = [
        "champion",
        "run",
        "compared",
        "~best.safetensors",
        Path("run/best.safetensors"),
        load("champion"),
    ]
    assert len({figures(evaluate(spec, "greedy", deals=10)) for spec in specs}) == 1


def test_opponents_are_drawn_by_weight():
    tables_met = set()

    def rare(observations, masks, tables):
        tables_met.update(tables)
        return masks.argmax(axis=1)

    result = evaluate("greedy", [("greedy", 3), (rare, 1), ("expert", 0)], Rules(max_turns=4), deals=1000)
    assert len(tables_met) / 2000 == pytest.approx(0.25, abs=0.03)
    assert [entry["weight"] for entry in result.opponent["pool"]] == [3, 1, 0]


def test_a_stock_model_scores_the_same_live_and_from_its_zip(rummy):
    from sb3_contrib import MaskablePPO

    from rummy_env.sb3 import RummyVecEnv

    model = MaskablePPO("MlpPolicy", RummyVecEnv(8), n_steps=16, batch_size=64, n_epochs=1, seed=0)
    model.learn(128).save("model")
    live = evaluate(model, "expert", deals=20)
    assert figures(evaluate("model.zip", "expert", deals=20)) == figures(live)
    assert evaluate("expert", model, deals=20).points_per_hand == -live.points_per_hand
    status, output, _ = rummy("eval", "model.zip", "expert", "--deals", "20")
    assert status == 0
    assert f"{live.points_per_hand:+.2f}" in output


def test_a_policy_that_forgets_the_masks_raises():
    with pytest.raises(IllegalMoveError, match="draw stock") as caught:
        evaluate(lambda observations, masks: np.zeros(len(masks), int), "greedy", deals=5)
    assert 0 not in caught.value.game.legal_actions()


@pytest.mark.parametrize("as_opponent", [False, True])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("raises", "raised KeyError: 'two melds'"),
        ("exits", "raised SystemExit"),
        ("Exits", "raised SystemExit"),
        ("wrong_shape", "Expected actions of shape"),
        ("floats", "not float64"),
        ("unmasked", "draw stock"),
        ("Confused", "draw stock"),
    ],
)
def test_a_failing_player_is_named_and_fails_again_in_the_saved_position(
    name, cause, as_opponent, own_module, refusal
):
    own_module(PLAYERS)
    line = refusal("eval", *[f"mine:{name}", "greedy"][:: -1 if as_opponent else 1], "--deals", "50")
    assert f"The player mine:{name} " in line
    assert cause in line
    game = Game.from_json(Path(re.search(r"position-\w+\.json", line)[0]).read_text())
    with pytest.raises(PlayerError, match=cause):
        load(f"mine:{name}").act(game)


def test_a_failure_leaves_earlier_rows_as_they_were(own_module):
    own_module(PLAYERS)
    Path("rows.csv").write_text("earlier")
    with pytest.raises(PlayerError):
        evaluate("mine:unmasked", rows="rows.csv")
    assert Path("rows.csv").read_text() == "earlier"
    assert not list(Path().glob(".partial*"))


def test_a_live_model_draws_its_moves_by_their_probabilities():
    from sb3_contrib import MaskablePPO

    from rummy_env.sb3 import RummyVecEnv

    model = MaskablePPO("MlpPolicy", RummyVecEnv(2), n_steps=32, seed=0)
    model.policy.action_net.bias.data[1] = np.log(3)
    game = Game(seed=0)
    view = game.observe(0)[None].repeat(4000, 0), game.action_mask()[None].repeat(4000, 0)
    moves = resolve(model, game.rules, sample=True)(*view)
    assert np.bincount(moves) / 4000 == pytest.approx([0.25, 0.75], abs=0.03)
    results = [evaluate(model, "greedy", SHORT, deals=5, sample=sample) for sample in (False, True, True)]
    assert [result.agent["moves"] for result in results] == ["best", "sampled", "sampled"]
    assert results[1] == results[2]


def test_zips_of_other_kinds_are_named_for_what_they_are():
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    from rummy_env.sb3 import RummyVecEnv

    MaskablePPO("MlpPolicy", RummyVecEnv(2), policy_kwargs={"activation_fn": torch.nn.GELU}).save("gelu")
    with pytest.raises(InputError, match=r"activation 'gelu' .* live model"):
        load("gelu.zip")
    PPO("MlpPolicy", RummyVecEnv(2)).save("plain")
    with pytest.warns(UserWarning, match="trained without masks"):
        load("plain.zip")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("~nobody-at-all/run", "There is no file or folder '~nobody-at-all/run' in "),
        ("code.py", "as in code.py:policy"),
        ("code.py:frist", "Did you mean 'first'?"),
        ("code.py:first", "None is not a player"),
        ("bots/code.py:first", "There is no file 'bots/code.py' in "),
        ("my-script.py:first", "Cannot import my-script.py: SystemExit"),
        ("bots/code:first", "is not module:attribute"),
        ("code:first", "hides code.py: rename yours"),
        ("my-script:first", "Cannot import my-script: SystemExit"),
    ],
)
def test_a_slip_in_a_spec_is_explained(spec, cause, refusal):
    Path("code.py").write_text("first = None")
    Path("my-script.py").write_text("raise SystemExit(0)")
    assert cause in refusal("eval", spec, "greedy")


def test_weights_bring_their_own_game(rummy, refusal):
    def rules_of(*words):
        return json.loads(rummy("eval", *words, "--deals", "1", "--json")[1])["rules"]

    gin = GinRules().to_dict()
    load("champion", GinRules()).weights.save(Path("gin.safetensors"))
    assert rules_of("gin.safetensors", "greedy") == rules_of("champion", "gin.safetensors") == gin
    assert rules_of("gin.safetensors", "greedy", "--rules", "knock_limit=5") == gin | {"knock_limit": 5}
    assert evaluate("greedy", {load("gin.safetensors"): 1}, deals=1).rules == gin
    assert "their rules have game=gin" in refusal("eval", "gin.safetensors", "greedy", "--game", "rummy")


@pytest.mark.parametrize("rules", [GinRules(), Rules(players=3)], ids=repr)
def test_a_model_and_its_zip_bring_the_game_that_they_fit(rules):
    from sb3_contrib import MaskablePPO

    from rummy_env.sb3 import RummyVecEnv

    model = MaskablePPO("MlpPolicy", RummyVecEnv(2, rules=rules), n_steps=32)
    model.save("model")
    assert load("model.zip").rules == rules
    assert evaluate(model, "greedy", deals=1).rules == rules.to_dict()


def test_a_tilde_that_the_shell_left_is_the_home_folder(rummy, monkeypatch, tmp_path):
    Path("home").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for rows in (["--rows=~/a.csv"], ["--rows", "~/b.csv"]):
        assert rummy("eval", "greedy", "greedy", "--deals", "2", *rows)[0] == 0
    assert Path("home/a.csv").read_text() == Path("home/b.csv").read_text()
