"""A comparison's config, and the runs that it asks for."""

import copy
import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import chdir
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from rummy_agents._benchmarking.comparing.fingerprints import fingerprint
from rummy_agents._benchmarking.learners import OUR_NAMES, checked_settings, find_learner, is_ours
from rummy_agents._benchmarking.suites import TaskNames, tasks_named
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import Options, config_values, set_dotted, shipped_configs
from rummy_env._support.checks import (
    InputError,
    prefixed,
    require,
    short_repr,
    spelled,
    spelled_keys,
    whole_number,
)
from rummy_env._support.files import check_version

VERSION = 1
MAX_SEEDS = 1000
MAX_ALGORITHMS = 32
MAX_NAME = 80
TUNING_SEEDS = range(2_000_000_000, 2_002_000_000)


class Job(NamedTuple):
    """One run."""

    task: Task
    algorithm: str
    learner: Any
    stated: dict[str, Any]  # The settings that the config gives,
    settings: dict[str, Any]  # and those with the defaults of our learners filled in.
    fingerprint: dict[str, str]  # Of a live learner. One that is given by name is known by its files.
    seed: int = 0
    parent: str = ""  # The folder that holds its own, if that is not the comparison's.

    @property
    def folder_name(self) -> str:
        return str(PurePosixPath(self.parent, f"{folder_name(self.algorithm)}-seed-{self.seed}"))

    @property
    def identity(self) -> dict[str, Any]:
        """What a finished run must agree in, to stand for this one."""
        learner = self.learner
        if not isinstance(learner, str):
            named = learner if hasattr(learner, "__qualname__") else type(learner)
            learner = f"{named.__module__}:{named.__qualname__}"
        names = {"task": self.task.name, "algorithm": self.algorithm, "learner": learner}
        return names | {"settings": json_values(self.settings), "seed": self.seed}


def folder_name(algorithm: str) -> str:
    """Safe on every file system, and different for names that differ only in case or punctuation."""
    plain = re.sub(r"[^a-z0-9_-]", "_", algorithm.lower())[:40]
    return plain if plain == algorithm else f"{plain}-{hashlib.sha256(algorithm.encode()).hexdigest()[:8]}"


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


def json_values(values: Any) -> Any:
    """The values as they will be stored."""
    try:
        return json.loads(json.dumps(values, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"expected JSON values: {error}") from None


class Algorithm(Schema):
    learner: Any = None  # By default, the algorithm's name.
    settings: Options = Field({})


class _Plan(Schema):
    version: int = VERSION
    task: TaskNames
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], BeforeValidator(_counted)] = Field(
        [0, 1, 2, 3, 4], min_length=1, max_length=MAX_SEEDS
    )
    algorithms: dict[str, Algorithm] = Field(min_length=1, max_length=MAX_ALGORITHMS)


def shipped_in(kind: str) -> dict[str, Path]:
    folder = next(iter(shipped_configs().values())).parent / kind
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def plan_jobs(source: Any, learners: Any, overrides: Mapping[str, Any]) -> list[Job]:
    """Every run, one seed after another, so that a comparison cut short is still even."""
    values = config_values(source, shipped_in("comparisons"))
    with prefixed("Bad comparison"):
        plan = _Plan.checked(plan_values(values, learners, overrides, _Plan))
        require(len(set(plan.seeds)) == len(plan.seeds), "seeds: a seed is listed twice")
        tasks = tasks_named(plan.task)
        firsts = [first_job(name, algorithm, tasks[0]) for name, algorithm in plan.algorithms.items()]
        jobs = runs_of(firsts, tasks, plan.seeds)
    if any(seed in TUNING_SEEDS for seed in plan.seeds):
        warnings.warn(
            f"Seeds from {TUNING_SEEDS[0]:,} to {TUNING_SEEDS[-1]:,} are kept for `tune`: choose others",
            stacklevel=3,
        )
    return jobs


def plan_values(
    values: dict[str, Any], learners: Any, overrides: Mapping[str, Any], schema: type[Schema]
) -> dict[str, Any]:
    """A config's values, with learners added and overrides applied."""
    values, overrides = (spelled_keys(given, schema.model_fields) for given in (values, overrides))
    newest = schema.model_fields["version"].default
    check_version(overrides.get("version", values.get("version", newest)), newest)
    algorithms = overrides.get("algorithms", values.get("algorithms"))
    values["algorithms"] = _with_added(copy.deepcopy(algorithms) or {}, learners or {})
    for key, value in overrides.items():
        if key != "algorithms":
            set_dotted(values, key, value)
    return values


def _with_added(algorithms: Any, learners: Any) -> dict[str, Any]:
    algorithms, added = _by_name(algorithms), _by_name(learners)
    for given in (algorithms, added):
        require(isinstance(given, dict), f"expected a list of learners or a mapping, not {short_repr(given)}")
    for name in added.keys() & algorithms.keys():  # An entry that names no learner may be given one.
        is_open = algorithms[name].get("learner") is None and spelled(name, OUR_NAMES) not in OUR_NAMES
        require(is_open and ":" not in str(name), f"the config has an algorithm {short_repr(name)} already")
        added[name] = algorithms[name] | added[name]
    return algorithms | added


def first_job(name: str, algorithm: Algorithm, task: Task) -> Job:
    """A run of this algorithm, from which `runs_of` makes the others."""
    fits = name.strip() and name.isprintable() and len(name) <= MAX_NAME
    require(fits, f"an algorithm's name is 1 to {MAX_NAME} printable characters, not {short_repr(name)}")
    learner = spelled(name if algorithm.learner is None else algorithm.learner, OUR_NAMES)
    with prefixed(name), chdir(Path.cwd()):  # A learner that is imported must not change what paths mean.
        json_values(algorithm.settings)
        function = None if is_ours(learner) else find_learner(learner, task)
        digests = {} if isinstance(learner, str) else fingerprint(function)
        return Job(task, name, learner, algorithm.settings, {}, digests)


def runs_of(firsts: list[Job], tasks: list[Task], seeds: Iterable[int], parent: str = "") -> list[Job]:
    """Where there are several tasks, each has a folder."""
    jobs = []
    for task, job in product(tasks, firsts):
        with prefixed(job.algorithm):
            settings = checked_settings(job.learner, job.stated, task)
        folder = PurePosixPath(parent, task.name if len(tasks) > 1 else "")
        jobs.append(job._replace(task=task, settings=settings, parent=str(folder)))
    return [job._replace(seed=seed) for seed in seeds for job in jobs]
