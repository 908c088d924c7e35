"""Seeded games of a released version, and the moves of its house bots, never change."""

import pytest

from playthroughs import cases, recorded
from rummy_env.games import GAMES

CASES = {game: cases(game) for game in GAMES}


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in CASES[game]])
def test_a_game_plays_as_recorded(game, name):
    assert CASES[game][name]() == recorded(game)[name]


@pytest.mark.parametrize("game", GAMES)
def test_every_recording_is_played(game):
    assert CASES[game].keys() == recorded(game).keys()
