"""Seeded games of a released version never change."""

import pytest

from playthroughs import cases, recorded

CASES = cases("rummy")


@pytest.mark.parametrize("name", CASES)
def test_rummy_v0_plays_as_recorded(name):
    assert CASES[name]() == recorded("rummy")[name]


def test_every_recording_is_played():
    assert CASES.keys() == recorded("rummy").keys()
