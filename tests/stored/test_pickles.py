"""Pickles that the releases made open whole: each goes on exactly as it did in its release."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

from pickled_objects import what_comes_next

SAMPLES = Path(__file__).parents[1] / "samples"
NEXT = {
    f"{folder}/{name}": digest
    for folder in ("pickles-v1", "pickles-v2")
    for name, digest in json.loads((SAMPLES / folder / "next.json").read_text()).items()
}


def opened(name):
    return pickle.loads(gzip.decompress((SAMPLES / f"{name}.pickle.gz").read_bytes()))


@pytest.mark.parametrize("name", NEXT)
def test_a_released_pickle_goes_on_as_it_did(name):
    assert what_comes_next(name, opened(name)) == NEXT[name]


@pytest.mark.parametrize("name", NEXT)
def test_it_can_be_pickled_again(name):
    assert what_comes_next(name, pickle.loads(pickle.dumps(opened(name)))) == NEXT[name]
