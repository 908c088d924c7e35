"""Real installs outside the checkout, used from an empty folder. The git URL gives the last commit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[2]
SHORT = ["steps=16384", "imitation.steps=8192", "eval.deals=20", "eval.final_deals=20"]


@pytest.fixture(params=["wheel", "git"])
def url(request, tmp_path):
    if request.param == "git":
        return ROOT.as_uri().replace("file://", "git+file://localhost")  # pip 23 wants a host here.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT], check=True)
    return next(tmp_path.glob("dist/*.whl")).as_uri()


@pytest.fixture
def run(tmp_path):
    """Runs a program of a new environment in the folder `empty`, and gives its output."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    (tmp_path / "empty").mkdir()
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "venv" / "cache"), "PYTHONPATH": ""}

    def run(program, *words, status=0):
        done = subprocess.run(
            [scripts / program, *words], cwd=tmp_path / "empty", env=variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    yield run
    shutil.rmtree(tmp_path / "venv")


def test_the_core_plays_and_the_extras_train(url, run, tmp_path):
    install = ("pip", "install", "--no-compile", "-c", ROOT / "constraints.txt")
    run(*install, f"rummy-env @ {url}")
    assert "No module named 'torch'" in run("python", "-c", "import torch", status=1)
    assert json.loads(run("rummy", "eval", "champion", "random", "--deals", "50", "--json"))["ci95"][0] > 0
    run("rummy", "watch", "champion", "expert", "--out", "hand.html")
    assert "the extra `train`" in run("rummy", "train", "quick", status=2)

    run(*install, f"rummy-env[train,render] @ {url}")
    run(
        "rummy", "train", "quick", "--out", "run", *(word for setting in SHORT for word in ("--set", setting))
    )
    assert json.loads(run("rummy", "eval", "run", "greedy", "--deals", "20", "--json"))["hands"] == 40
    run("rummy", "watch", "run", "greedy", "--out", "hand.gif")
    assert "<script" in (tmp_path / "empty" / "hand.html").read_text(encoding="utf-8")
    assert (tmp_path / "empty" / "hand.gif").read_bytes().startswith(b"GIF8")
