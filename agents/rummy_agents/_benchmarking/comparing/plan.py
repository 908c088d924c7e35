"""A comparison's config, and the runs that it asks for."""

import copy
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from rummy_agents._benchmarking.comparing.fingerprints import fingerprint
from rummy_agents._benchmarking.learners import checked_settings, find_learner
from rummy_agents._benchmarking.learners.settings import SETTINGS
from rummy_agents._benchmarking.tasks import Task, task_named
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import Options, config_values, set_dotted, shipped_configs
from rummy_env._support.checks import InputError, require, shown, spelled, spelled_keys, whole_number
from rummy_env._support.files import check_version, readable

VERSION = 1
MAX_SEEDS = 1000
MAX_ALGORITHMS = 32
MAX_NAME = 80


class Job(NamedTuple):
    """One run."""

    task: Task
    algorithm: str
    learner: Any
    settings: dict[str, Any]
    fingerprint: dict[str, str]  # Of a user's learner.
    seed: int

    @property
    def folder_name(self) -> str:
        """Safe on every file system, and different for names that differ only in case or punctuation."""
        plain = re.sub(r"[^a-z0-9_-]", "_", self.algorithm.lower())[:40]
        mark = (
            "" if plain == self.algorithm else f"-{hashlib.sha256(self.algorithm.encode()).hexdigest()[:8]}"
        )
        return f"{plain}{mark}-seed-{self.seed}"

    @property
    def identity(self) -> dict[str, Any]:
        """What a finished run must agree in, to stand for this one."""
        learner = self.learner
        if not isinstance(learner, str):
            named = learner if hasattr(learner, "__qualname__") else type(learner)
            learner = f"{named.__module__}:{named.__qualname__}"
        names = {"task": self.task.name, "algorithm": self.algorithm, "learner": learner}
        return names | {"settings": json.loads(json.dumps(self.settings)), "seed": self.seed}


def _counted(seeds: Any) -> Any:
    return seeds if isinstance(seeds, list) else list(range(whole_number("seeds", seeds, 1, MAX_SEEDS)))


def _by_name(algorithms: Any) -> Any:
    """A list of learners stands for algorithms of the same names, and a learner alone for an algorithm."""
    if isinstance(algorithms, list) and all(isinstance(name, str) for name in algorithms):
        algorithms = dict.fromkeys(algorithms)
    if not isinstance(algorithms, Mapping):
        return algorithms
    return {
        name: dict(entry) if isinstance(entry, Mapping) else {"learner": entry}
        for name, entry in algorithms.items()
    }


class _Algorithm(Schema):
    learner: Any = None  # By default, the algorithm's name.
    settings: Options = Field({})


class _Plan(Schema):
    version: int = VERSION
    task: str
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], BeforeValidator(_counted)] = Field(
        [0, 1, 2, 3, 4], min_length=1, max_length=MAX_SEEDS
    )
    algorithms: dict[str, _Algorithm] = Field(min_length=1, max_length=MAX_ALGORITHMS)


def shipped_comparisons() -> dict[str, Path]:
    folder = next(iter(shipped_configs().values())).parent / "comparisons"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def plan_jobs(source: Any, learners: Any, overrides: Mapping[str, Any]) -> list[Job]:
    """Every run, one seed after another, so that a comparison cut short is still even."""
    values = config_values(source, shipped_comparisons())
    try:
        values, overrides = (spelled_keys(given, _Plan.model_fields) for given in (values, overrides))
        check_version(overrides.get("version", values.get("version", VERSION)), VERSION)
        algorithms = overrides.get("algorithms", values.get("algorithms"))
        values["algorithms"] = _with_added(copy.deepcopy(algorithms) or {}, learners or {})
        for key, value in overrides.items():
            if key != "algorithms":
                set_dotted(values, key, value)
        plan = _Plan.checked(values)
        task = task_named(plan.task)
        require(len(set(plan.seeds)) == len(plan.seeds), "seeds: a seed comes twice")
        entries = [_checked(name, algorithm, task) for name, algorithm in plan.algorithms.items()]
    except InputError as error:
        raise InputError(f"Bad comparison: {error}") from None
    return [Job(task, *entry, seed) for seed in plan.seeds for entry in entries]


def _with_added(algorithms: Any, learners: Any) -> dict[str, Any]:
    algorithms, added = _by_name(algorithms), _by_name(learners)
    for given in (algorithms, added):
        require(isinstance(given, dict), f"expected a list of learners or a mapping, not {shown(given)}")
    for name in added:
        require(name not in algorithms, f"the config has an algorithm {shown(name)} already")
    return {
        readable(name) if isinstance(name, str) else name: entry
        for name, entry in (algorithms | added).items()
    }


def _checked(name: str, algorithm: _Algorithm, task: Task) -> tuple[str, Any, dict[str, Any], dict[str, str]]:
    fits = name.strip() and name.isprintable() and len(name) <= MAX_NAME
    require(fits, f"an algorithm's name is 1 to {MAX_NAME} printable characters, not {shown(name)}")
    learner = spelled(name if algorithm.learner is None else algorithm.learner, SETTINGS)
    try:
        json.dumps(algorithm.settings, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: settings must be JSON values: {error}") from None
    try:
        settings = checked_settings(learner, algorithm.settings, task.steps)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    is_ours = isinstance(learner, str) and learner in SETTINGS
    return name, learner, settings, {} if is_ours else fingerprint(find_learner(learner))
