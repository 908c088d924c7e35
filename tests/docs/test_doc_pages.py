"""The README and the docs stay true: their code runs, their commands parse and their links lead somewhere."""

import re
import runpy
import traceback
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_pages import PAGES, ROOT, Page

from rummy_agents._cli import app, main
from rummy_agents._cli.options import parse_rules
from rummy_agents._support.yaml import parse_setting
from rummy_agents._training.config import load_config, shipped_configs

SHIPPED_AGENT = re.compile(r"(random|greedy|expert|champion)(-v\d+)?")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def each_rummy_command(wanted=lambda words, runs: True):
    found = {
        f"{page.name}: {' '.join(words)}": words[1:]
        for page in PAGES
        for words, runs in page.commands()
        if words[0] == "rummy" and not {"--help", "--version"} & set(words) and wanted(words[1:], runs)
    }
    return pytest.mark.parametrize("words", found.values(), ids=found)


def run_python_blocks(page, folder, monkeypatch):
    """In this process, since importing torch for each page would take most of the time."""
    script = folder / f"page_{page.path.stem.replace('-', '_')}.py"
    brief = page.script().replace("learn(2_000_000)", "learn(8192)").replace("deals=5_000", "deals=20")
    script.write_text(brief, encoding="utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    runpy.run_path(str(script), run_name="__main__")


def parsed(words):
    """The command's parameters. Raises as the command would, without running it."""
    return typer.main.get_command(app).commands[words[0]].make_context(words[0], words[1:]).params


def is_quick(words, runs):
    """Whether it needs no file, window or person, and takes a moment when it is cut to two deals."""
    agents = [word for word in words[1:] if re.search(r"search|:|/|\.zip|\.safetensors|[A-Z]{3}", word)]
    if not runs or agents or "--task" in words:
        return False
    if words[0] == "watch":
        return any(word.endswith((".json", ".html")) for word in words)
    return words[0] == "advise" or (words[0] in ("eval", "tournament") and SHIPPED_AGENT.fullmatch(words[1]))


def broken_links(page):
    broken = []
    for link in page.links():
        scheme, _, path, _, anchor = urlsplit(link)
        target = page.path.parent / unquote(path) if path else page.path
        if scheme:
            continue
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in Page(target).anchors()
        ):
            broken.append(link)
    return broken


@each([page for page in PAGES if page.script()])
def test_python_blocks_run(page, tmp_path, monkeypatch):
    run_python_blocks(page, tmp_path, monkeypatch)


@each(PAGES)
def test_python_blocks_that_are_not_run_are_still_python(page):
    for block in page.blocks("python", "py"):
        compile("\n" * (block.line - 1) + block.code, page.path, "exec")


@each(PAGES)
def test_links_and_images_resolve(page):
    assert broken_links(page) == []


def test_the_index_lists_every_page():
    index = Page(ROOT / "docs" / "index.md")
    listed = {f"docs/{link}" for link in index.links()} | {"README.md", "CHANGELOG.md", index.name}
    assert {page.name for page in PAGES} <= listed


@each(PAGES)
def test_make_targets_and_scripts_exist(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for (program, *words), _ in page.commands():
        if program == "make":
            assert {word for word in words if "=" not in word} <= set(targets)
        for word in words:
            if re.fullmatch(r"(examples|benchmarks|configs|tests)/[\w/.-]+", word):
                assert (ROOT / word).exists()


@each_rummy_command()
def test_rummy_commands_parse(words):
    options = parsed(words)
    parse_rules(options.get("game"), options.get("rules"))
    if words[0] == "train" and options["config"] and not options["config"].endswith((".yaml", ".yml")):
        assert options["config"] in shipped_configs()
        load_config(options["config"], dict(map(parse_setting, options["settings"] or ())))


@each_rummy_command(is_quick)
def test_quick_rummy_commands_run(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as end:
        main([*words, "--deals", "2"] if "deals" in parsed(words) else words)
    assert end.value.code == 0, capsys.readouterr().err


def test_the_checks_notice_a_faulty_page(tmp_path, monkeypatch):
    path = tmp_path / "faulty.md"
    path.write_text(
        "# A `title`\n[good](#a-title) [bad](#other) ![bad](gone.png) [outside](https://example.org)\n"
        "```python\nx = 0\n```\n"
        "<!-- not run: a sketch -->\n```python\nraise KeyError\n```\n"
        "```python\n1 / x\n```\n"
        "```sh\ncd there && A=1 .venv/bin/rummy eval expert greedy \\\n  --daels 5  # a slip\n```\n"
    )
    page = Page(path)
    assert broken_links(page) == ["#other", "gone.png"]
    with pytest.raises(ZeroDivisionError) as failure:
        run_python_blocks(page, tmp_path, monkeypatch)
    assert traceback.extract_tb(failure.tb)[-1].lineno == 11
    words, _ = page.commands()[1]
    assert words == ["rummy", "eval", "expert", "greedy", "--daels", "5"]
    with pytest.raises(Exception, match="daels"):
        parsed(words[1:])
