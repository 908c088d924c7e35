"""A container's limits count, and running out of memory gets one line."""

import os
from pathlib import Path

import pytest

import rummy_agents
from rummy_env import Batch, InputError
from rummy_env._support import memory

VERSION_1 = {
    "own": "3:cpu,cpuacct:/docker/abc\n2:memory:/job/step\n1:name=systemd:/\n",
    "cpu/cpu.cfs_quota_us": "250000\n",
    "cpu/cpu.cfs_period_us": "100000\n",
    "memory/job/memory.limit_in_bytes": "500000000\n",
    "memory/job/step/memory.limit_in_bytes": "9223372036854771712\n",
}
VERSION_2 = {
    "own": "0::/job/step\n",
    "cpu.max": "max 100000\n",
    "job/step/cpu.max": "250000 100000\n",
    "job/memory.max": "500000000\n",
    "job/step/memory.max": "max\n",
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2], ids=["v1", "v2"])
def test_the_tightest_control_group_sets_the_limits(files, monkeypatch):
    monkeypatch.setattr(memory, "_GROUPS", Path())
    monkeypatch.setattr(memory, "_OWN_GROUPS", Path("own"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert memory.usable_cores() == 64
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert (memory.usable_cores(), memory.usable_memory()) == (3, 500_000_000)
    with pytest.raises(InputError, match=r"has 0\.5 GB"):
        Batch(size=200_000)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_gets_one_line(library, monkeypatch, refusal):
    allocate = pytest.importorskip(library).empty
    monkeypatch.setitem(vars(rummy_agents), "train", lambda *_, **__: allocate(2**56))
    assert refusal("train", "quick").startswith("rummy: Out of memory")
