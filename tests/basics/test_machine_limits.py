"""Work that cannot fit is refused, and running out of memory gets one line."""

import pytest

import rummy_agents
from rummy_env import Batch, InputError
from rummy_env._support import memory


def test_a_batch_larger_than_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "usable_memory", lambda: 500_000_000)
    with pytest.raises(InputError, match=r"has 0\.5 GB"):
        Batch(size=200_000)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_gets_one_line(library, monkeypatch, refusal):
    allocate = pytest.importorskip(library).empty
    monkeypatch.setitem(vars(rummy_agents), "train", lambda *_, **__: allocate(2**56))
    assert refusal("train", "quick").startswith("rummy: Out of memory")
