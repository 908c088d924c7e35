"""What the sdist and the wheel hold, and that the core needs none of the extras."""

import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from email import message_from_bytes
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
HOMES = {"rummy_env": "rummy_env", "agents/rummy_agents": "rummy_agents", "configs": "rummy_agents/configs"}

WITHOUT_EXTRAS = """
import sys
for name in "torch stable_baselines3 sb3_contrib matplotlib pygame PIL starlette uvicorn ray".split():
    sys.modules[name] = None
from rummy_agents._cli import main

def status(line):
    try:
        main(line.split())
    except SystemExit as end:
        return end.code

assert status("eval champion greedy --deals 2") == 0
assert status("eval champion greedy --deals 2 --rules game=gin") == 0
assert status("watch champion expert --out hand.html") == 0
assert status("train quick") == 2
"""


def build(kind, source, folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", kind, "-d", folder], cwd=source, check=True
    )
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def unpacked_sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))) as archive:
        archive.extractall(folder, filter="data")
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def wheel(unpacked_sdist, tmp_path_factory):
    """The files of a wheel built from the sdist, as pip builds one."""
    with zipfile.ZipFile(build("wheel", unpacked_sdist, tmp_path_factory.mktemp("wheel"))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_has_the_two_packages_and_the_configs_and_nothing_else(wheel):
    expected = {
        f"{target}/{path.relative_to(ROOT / source).as_posix()}"
        for source, target in HOMES.items()
        for path in (ROOT / source).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in wheel if ".dist-info/" not in name} == expected
    assert expected >= {
        "rummy_env/py.typed",
        "rummy_agents/py.typed",
        "rummy_agents/configs/quick.yaml",
        "rummy_agents/configs/comparisons/reference/rummy-greedy-v0.jsonl",
        "rummy_agents/shipped/rummy/champion-v0.safetensors",
        "rummy_agents/shipped/rummy/champion-v1.safetensors",
        "rummy_agents/shipped/gin/champion-v0.safetensors",
        "rummy_agents/shipped/gin/champion-v1.safetensors",
        "rummy_agents/shipped/manipulation/champion-v0.safetensors",
    }
    assert {Path(name).suffix for name in expected if "/static/" in name} >= {".html", ".css", ".js"}


def test_the_metadata_has_the_version_the_licence_and_no_torch_in_the_core(wheel):
    from rummy_env import __version__

    folder = f"rummy_env-{__version__}.dist-info"
    assert f"{folder}/licenses/LICENSE" in wheel
    needs = message_from_bytes(wheel[f"{folder}/METADATA"]).get_all("Requires-Dist")
    with_torch = [need for need in needs if need.startswith(("torch", "stable", "sb3", "ray"))]
    assert with_torch
    assert all("extra ==" in need for need in with_torch)


def test_every_library_that_the_source_imports_is_declared():
    """TorchRL's are left to whoever uses TorchRL, and llvmlite comes only with its own Numba."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        needs for name, needs in project["optional-dependencies"].items() if name not in ("test", "dev")
    ]
    declared = {canonicalize_name(Requirement(need).name) for need in sum(extras, project["dependencies"])}
    sources = "\n".join(path.read_text("utf-8") for top in HOMES for path in (ROOT / top).rglob("*.py"))
    modules = set(
        re.findall(r"^ *(?:import|from) (\w+)(?:$|[\w.]* (?:import|as) |\.[\w.]+$)", sources, re.MULTILINE)
    )
    modules -= {*sys.stdlib_module_names, "rummy_env", "rummy_agents", "torchrl", "tensordict", "llvmlite"}
    installed = packages_distributions()
    assert {"sqlalchemy", "cloudpickle"} <= modules
    for module in modules & installed.keys():
        assert declared & set(map(canonicalize_name, installed[module])), module


def test_the_sdist_can_be_tested(unpacked_sdist):
    assert {path.name for path in unpacked_sdist.iterdir()} >= {
        "Makefile",
        "constraints.txt",
        "tests",
        "docs",
    }


def test_the_champions_play_without_any_extra(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "the extra `train`" in done.stderr
