"""`local_ray` and `--address` set every switch before the import. A stand-in takes the place of Ray."""

import os
import socket
import sys
from pathlib import Path

import pytest

from rummy_agents import rllib
from rummy_agents._jobs import cluster
from rummy_agents._jobs.process import Limits
from rummy_agents.rllib._starting import SWITCHES
from rummy_env import InputError

STAND_IN = """
import os, pathlib, types
environment = dict(os.environ)
bootstrap = [file.read_text() for file in pathlib.Path.home().glob("ray_bootstrap_config.yaml")]
calls = []
def is_initialized():
    return False
def init(address, **options):
    calls.append({"address": address} | options)
    return types.SimpleNamespace(address_info={"address": "here"})
def shutdown():
    calls.append("shutdown")
"""


@pytest.fixture
def no_ray_yet(monkeypatch):
    monkeypatch.delitem(sys.modules, "ray", raising=False)
    yield
    sys.modules.pop("ray", None)


@pytest.fixture
def stand_in(no_ray_yet, tmp_path, monkeypatch):
    (tmp_path / "ray.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)


def test_every_switch_is_set_before_the_import_and_undone_after_a_failure(stand_in, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    before = dict(os.environ)
    with pytest.raises(KeyError, match="here"), rllib.local_ray(cpus=2) as address:
        raise KeyError(address)
    ray = sys.modules["ray"]
    for switch in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_ENABLE_AUTO_CONNECT"):
        assert ray.environment[switch] == "0"
    assert ray.bootstrap == ["{}"]
    options = {"address": "local", "include_dashboard": False, "resources": {"TPU": 0}, "num_cpus": 2}
    assert ray.calls == [options, "shutdown"]
    assert dict(os.environ) == before
    assert not os.path.exists(ray.environment["HOME"])  # noqa: PTH110


def test_a_cluster_is_joined_with_every_switch_or_not_at_all(stand_in):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        for _ in range(2):
            with cluster.cluster_pool(address, 1, Limits(), Path("runs")):
                pass
        cluster._is_first_to_import.cache_clear()
        with (
            pytest.raises(InputError, match="imported Ray yourself"),
            cluster.cluster_pool(address, 1, Limits(), Path("runs")),
        ):
            pass
        cluster._is_first_to_import.cache_clear()
    ray = sys.modules["ray"]
    assert ray.environment.items() >= SWITCHES.items()
    assert [call if call == "shutdown" else call["address"] for call in ray.calls] == [
        address,
        "shutdown",
    ] * 2


def test_it_refuses_once_ray_is_imported(stand_in):
    with rllib.local_ray():
        pass
    with pytest.raises(InputError, match="imported already"), rllib.local_ray():
        pass
    assert len(sys.modules["ray"].calls) == 2


def test_a_missing_ray_names_the_extra(no_ray_yet):
    sys.modules["ray"] = None
    with pytest.raises(ImportError, match="the extra `rllib`"):
        rllib.MaskedModule  # noqa: B018
    with pytest.raises(ImportError, match="the extra `rllib`"), rllib.local_ray():
        pass
