"""`compare`: run what is not yet done, and report on all that is."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from rummy_agents import _upgrade
from rummy_agents._benchmarking.comparing.aggregating import aggregate, summarise
from rummy_agents._benchmarking.comparing.outcome import Outcome, finished
from rummy_agents._benchmarking.comparing.plan import Job, plan_jobs
from rummy_agents._benchmarking.comparing.reference import with_reference
from rummy_agents._benchmarking.comparing.runner import run_pool, run_the_rest
from rummy_agents._benchmarking.comparing.summary import (
    HERE,
    REFERENCE,
    SUITE_METRICS,
    Comparison,
    stored_summary,
)
from rummy_agents._benchmarking.suites import require_normalisable, title_of
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._jobs.pool import Pool
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.result_files import RESULT
from rummy_agents._support.salvage import attach_partial_result
from rummy_env._support.checks import flag, require, require_extra
from rummy_env._support.files import PathLike


def compare(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    learners: Any = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: bool = False,
    reference: bool = False,
    address: str | None = None,
    time_limit: float = math.inf,
    memory_limit: float = math.inf,
) -> Comparison:
    """Train each algorithm with each seed on each task, and report. Called again, it does what is left.

    - `config` is a shipped name, a YAML file or a mapping. `overrides` changes its dotted keys.
    - `learners` adds algorithms: a list of specs, or a mapping from names to specs or functions.
    - `out` is the folder, by default `runs/TASK`.
    - `reference` uses the baselines' finished runs that come with the package.
    - `address` names a Ray cluster to run on.
    - A run has `time_limit` seconds and `memory_limit` GB. One that fails is listed in `failures`.
    """
    jobs = plan_jobs(config, learners, overrides or {})
    require_extra("train", "Comparing", "torch", "sb3_contrib", "matplotlib")
    from rummy_agents._benchmarking.comparing.report import write_report

    tasks = list(dict.fromkeys(job.task for job in jobs))
    title, is_suite = title_of([task.name for task in tasks]), len(tasks) > 1
    folder = Path("runs", title) if out is None else Path(out)
    folders = {task: folder / task.name if is_suite else folder for task in tasks}
    jobs = _with_old_defaults(jobs, folder)
    order = list(dict.fromkeys(job.algorithm for job in jobs))
    jobs, shipped = with_reference(jobs) if flag("reference", reference) else (jobs, [])
    order += dict.fromkeys(run.algorithm for run in shipped if run.algorithm not in order)
    require_normalisable(tasks)

    with ExitStack() as held:
        pool = held.enter_context(run_pool(folder, workers, address, time_limit, memory_limit))
        places = {folder: (title, SUITE_METRICS[tasks[0].is_self_play])}
        places |= {folders[task]: (task.name, task.metric) for task in tasks}
        for place, (name, metric) in places.items():
            held.enter_context(claimed(place, partial(_require_free, task=name, metric=metric)))
            if not stored_summary(place):  # From here on the folder is known for a comparison's.
                Comparison(place, name, metric, [], [], [], [], []).save()
        causes = _run(jobs, folder, pool, progress)
        scored = [job for job in jobs if job.folder_name not in causes]
        parts = {
            task: summarise(
                place, task, _outcomes(task, scored, shipped, folder), _failures(task, jobs, causes)
            )
            for task, place in folders.items()
        }
        reports = [*([aggregate(folder, parts)] if is_suite else ()), *parts.values()]
        with attach_partial_result(reports[0]):
            for report in reports:
                write_report(report, order)
    return reports[0]


def _with_old_defaults(jobs: list[Job], folder: Path) -> list[Job]:
    """An algorithm that was begun under the defaults of release 0.1.0 keeps them.

    None that takes today's defaults is begun beside it, since the two would not be tuned alike.
    """
    old = {job.algorithm: _upgrade.old_defaults(job.identity["learner"], job.stated) for job in jobs}
    begun = {job.algorithm: job for job in jobs if (folder / job.folder_name / RESULT).exists()}
    kept = [
        name
        for name, job in begun.items()
        if old[name] and Outcome.load(folder / job.folder_name / RESULT).settings == job.settings | old[name]
    ]
    if not kept:
        return jobs
    left_out = [name for name in old if old[name] and name not in begun]
    warnings.warn(
        f"{folder} keeps the untuned defaults of release 0.1.0 for {', '.join(kept)}"
        + f", and leaves out {', '.join(left_out)}" * bool(left_out)
        + ". For today's defaults, choose another --out",
        stacklevel=3,
    )
    return [
        job._replace(settings=job.settings | old[job.algorithm]) if job.algorithm in kept else job
        for job in jobs
        if job.algorithm not in left_out
    ]


def _require_free(folder: Path, task: str, metric: str) -> None:
    """A suite's folder takes any suite, since each task has a folder of its own inside it."""
    if not (stored := stored_summary(folder)):
        require_empty(folder)
    elif stored.get("metric") != metric or metric not in SUITE_METRICS:
        found = stored.get("task")
        require(found == task, f"{folder} holds a comparison on {found}, not {task}: choose another --out")


def _run(jobs: list[Job], folder: Path, pool: Pool, progress: bool) -> dict[str, str]:
    """Gives the cause of each failure, by the run's folder."""
    causes: dict[str, str] = {}
    with progress_bar("Runs", len(jobs), progress) as show:
        ends = run_the_rest(
            jobs, folder, pool, lambda done: show(done, f"{len(causes)} failed" if causes else "")
        )
        for job, failure in ends:
            if failure:
                causes[job.folder_name] = failure.cause
    return causes


def _outcomes(
    task: Task, jobs: list[Job], shipped: list[Outcome], folder: Path
) -> Iterator[tuple[Outcome, str]]:
    yield from ((run, HERE) for job in jobs if job.task == task and (run := finished(job, folder)))
    yield from ((run, REFERENCE) for run in shipped if run.task == task.name)


def _failures(task: Task, jobs: list[Job], causes: dict[str, str]) -> list[dict[str, Any]]:
    failed = (job for job in jobs if job.task == task and job.folder_name in causes)
    return [
        {"algorithm": job.algorithm, "seed": job.seed, "cause": causes[job.folder_name]} for job in failed
    ]
