"""What only saved games of Gin have. `tests/engine/test_saved_games.py` covers every game."""

import json
from pathlib import Path

import pytest

from gin_games import finish
from rummy_env import Game, GinRules, InputError

SAVED_GAME = Path(__file__).parents[1] / "samples" / "gin-game-v1.json"


def test_the_sample_opens_in_the_middle_of_the_layoffs_and_plays_on():
    game = Game.from_json(SAVED_GAME.read_bytes())
    assert game.rules == GinRules(hollywood=True, oklahoma=True, target_score=100)
    assert (game.phase, game.hands_played, game.scores) == ("layoff", 3, [31, 141])
    assert finish(game).scores == [33, 141]  # One point, in two games.


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"knocker": -1}, "knocker does not agree"),
        ({"limit": 11}, "limit"),
        ({"limit": 0}, "above the knock limit"),
        ({"doubled": True}, "without spades_double"),
        ({"games_closed": 3}, "games_closed is too high"),
        ({"game_points": [[0, 0, 0]]}, "game_points needs 2 entries"),
        ({"phase": 2}, "nobody has knocked"),
        ({"phase": 7}, "phase is unknown"),
        ({"shown": ["", ""]}, "shown must list"),
        ({"over": True, "hand_over": True, "blocked": True}, "over in the middle of a turn"),
    ],
    ids=str,
)
def test_a_damaged_position_names_its_cause(damage, cause):
    document = json.loads(Game.from_json(SAVED_GAME.read_bytes()).resample(0, 0).to_json())
    document["start"] |= damage
    with pytest.raises(InputError, match=cause):
        Game.from_json(json.dumps(document))
