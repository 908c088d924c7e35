"""A batch that cannot fit is refused before anything is allocated."""

import gymnasium
import pytest

from rummy_env import Batch, GinRules, InputError
from rummy_env._games.spec import GameSpec
from rummy_env._support import memory
from rummy_env.sb3 import RummyVecEnv

MAKERS = {
    "Batch": lambda size: Batch(size=size),
    "Gin": lambda size: Batch(GinRules(), size),
    "Gymnasium": lambda size: gymnasium.make_vec("Rummy-v0", size),
    "SB3": RummyVecEnv,
}


class Allocating(Exception):
    pass


@pytest.fixture(autouse=True)
def machine_of_one_gigabyte(monkeypatch):
    def allocate(*arguments):
        raise Allocating

    monkeypatch.setattr(memory, "usable_memory", lambda: 10**9)
    monkeypatch.setattr(GameSpec, "new_tables", allocate)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_the_message_gives_the_size_and_the_memory(make):
    with pytest.raises(
        InputError, match=r"^A batch of 200,000 tables needs 1\.5 GB; this machine has 1\.0 GB$"
    ):
        make(200_000)


@pytest.mark.parametrize("size", [10**12, 2**64, 10**400], ids=["1e12", "2**64", "1e400"])
def test_sizes_beyond_any_machine_get_the_same_line(size):
    with pytest.raises(InputError, match=r"^A batch of .* tables needs .* GB; this machine has 1\.0 GB$"):
        Batch(size=size)


def test_a_batch_that_fits_is_made_unless_its_histories_do_not():
    with pytest.raises(Allocating):
        Batch(size=120_000)
    with pytest.raises(InputError, match="120,000 tables needs"):
        Batch(size=120_000, history=True)


def test_gymnasiums_batched_space_counts_too(monkeypatch):
    monkeypatch.setattr(GameSpec, "new_tables", lambda *arguments: None)
    with pytest.raises(InputError, match=r"100,000 tables needs 1\.5 GB"):
        gymnasium.make_vec("Rummy-v0", 100_000)
