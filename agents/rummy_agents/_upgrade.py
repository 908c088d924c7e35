"""Every reader of an old stored format. Each takes plain values as they were stored, and gives today's.

`tests/samples` has a file of each format and version. Old pickles of `rummy_env` have `rummy_env._upgrade`.
"""

import re
from collections.abc import Iterable
from typing import Any

from rummy_agents._support.yaml import parse_yaml

# Comparisons and tuning

# The settings that our learners gained after a release, each with the value that changes nothing.
_LATER_SETTINGS: dict[str, dict[str, Any]] = {
    "ppo": {"optimizer": "adam", "final_entropy": None},
    "dqn": {"optimizer": "adam"},
    "dmc": {"optimizer": "adam"},
}

# The defaults of release 0.1.0 that have changed since.
_ADAM = {"optimizer": "adam", "learning_rate": 2e-3}
_PPO = {"rollout": 20, "learning_rate": 2e-3, "gae_lambda": 0.9}
_DQN = {"minibatch": 500, "exploration": 0.02, "replay_ratio": 1.5, "n_steps": 5, "target_every": 5000}
_OLD_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": _ADAM | _PPO | {"minibatch": 500, "entropy": 0.01},
    "dqn": _ADAM | _DQN,
    "dmc": _ADAM | {"gamma": 1.0, "exploration": 0.02},
    "maskable-ppo": _PPO | {"minibatch": 1000, "entropy": 0.05},
}


def run_settings(learner: str, stored: dict[str, Any]) -> dict[str, Any]:
    """The settings of a finished run of `compare` or `tune`. Today's defaults play no part in them."""
    return _LATER_SETTINGS.get(learner, {}) | stored


def old_defaults(learner: str, stated: Iterable[str]) -> dict[str, Any]:
    """What release 0.1.0 took, unlike today, for the settings of a learner that a config has not `stated`."""
    stated = {key.lower().replace("-", "_") for key in stated}
    return {key: value for key, value in _OLD_DEFAULTS.get(learner, {}).items() if key not in stated}


def comparison_state(state: dict[str, Any]) -> dict[str, Any]:
    """A pickled `Comparison`. The first release had one task, one encoding and no reference runs."""
    later: dict[str, Any] = {"tasks": [], "profiles": [], "against": []}
    state = later | {key: state[key] for key in state if key != "baselines"}
    origin = {"encoding": "plain", "source": "here"}
    return state | {table: [row | origin | row for row in state[table]] for table in ("algorithms", "runs")}


# Weights

UNSTATED_BONUSES = {"sha256:f8415edae7bc90b2": 100}  # Gin's `champion-v0`, whose header is of version 1.


# Training

# The defaults of a training config of version 1 or 2 that have changed since.
OLD_TRAINING_DEFAULTS: dict[str, Any] = {
    "tables": 256,
    "opponents": {"expert": 1.0},
    "ppo": _ADAM | {"rollout": 32, "epochs": 2, "gae_lambda": 0.9, "entropy": 0.01, "final_entropy": None},
}


def first_run_config(text: str) -> dict[str, Any]:
    """A run folder's config from the first release, which had only `-v0` agents and noted no versions.

    It left a name like `3e-4` unquoted, which we would read as a number.
    """
    name_like_number = r"^( *(?:- |start_from: |teacher: )?)(\d[\d._]*e[-+]?\d+)(?=:|$)"
    values = parse_yaml(re.sub(name_like_number, r"\1'\2'", text, flags=re.MULTILINE))
    names = re.findall(r"\b(random|greedy|expert|prompt|holder|timed|champion|search)(:\d+)?", text)
    return {"version": 1, "versions": {name + more: f"{name}-v0{more}" for name, more in names}} | values


def checkpoint_config(stored: dict[str, Any], versions: dict[str, str]) -> dict[str, Any]:
    """Checkpoints of versions 1 and 2 left out the config's `version`, and the first its `versions` too."""
    return {"version": 2, "versions": versions} | stored


def rollout_columns(stored: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's rollout that was played ahead. Version 2 had other names, and no `last_moves`."""
    renamed = {"places": "action_indices", "log_chances": "log_probs"}
    no_history = {"last_moves": stored["lists"][:, :0]}
    return no_history | {renamed.get(name, name): column for name, column in stored.items()}
