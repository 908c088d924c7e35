import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from rummy_agents import watch
from rummy_env import Batch, Game, GinRules, InputError, Rules, records, rummy_v0
from rummy_env.records import Opinion, Record
from tables_to_show import gin_knock

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "record-v1.json"


def replayed(record):
    record = Record.from_json(record.to_json())
    game = record.start()
    for action in record.actions:
        game.play(action)
    return game


def assert_replays(game):
    again = replayed(Record(game))
    assert again.to_json() == game.to_json()
    assert again.history(0) and again.history(0) == game.history(0)


def test_the_samples_of_version_1_open():
    record = Record.load(SAMPLE)
    assert record.names == ("leaning", "greedy-v0", "greedy-v0")
    assert (len(record.actions), record.end().hands_played, record.end().scores) == (71, 2, [0, 69, 33])
    assert record.opinions[0] == Opinion({"draw stock": 0.6667, "draw discard": 0.3333}, -7.0)
    gin = Record.load(SAMPLES / "gin-record-v1.json")
    assert gin.end().scores == [28, 0]


def test_value_notes_make_a_record_of_version_2():
    record = Record.load(SAMPLES / "record-v2.json")
    assert record.value_notes == ("includes a training bonus of 100 points for a hand won or lost", "")
    assert watch("champion-v0", "greedy-v0", rules=GinRules(), show=None).value_notes == record.value_notes
    assert Record.from_json(record.to_json()).value_notes == record.value_notes
    assert json.loads(Record(record.end(), value_notes=["", ""]).to_json())["version"] == 1


@pytest.mark.parametrize(
    "rules",
    [*(Rules(players=n, deals=2) for n in range(2, 7)), Rules(recycle="turn"), GinRules(target_score=60)],
)
def test_a_watched_episode_replays_exactly(rules):
    record = watch(["greedy", "random"] + ["greedy"] * (rules.players - 2), rules=rules, show=None)
    assert replayed(record).is_over
    assert replayed(record).to_json() == record.end().to_json()


def test_typed_resampled_and_unfinished_games_replay():
    assert_replays(gin_knock(8))
    game = gin_knock(2).resample(0, seed=1)
    game.play("discard Kd")
    assert replayed(Record(game)).state().tolist() == game.state().tolist()


def test_a_record_stays_as_it_was_made():
    game = Game(seed=0)
    record = Record(game)
    for other in (game, record.start(), record.end()):
        other.play("draw stock")
    assert record.to_json() == Record(Game(seed=0)).to_json()


def test_records_come_from_the_single_environments():
    aec = rummy_v0.env(players=3, max_turns=9)
    one_seat = gymnasium.make("rummy_env:Rummy-v0", deals=2, max_turns=6)
    for seed in (1, None):  # The second episode has no seed of its own.
        aec.reset(seed=seed)
        while not aec.unwrapped.game.is_over:
            aec.step(aec.unwrapped.game.legal_actions()[0])
        assert_replays(aec.unwrapped.game)
        one_seat.reset(seed=seed)
        while not one_seat.step(one_seat.unwrapped.action_masks().argmax())[2]:
            pass
        assert_replays(one_seat.unwrapped.game)


def test_records_come_from_a_batch_and_a_vector_environment():
    batch = Batch(Rules(max_turns=8), size=3, history=True)
    while not (step := batch.step(batch.sample())).terminated[1]:
        pass
    assert_replays(batch.finished_game(1))
    assert batch.finished_game(1).scores == step.scores[1].tolist()

    envs = gymnasium.make_vec("rummy_env:GinRummy-v0", num_envs=2, history=True)
    _, info = envs.reset(seed=0)
    terminated = [False]
    while not terminated[0]:
        _, rewards, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
    game = envs.unwrapped.finished_game(0)
    assert_replays(game)
    assert np.isclose(abs(rewards[0]), max(game.scores) / 100)


def test_a_saved_game_opens_as_a_record():
    assert Record.from_json(gin_knock().to_json()).end().scores == [28, 0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_survives_editors_and_json_tools(encoding):
    document = json.loads(SAMPLE.read_text().replace("-7.0", "-7")) | {"names": ["Zoe\u0308", "b", "c"]}
    text = json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False)
    Path("saved.json").write_text(text, encoding, newline="\r\n")
    record = Record.load("saved.json")
    assert (record.names[0], record.actions) == ("Zo\u00eb", Record.load(SAMPLE).actions)
    assert list(record.opinions[0].probabilities) == ["draw stock", "draw discard"]


def edited(*path, value):
    document = place = json.loads(SAMPLE.read_text())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return json.dumps(document)


DAMAGE = {
    "cut short": lambda: SAMPLE.read_text()[:900],
    "is not JSON": lambda: "",
    "nested too deeply": lambda: "[" * 200_000,
    "its format is not": lambda: "[1]",
    "version 3 is newer": lambda: edited("version", value=3),
    "has no 'value_notes'": lambda: edited("version", value=2),
    "value_notes must be a list of 3": lambda: edited("version", value=2)[:-1] + ', "value_notes": "abc"}',
    "version 7 is newer": lambda: edited("game", "version", value=7),
    "unknown key 'extra'": lambda: edited("extra", value=1),
    "names must be a list of 3": lambda: edited("names", value=["a", 2, None]),
    "cannot play 'discard": lambda: edited("game", "moves", 0, value="discard Kd"),
    "do not lead to its position": lambda: edited("game", "position", "scores", value=[1, 2, 3]),
    "limit of 100,000 moves": lambda: edited("game", "moves", value=["draw stock"] * 100_001),
    "players must be": lambda: edited("game", "rules", "players", value=9),
    "it was edited": lambda: edited("game", "rules", "max_turns", value=201),
    "checksum is wrong": lambda: edited("opinions", 0, "value", value=50.0),
    "a value must be": lambda: edited("opinions", 0, "value", value=float("nan")),
    "a probability must be": lambda: edited("opinions", 0, "probabilities", "draw stock", value=2),
    "Unknown move": lambda: edited("opinions", 0, "probabilities", value={"<b>": 1}),
    "an opinion's move must be": lambda: edited("opinions", 0, "move", value=10**6),
    "larger than the limit": lambda: " " * (records.MAX_BYTES + 1),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_record_gets_one_line_and_no_output(cause, refusal):
    Path("bad.json").write_text(DAMAGE[cause]())
    message = refusal("replay", "bad.json", "--out", "out.gif")
    assert cause in message and "bad.json" in message
    assert [file.name for file in Path().iterdir()] == ["bad.json"]


@pytest.mark.parametrize("key", ["names", "game", "opinions", "checksum"])
@pytest.mark.parametrize("value", [5, "x", [[]], {"moves": {}}, [{"move": []}]])
def test_a_part_of_the_wrong_type_is_refused(key, value):
    with pytest.raises(InputError, match="Cannot open the record"):
        Record.from_json(edited(key, value=value))


def test_no_record_is_made_that_could_not_be_opened(monkeypatch):
    record = Record.load(SAMPLE)
    monkeypatch.setattr(records, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        record.save("long.json")
    monkeypatch.setattr(records, "MAX_MOVES", 10)
    with pytest.raises(InputError, match="limit of 10 moves"):
        watch("random", "random", rules=Rules(deals=10_000), show=None)
