"""Pickles that release 0.1.0 made open whole: each goes on exactly as it did in that release."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

from pickled_objects import what_comes_next

SAMPLES = Path(__file__).parents[1] / "samples" / "pickles-v1"
NEXT = json.loads((SAMPLES / "next.json").read_text())


def opened(name):
    return pickle.loads(gzip.decompress((SAMPLES / f"{name}.pickle.gz").read_bytes()))


@pytest.mark.parametrize("name", NEXT)
def test_a_released_pickle_goes_on_as_it_did(name):
    assert what_comes_next(name, opened(name)) == NEXT[name]


@pytest.mark.parametrize("name", NEXT)
def test_it_can_be_pickled_again(name):
    assert what_comes_next(name, pickle.loads(pickle.dumps(opened(name)))) == NEXT[name]
