"""Seeded games of `gin_rummy_v0` and its house bots never change."""

import pytest

from playthroughs import cases, recorded

CASES = cases("gin")


@pytest.mark.parametrize("name", CASES)
def test_gin_rummy_v0_plays_as_recorded(name):
    assert CASES[name]() == recorded("gin")[name]


def test_every_recording_is_played():
    assert CASES.keys() == recorded("gin").keys()
