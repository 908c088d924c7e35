"""No command passes on the escape codes in an agent's name or exception, or in a file's name."""

import re
from pathlib import Path
from runpy import run_path

import pytest

from rummy_agents import advise, evaluate, review, watch
from rummy_agents._cli import main
from rummy_env import Game, Rules

CODE = "\x1b]0;x\x07\x1b[2J\x9b1m"
BOTS = f"""
    import warnings

    class Bot:
        name = "bot" + {CODE!r}

        def act(self, game):
            warnings.warn({CODE!r})
            return game.legal_actions()[0]

    class Broken(Bot):
        def act(self, game):
            raise ValueError({CODE!r})

    bot, broken = Bot(), Broken()
"""
SHORT = "--rules max_turns=3"


def is_safe(text):
    return not re.search("[\x1b\x07\x9b]", text)


@pytest.mark.parametrize(
    "words",
    [
        f"eval mine:bot mine:bot --deals 2 {SHORT} --worst 1 --out w{CODE}",
        f"eval mine:broken greedy --deals 2 {SHORT}",
        f"watch mine:bot mine:broken {SHORT} --out r.json",
        f"watch mine:bot greedy {SHORT} --out r{CODE}.json",
        f"compare no{CODE}.yaml",
        f"plot no{CODE}",
    ],
    ids=lambda words: " ".join(words.split()[:2]).replace(CODE, ""),
)
@pytest.mark.filterwarnings("always")
def test_a_command(words, own_module, capsys):
    own_module(BOTS)
    with pytest.raises(SystemExit):
        main(words.split())
    printed = "".join(capsys.readouterr())
    assert is_safe(printed)
    assert "?" in printed
    assert all(is_safe(path.read_text("utf-8")) for path in Path().glob("*/*.csv"))


@pytest.mark.filterwarnings("ignore")
def test_a_printed_result(own_module):
    own_module(BOTS)
    rules, bot = Rules(max_turns=3), run_path("mine.py")["bot"]
    record = watch(bot, "greedy", rules=rules, show=None)
    results = (
        evaluate(bot, "greedy", rules, 2),
        advise(Game(rules), bot),
        review(record, bot, effort=0.001),
    )
    for text in map(str, results):
        assert is_safe(text)
        assert "bot?" in text
