"""Every format has a sample of each version, and results that a release stored come out the same today."""

import json
import re
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open

from rummy_agents import evaluate, resume, tournament
from rummy_env import make_rules

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"


def stored_documents():
    for path in SAMPLES.rglob("*.json"):
        yield json.loads(path.read_text("utf-8"))
    for path in SAMPLES.rglob("*.safetensors"):
        with safe_open(path, "numpy") as file:
            yield from map(json.loads, file.metadata().values())


def assert_holds(today, stored):
    """Today's document may have more keys, and a later version."""
    if isinstance(stored, dict):
        for key in stored.keys() - {"version"} if "format" in stored else stored:
            assert_holds(today[key], stored[key])
    elif isinstance(stored, list):
        for pair in zip(today, stored, strict=True):
            assert_holds(*pair)
    else:
        assert today == pytest.approx(stored)


def test_each_version_of_each_format_has_a_sample():
    sources = "".join(
        path.read_text("utf-8") for top in ("agents", "rummy_env") for path in (ROOT / top).rglob("*.py")
    )
    newest = re.findall(r'^_?FORMAT = "(.+)"\n_?VERSION = (\d+)', sources, re.MULTILINE)
    needed = {(form, version) for form, last in newest for version in range(1, int(last) + 1)}
    found = {(each.get("format"), each.get("version")) for each in stored_documents() if "format" in each}
    assert len(needed) >= 27
    assert needed - found == set()


def test_an_evaluation_of_the_first_release_is_what_it_states():
    stored = json.loads((SAMPLES / "evaluation-v1.json").read_text())
    players = stored["agent"]["version"], stored["opponent"]["version"]
    today = evaluate(*players, make_rules(**stored["rules"]), stored["deals"], stored["seed"])
    assert_holds(today.to_dict(), stored)


def test_a_tournament_of_the_first_release_is_what_it_states():
    stored = json.loads((SAMPLES / "tournament-v1.json").read_text())
    agents = {"greedy": "greedy-v0", "expert": "expert-v0"}
    assert_holds(tournament(agents, make_rules(**stored["rules"]), 20, stored["seed"]).to_dict(), stored)


def test_a_runs_report_has_the_keys_that_the_release_wrote(tmp_path):
    stored = json.loads((SAMPLES / "report-v1.json").read_text())
    today = json.loads(
        (resume(shutil.copytree(SAMPLES / "run-v2", tmp_path / "r")).path / "report.json").read_text()
    )
    assert (today["steps"], today.keys() >= stored.keys()) == (stored["steps"], True)
    for part in ("results", "start_results", "added"):
        assert all(today[part][name].keys() >= stored[part][name].keys() for name in stored[part])
