import re
from pathlib import Path

import pytest

from rummy_agents import load, train
from rummy_agents._support.yaml import MAX_BYTES, parse_setting, parse_yaml
from rummy_agents._training.config import load_config, shipped_configs
from rummy_env import InputError, Rules, make_rules

TEXT = "steps: 1e6\nppo:\n  learning_rate: 3e-4\nopponents: [greedy, expert]\n"


def written(tmp_path, data):
    path = tmp_path / "config.yaml"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def test_every_shipped_config_loads():
    shipped = shipped_configs()
    assert {"quick", "baseline", "four-players", "self-play", "champion"} <= set(shipped)
    configs = {name: load_config(name) for name in shipped}
    assert (configs["baseline"].network.kind, configs["baseline"].imitation.steps) == ("mlp", 0)
    assert configs["four-players"].main_rules.players == 4
    assert {config.device for config in configs.values()} == {"cpu"}


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-16"),
        TEXT.replace("1e6", "1_000_000"),
    ],
    ids=["clean", "bom", "crlf", "utf-16", "underscores"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    config = load_config(written(tmp_path, data))
    assert (config.steps, config.ppo.learning_rate) == (1_000_000, 0.0003)
    assert config.opponents == {"greedy": 1, "expert": 1}


LAUGHS = "a0: &a0 [x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stpes: 5", "'steps'"),
        ("ppo: {epoch: 5}", "'epochs'"),
        ("rules: {player: 3}", "'players'"),
        ("network: {kind: card}", "'cards'"),
        ("ppo: {optimizer: sgd}", "adam, soap"),
        ("reward: wins", "'win'"),
        ("steps: many", "steps: .*integer"),
        ("steps: 1.5", "steps: .*integer"),
        ("steps: true", "steps: .*integer"),
        ("steps: 0", "steps: .*1"),
        ("seed: -1", "seed: .*0"),
        ("ppo: {learning_rate: .nan}", "learning_rate"),
        ("ppo: 3", "ppo: .*mapping"),
        ("rules: {players: 7}", "players.*6"),
        ("opponents: []", "opponents is empty"),
        ("opponents: {greedy: -1}", "weight"),
        ("version: 4", "upgrade rummy-env"),
        ("steps: 1\nsteps: 2", "twice"),
        ("- steps", "mapping"),
        ("steps: [1", "not valid YAML"),
        ("steps: !!python/object/apply:os.getcwd []", "not valid YAML"),
        pytest.param("steps: " + "[" * 5000, "nested deeper", id="deep"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
        pytest.param(LAUGHS, "more than the limit", id="aliases"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_config(written(tmp_path, text))


def test_the_defaults_are_those_of_quick():
    assert load_config({"steps": 2 * 10**6}) == load_config("quick")
    assert load_config({}).ppo.optimizer == "soap"


@pytest.mark.parametrize(
    ("config", "kind", "takes_wins"),
    [
        ({}, "cards", True),
        ({"game": "gin"}, "cards", True),
        ({"takes_wins": False}, "cards", False),
        ({"network": {"kind": "mlp"}}, "mlp", False),
        ({"network": {"kind": "mine:Net"}}, "mine:Net", False),
        ({"rules": {"game": "manipulation"}}, "ranked", False),
        ({"rules": {"game": "manipulation"}, "imitation": {"steps": 100}}, "mlp", False),
    ],
)
def test_the_default_network_is_one_that_the_game_has_and_takes_wins_if_it_can(config, kind, takes_wins):
    loaded = load_config(config)
    assert (loaded.network.kind, loaded.takes_wins) == (kind, takes_wins)


def test_defaults_follow_the_other_keys_and_give_way_to_what_is_stated():
    def ppo(**keys):
        return load_config({}, {key.replace("ppo_", "ppo."): value for key, value in keys.items()}).ppo

    assert ppo(game="gin").entropy > ppo().entropy > ppo(start_from="champion").entropy
    assert ppo().learning_rate > ppo(ppo_optimizer="adam").learning_rate
    assert ppo(ppo_entropy=0.001).final_entropy == 0.001
    assert ppo(ppo_final_entropy=None).final_entropy is None
    assert ppo(game="gin", start_from="champion", ppo_entropy=0.3).entropy == 0.3


@pytest.mark.parametrize("version", [1, 2])
def test_a_config_of_an_older_version_keeps_its_defaults(version):
    stored = load_config(Path(__file__).parents[1] / "samples" / "run-v1" / "config.yaml")
    old = load_config({"version": version, "game": "gin", "ppo": {"rollout": 16, "minibatch": 128}})
    assert (old.ppo, old.opponents) == (stored.ppo, {"expert": 1})
    assert (old.ppo.optimizer, old.ppo.final_entropy, old.takes_wins, old.tables) == (
        "adam",
        None,
        False,
        256,
    )


@pytest.mark.parametrize(("name", "game"), [("champion", "rummy"), ("gin-champion", "gin")])
def test_the_champions_recipes_have_the_champions_networks(name, game):
    weights = load("champion", make_rules(game)).weights
    for config in (load_config(name), load_config(f"{name}-polish")):
        assert config.takes_wins == weights.header.takes_wins
        assert config.network.card_width == len(weights.tensors["card_in.weight"])
        assert config.network.context_width == len(weights.tensors["context_in.weight"])


def test_an_unknown_config_gets_the_nearest_name():
    for name in ("quikc", "quick.yaml"):
        with pytest.raises(InputError, match="'quick'"):
            load_config(name)


def test_settings_change_single_keys():
    settings = ["ppo.learning_rate=3e-4", "rules.players=3", "opponents.greedy=5", "start_from=None"]
    config = load_config("quick", dict(map(parse_setting, settings)))
    assert (config.ppo.learning_rate, config.main_rules.players, config.start_from) == (0.0003, 3, None)
    assert config.opponents == {"expert": 3, "greedy": 5}
    with pytest.raises(InputError, match="key=value"):
        parse_setting("steps")


def test_a_setting_changes_one_place_and_not_the_callers_mapping():
    shared = {"entropy": 0.5}
    config = load_config({"ppo": shared, "imitation": shared}, {"ppo.entropy": 0.2, "ppo.epochs": 7})
    assert (config.ppo.entropy, config.imitation.entropy, shared) == (0.2, 0.5, {"entropy": 0.5})
    load_config({}, {"ppo": shared, "ppo.epochs": 7})
    assert shared == {"entropy": 0.5}


def test_our_keys_read_in_any_case_and_users_names_stay_exact():
    settings = {"PPO.Learning-Rate": 0.5, "Rules.Ace-High": True, "Opponents.Greedy": 2}
    config = load_config("Self_Play", settings)
    assert (config.ppo.learning_rate, config.main_rules.ace_high) == (0.5, True)
    assert config.opponents == load_config("self-play").opponents | {"Greedy": 2}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"opponents": "exprt"}, "'expert'"),
        ({"eval": {"opponents": "gredy"}}, "'greedy'"),
        ({"imitation": {"teacher": "nobody"}}, "nobody"),
        ({"start_from": "greedy"}, "needs weights"),
        ({"start_from": "champion"}, "widths"),
        ({"variants": [{"rules": {"players": 3}}], "network": {"kind": "mlp"}}, "one table size"),
        ({"device": "abacus"}, "device 'abacus'"),
        ({"tables": 4096, "ppo": {"rollout": 65_536}, "network": {"kind": "mlp"}}, "GB"),
    ],
)
def test_a_mistake_leaves_no_folder(tmp_path, config, cause):
    with pytest.raises(InputError, match=cause):
        train(config, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_docs_give_every_key_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "configs.md").read_text(encoding="utf-8")
    table = page.partition("## Training")[2].partition("\n#")[0]
    documented = {
        key: parse_yaml(value) for key, value in re.findall(r"^\| `(\S+)` \| (.+?) \|", table, re.M)
    }
    defaults = {}
    for key, value in load_config({}).model_dump().items():
        is_section = isinstance(value, dict) and key not in ("rules", "opponents", "versions")
        defaults |= {f"{key}.{name}": inner for name, inner in value.items()} if is_section else {key: value}
    assert documented == defaults


def test_a_config_takes_rules_and_paths_as_objects():
    run, rules = Path("run"), Rules(players=3)
    as_text = {"rules": rules.to_dict(), "start_from": "run", "opponents": ["run", "greedy"]}
    as_objects = {"rules": rules, "start_from": run, "opponents": {run: 1, "greedy": 1}}
    assert load_config(as_objects) == load_config(as_text)
    assert load_config(as_objects, {"rules.ace_high": True}).main_rules == Rules(players=3, ace_high=True)


@pytest.mark.parametrize("key", ["opponents", "start_from", "imitation.teacher", "eval.opponents"])
def test_a_live_player_in_a_config_is_pointed_to_a_spec(key):
    for player in (load("greedy"), lambda observations, masks: masks.argmax(axis=1)):
        with pytest.raises(InputError, match=f"{key}: .* Python object.* module:attribute"):
            load_config({}, {key: player})
