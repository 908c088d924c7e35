"""Running an example as the docs say, and judging what it leaves."""

import re
import sys
from pathlib import Path

import pytest

from rummy_agents._cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


def command(name, *options):
    return [sys.executable, str(EXAMPLES / f"{name}.py"), *map(str, options)]


def assert_it_learned(output):
    (_, before), (after, _), _ = re.findall(r"points a hand +\S+ +95% interval (\S+) to (\S+)", output)
    assert float(after) > float(before) + 5, output


def assert_the_commands_take(policy, *rules):
    record = policy.with_name("hand.json")
    for words in (["eval", policy, "random", "--deals", 2], ["watch", policy, "greedy", "--out", record]):
        with pytest.raises(SystemExit) as end:
            main([*map(str, words), *rules])
        assert end.value.code == 0
    assert record.exists()
