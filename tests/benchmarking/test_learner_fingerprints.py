"""Learners that can be told apart never share results, and one learner always finds its own."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from rummy_agents._benchmarking.comparing.fingerprints import fingerprint
from rummy_env import GinRules, ManipulationRules, Rules

MODULE = """
import logging, pathlib, dataclasses, functools
import numpy as np

RATE, LOG, NAMES = 0.1, logging.getLogger("mine"), {"a", "b", "c", "d"}

@dataclasses.dataclass
class Helper:
    folder: pathlib.Path = pathlib.Path("x")
    _bias = 7

    @staticmethod
    def scale():
        return 2

@functools.cache
def cached():
    return 5

def learn(trial, bot="greedy"):
    LOG.info(NAMES, trial in {"x", "y", "z"})
    return [np.ones(3) * RATE * Helper().scale() * cached() for _ in range(2)], learn
"""


def from_source(source):
    exec(compile(source, "mine.py", "exec"), names := {"__name__": "__main__"})
    return names["learn"]


def learn(trial, bot):
    return bot


def closure(bot):
    return lambda trial: bot


class Learner:
    def __init__(self, bot):
        self.bot, self.lock = bot, threading.Lock()

    def __call__(self, trial):
        return self.bot


@pytest.mark.parametrize(
    "make", [lambda bot: partial(learn, bot=bot), closure, Learner, lambda bot: Learner(bot).__call__]
)
@pytest.mark.parametrize(
    ("one", "other"),
    [("greedy", "random"), (np.zeros(9999), np.eye(1, 9999, 5000)[0]), (min, max), (1, True)],
)
def test_what_a_learner_holds_counts(make, one, other):
    assert fingerprint(make(one)) == fingerprint(make(one))
    assert fingerprint(make(one))["values"] != fingerprint(make(other))["values"]


@pytest.mark.parametrize(
    "edit",
    [
        ("0.1", "0.2"),
        ("greedy", "random"),
        ("return 2", "return 3"),
        ("return 5", "return 6"),
        ("ones", "eye"),
        ("_bias = 7", "_bias = 8"),
    ],
)
def test_its_code_and_all_that_this_uses_count(edit):
    assert fingerprint(from_source(MODULE)) != fingerprint(from_source(MODULE.replace(*edit)))


def test_comments_other_functions_and_the_process_do_not_count():
    script = f"from {fingerprint.__module__} import fingerprint\n{MODULE}\nprint(fingerprint(learn))"
    Path("plain.py").write_text(script)
    Path("mine.py").write_text(f"# A comment.\ndef other(): pass\n{script}")
    one, other = (
        subprocess.check_output([sys.executable, file], env=os.environ | {"PYTHONHASHSEED": seed})
        for file, seed in (("mine.py", "1"), ("plain.py", "2"))
    )
    assert one == other


@pytest.mark.parametrize(
    ("rules", "in_a_learner", "in_a_contest"),
    [
        (Rules(players=3), "7c13539a8d16fcf4", "6ac44ca3525858bc"),
        (GinRules(knock_limit=8), "99203592085a0db0", "e2edb1570befacc4"),
        (ManipulationRules(), "c81a69cfdd4aa979", "cf7a02c5e7a54f76"),
    ],
)
def test_rules_have_the_digests_that_release_0_1_stored(rules, in_a_learner, in_a_contest):
    text = json.dumps(rules.to_dict())
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == in_a_contest
    assert fingerprint(rules)["values"] == in_a_learner


def test_a_new_option_counts_only_where_it_differs_from_its_default():
    assert fingerprint(Rules(suits=4)) == fingerprint(Rules()) != fingerprint(Rules(suits=3))
