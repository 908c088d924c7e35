"""Large outputs reuse memory, but never memory that anyone can still see."""

import pickle

import numpy as np
import pytest
import torch

from rummy_env import Batch
from rummy_env._tables import buffers

HOLDERS = {
    "the array": lambda array: array,
    "a view of a view": lambda array: array[3:].T[::2],
    "a memoryview": memoryview,
    "a tensor": torch.from_numpy,
    "a DLPack import": np.from_dlpack,
}


@pytest.fixture
def batch(monkeypatch):
    monkeypatch.setattr(buffers, "LARGE", 0)
    return Batch(size=8)


def observations(batch):
    return batch.step(batch.sample()).observations


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_what_is_held_is_never_overwritten(batch, hold):
    held = hold(observations(batch))
    before = held.tolist()
    for _ in range(4):
        observations(batch)
    assert held.tolist() == before


def test_what_is_dropped_is_used_again(batch):
    address = observations(batch).ctypes.data
    rival = np.empty((8, batch.observe().observations.shape[1]), np.float32)
    assert observations(batch).ctypes.data == address != rival.ctypes.data


def test_such_arrays_go_back_as_out_and_pickle(batch):
    observations(batch)
    step = batch.step(batch.sample())
    copy = pickle.loads(pickle.dumps(batch))
    step = pickle.loads(pickle.dumps(batch.step(batch.sample(), out=step)))
    assert np.array_equal(step.observations, observations(copy))
