"""Saved games are exact, and a damaged one never reaches compiled code, which checks no bounds."""

import json
import pickle
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from rummy_env import DECK, Game, GinRules, InputError, Rules
from rummy_env._support.files import read_text
from sample_games import ALL_RULES, BASIC_RULES, SMALL_RULES, mixed_move, played, positions

SAMPLE = Path(__file__).parents[1] / "samples" / "game-v1.json"


def sample():
    return json.loads(SAMPLE.read_text(encoding="utf-8"))


def test_the_committed_sample_opens_and_goes_on_as_its_seed_does():
    game, original = (
        Game.from_json(SAMPLE.read_bytes()),
        played(BASIC_RULES["three-match"], moves=110, seed=7),
    )
    assert json.loads(game.to_json()) == sample()
    assert game.history(1) == original.history(1)
    for each in (game, original):
        while not each.is_over:
            each.play(each.legal_actions()[0])
    assert game.to_json() == original.to_json()


@pytest.mark.parametrize("path", sorted(SAMPLE.parent.glob("*game-v1.json")), ids=lambda path: path.name)
def test_a_sample_is_written_again_as_it_was(path):
    """So options that came later change no saved game."""
    assert json.loads(Game.from_json(path.read_bytes()).to_json()) == json.loads(path.read_bytes())


HOLLYWOOD = GinRules(hollywood=True, oklahoma=True, spades_double=True, target_score=15, gin_bonus=1000)
RULES = ALL_RULES | SMALL_RULES | {"hollywood": HOLLYWOOD}


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_a_game_saved_in_any_phase_opens_as_it_was(rules):
    """A resampled game's saved form starts at its position, which is then checked."""
    seen = Counter()
    for step, game in enumerate(positions(rules, seed=1)):
        seen[game.phase] += 1
        if seen[game.phase] <= 5 or step % 17 == 0:
            start = game.resample(game.player, seed=0)
            opened = Game.from_json(start.to_json())
            assert (opened.state() == start.state()).all() and opened.legal_actions() == start.legal_actions()
            assert opened.to_json() == start.to_json() and opened.history(0) == start.history(0)
    again, ended = pickle.loads(pickle.dumps(game)), Game.from_json(game.last_hand.to_json())
    assert (again.scores, again.history(1), again.details) == (game.scores, game.history(1), game.details)
    assert ended.hand_points == game.last_hand.hand_points


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_opens(encoding, tmp_path):
    path = tmp_path / "game.json"
    path.write_bytes(json.dumps(sample(), indent=2, sort_keys=True).replace("\n", "\r\n").encode(encoding))
    for text in (
        path.read_bytes(),
        read_text(path, "game", 10**6),
        "\ufeff" + read_text(path, "game", 10**6),
    ):
        assert json.loads(Game.from_json(text).to_json()) == sample()


def edited(path, value):
    """The sample with one value replaced, or with `...`, removed."""
    document = place = sample()
    *parents, last = path
    for key in parents:
        place = place[key]
    if value is ...:
        del place[last]
    else:
        place[last] = value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["format"], "other", "its format is not"),
        (["version"], 2, "newer than 1: upgrade"),
        (["version"], True, "not a whole number"),
        (["environment"], "rummy_v9", "environment is not rummy_v0"),
        (["moves"], ..., "has no 'moves'"),
        (["extra"], 1, "unknown key 'extra'"),
        (["rules", "cls"], 1, "Unknown option 'cls'"),
        (["rules", "game"], "poker", "Unknown game"),
        (["rules", "players"], 2, "needs 2 entries"),
        (["moves", 0], "discard Ac", "cannot play 'discard Ac'"),
        (["moves", 0], "shout", "Unknown move"),
        (["moves", -1], ..., "do not lead to its position"),
        (["position", "scores", 0], 999, "differs in scores"),
        (["start", "stock"], "", "of the deck are missing"),
        (["start", "discards"], " ".join(DECK), "more than one"),
        (["start", "player"], 3, "not a seat"),
        (["start", "phase"], 2, "phase is unknown"),
        (["start", "turn"], 70, "past max_turns"),
        (["start", "key"], "12", "hexadecimal"),
        (["start", "hand_net", 0], 50, "hand_net has points"),
        (["start", "last_recycle"], {"Ac": 4}, "recycles does not agree"),
    ],
)
def test_damage_is_named(path, value, cause):
    with pytest.raises(InputError, match=f"^Cannot open the saved game: .*{cause}"):
        Game.from_json(edited(path, value))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ('{"format": "rummy-env/game", "vers', "cut short"),
        (b"\xff\xfe\xfd", "not JSON"),
        ("[]", "format"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 10_000, "not JSON"),
        (None, "Expected JSON text"),
    ],
    ids=range(7),
)
def test_what_is_no_saved_game_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Game.from_json(text)


def places(value, path=()):
    """The path of every value in a document."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key)
        yield from places(item, (*path, key))


@pytest.mark.parametrize("moves", [61, 110])
def test_any_edit_of_a_position_is_refused_or_plays_out_safely(moves):
    """The start and the position are edited alike, so only the checks of a position stand in the way."""
    game = played(Rules(players=6, deals=2, max_turns=60), moves, seed=2)
    text, random, opened = game.resample(0, seed=0).to_json(), Random(0), 0
    document = json.loads(text) | {"earlier_moves": []}
    wrong = [
        None,
        True,
        False,
        -1,
        0,
        1,
        5,
        59,
        127,
        10_000,
        2**70,
        0.5,
        "",
        "Ac",
        " ".join(DECK),
        [],
        {},
        [[]],
    ]
    start = json.dumps(document["start"])
    for *parents, last in places(document["start"]):
        for value in random.sample(wrong, 6):
            document["start"] = document["position"] = place = json.loads(start)
            for key in parents:
                place = place[key]
            place[last] = value
            try:
                game = Game.from_json(json.dumps(document))
            except InputError as error:
                assert len(str(error).splitlines()) == 1
                continue
            opened += 1
            while not game.is_over and game.hands_played < 1:
                state = game.resample(game.player, seed=0).state()
                assert state.min() >= 0 and state.max() <= 1
                game.play(mixed_move(game, random))
    assert opened > 30
