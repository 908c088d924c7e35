"""The site builds, the notebook is the first page, and the counts of "How it plays" add up."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from markdown_pages import ROOT, Page

import rummy_env
from benchmarks.how_it_plays import count_hands
from rummy_agents._support.yaml import parse_yaml

NOTEBOOK = ROOT / "examples" / "start.ipynb"
SHOWN_INLINE = ("game", "record")  # The cells that only the notebook has.


def build_site(docs, out):
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", docs, out]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_notebook_has_the_code_of_the_first_page():
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    blocks = [block.code.strip() for block in Page(ROOT / "docs" / "start.md").blocks("python")]
    assert [cell for cell in code if cell not in SHOWN_INLINE] == blocks


@pytest.mark.long
def test_the_notebook_beats_expert_and_shows_the_table_and_the_replay(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("assert result.ci95[0] > 0, result"))
    nbclient.execute(notebook, cwd=str(tmp_path))
    table, replay = (cell.outputs[0].data for cell in notebook.cells if cell.source in SHOWN_INLINE)
    assert "image/png" in table and "<iframe" in replay["text/html"]


@pytest.mark.long
def test_the_site_builds_with_readable_signatures(tmp_path):
    done = build_site(ROOT / "docs", tmp_path)
    assert done.returncode == 0, done.stderr
    api = re.sub(r"<[^>]*>", "", (tmp_path / "api.html").read_text("utf-8"))
    assert "adjust_luck: bool = False" in api and not re.search(r"rummy_(env|agents)\._", api)
    assert "--adjust-luck" in (tmp_path / "commands.html").read_text("utf-8")


@pytest.mark.long
def test_a_broken_link_and_an_undescribed_name_fail_the_build(tmp_path):
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("_build"))
    shutil.copy(ROOT / "CHANGELOG.md", tmp_path)
    api = tmp_path / "docs" / "api.md"
    api.write_text(api.read_text("utf-8").replace("`JOKER`", "[A link](rules.md#nowhere)"), "utf-8")
    with (tmp_path / "docs" / "conf.py").open("a") as conf:
        conf.write("rummy_env.deadwood.__doc__ = None\n")
    done = build_site(tmp_path / "docs", tmp_path / "site")
    assert done.returncode != 0
    for cause in ("nowhere", "does not describe rummy_env.cards.JOKER", "deadwood has no docstring"):
        assert cause in done.stderr


def test_the_citation_has_this_version():
    assert parse_yaml((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == rummy_env.__version__


def test_the_counts_show_the_known_habits_of_the_bots():
    greedy, holder = (count_hands(bot, "expert", "rummy", 10) for bot in ("greedy", "holder"))
    assert greedy["melded at once"] == greedy["could meld"] > 0
    assert holder["melded at once"] < holder["could meld"] and holder["won by rummy"] > 0
    gin = count_hands("greedy", "expert", "gin", 10)
    assert gin["knocks"] == gin["chances to knock"] > 0
    assert gin["won"] + gin["lost"] + gin["blocked"] == 10
