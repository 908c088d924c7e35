"""Saved games of Gin."""

import json
import pickle
from pathlib import Path

import pytest

from gin_games import EVERY_OPTION, finish, label, mixed_moves
from rummy_env import Game, GinRules, InputError

SAVED_GAME = Path(__file__).parents[1] / "samples" / "gin-game-v1.json"


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=label)
def test_a_game_saved_at_any_step_goes_on_alike(rules):
    game = Game(rules, 5)
    for step, action in enumerate(mixed_moves(game, 5)):
        game.play(action)
        if step % 23 == 0 or game.is_over or (game.phase in ("knock", "meld", "layoff") and step < 150):
            world = game.resample(0, step)  # Its saved form starts at this position, which is then checked.
            assert Game.from_json(world.to_json()).to_json() == world.to_json()
    again = pickle.loads(pickle.dumps(game))
    assert (again.scores, again.history(1)) == (game.scores, game.history(1))


def test_the_sample_opens_in_the_middle_of_the_layoffs_and_plays_on():
    game = Game.from_json(SAVED_GAME.read_bytes())
    assert game.rules == GinRules(hollywood=True, oklahoma=True, target_score=100)
    assert (game.phase, game.hands_played, game.scores) == ("layoff", 3, [31, 141])
    assert finish(game).scores == [33, 141]  # One point, in two games.


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"knocker": -1}, "the knocker is wrong"),
        ({"limit": 11}, "limit"),
        ({"limit": 0}, "above the knock limit"),
        ({"doubled": True}, "without spades_double"),
        ({"games_closed": 3}, "every game is closed"),
        ({"game_points": [[0, 0, 0]]}, "game_points needs 2 entries"),
        ({"phase": 2}, "nothing is melded before a knock"),
        ({"phase": 7}, "phase is unknown"),
        ({"shown": ["", ""]}, "deadwood is not shown"),
        ({"over": True, "hand_over": True, "blocked": True}, "over in the middle of a turn"),
    ],
    ids=str,
)
def test_a_damaged_position_names_its_cause(damage, cause):
    document = json.loads(Game.from_json(SAVED_GAME.read_bytes()).resample(0, 0).to_json())
    document["start"] |= damage
    with pytest.raises(InputError, match=cause):
        Game.from_json(json.dumps(document))
