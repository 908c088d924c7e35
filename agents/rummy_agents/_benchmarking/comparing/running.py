"""`compare`: run what is not yet done, and report on all that is."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rummy_agents._benchmarking.comparing.aggregating import aggregate
from rummy_agents._benchmarking.comparing.outcome import Outcome, finished
from rummy_agents._benchmarking.comparing.plan import Job, plan_jobs
from rummy_agents._benchmarking.comparing.reference import with_reference
from rummy_agents._benchmarking.comparing.runner import Runner, checked_workers, job_runner, run_the_rest
from rummy_agents._benchmarking.comparing.summary import (
    HERE,
    REFERENCE,
    SUITE_METRIC,
    TUNED,
    UNTUNED,
    Comparison,
    stored_summary,
    summarise,
)
from rummy_agents._benchmarking.suites import require_normalisable, title_of
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_env._support.checks import flag, require, require_extra, spelled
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
) -> Comparison:
    """Train each algorithm with each seed on each task, and report. Called again, it does what is left.

    `config` is a shipped name, a YAML file or a mapping, and `overrides` changes its dotted keys. `learners`
    adds algorithms: a list of specs, or a mapping from names to specs or functions. `out` is by default
    `runs/TASK`. `reference` takes the baselines' runs from the package, and `address` names a Ray cluster to
    run on. A run that fails does not raise: it is listed in the result's `failures`.
    """
    workers, jobs = checked_workers(workers, address), plan_jobs(config, learners, overrides or {})
    require_extra("train", "Comparing", "torch", "sb3_contrib", "matplotlib")
    from rummy_agents._benchmarking.comparing.report import write_report

    tasks = list(dict.fromkeys(job.task for job in jobs))
    title, is_suite = title_of([task.name for task in tasks]), len(tasks) > 1
    folder = Path("runs", title) if out is None else Path(out)
    folders = {task: folder / task.name if is_suite else folder for task in tasks}
    baselines = UNTUNED if _names(config, UNTUNED) else stored_summary(folder).get("baselines", TUNED)
    if _names(config, TUNED) and baselines == UNTUNED:
        advice = "for the tuned baselines, choose another --out"
        warnings.warn(f"{folder} goes on under {UNTUNED}, with which it was begun: {advice}", stacklevel=2)
        jobs = plan_jobs(UNTUNED, learners, overrides or {})
    order = list(dict.fromkeys(job.algorithm for job in jobs))
    jobs, shipped = with_reference(jobs) if flag("reference", reference) else (jobs, [])
    order += dict.fromkeys(run.algorithm for run in shipped if run.algorithm not in order)
    require_normalisable(tasks)

    with ExitStack() as held:
        run = held.enter_context(job_runner(workers, address))
        places = {folder: (title, SUITE_METRIC)} | {folders[task]: (task.name, task.metric) for task in tasks}
        for place, (name, metric) in places.items():
            held.enter_context(claimed(place, partial(_require_free, task=name, metric=metric)))
            if not stored_summary(place):  # From here on the folder is known for a comparison's.
                Comparison(place, name, metric, [], [], [], [], [], baselines=baselines).save()
        causes = _run(jobs, folder, run, progress)
        parts = {
            task: summarise(
                place, task, _outcomes(task, jobs, shipped, folder), _failures(task, jobs, causes)
            )
            for task, place in folders.items()
        }
        reports = [*([aggregate(folder, parts)] if is_suite else ()), *parts.values()]
        reports = [replace(report, baselines=baselines) for report in reports]
        with keeping(reports[0]):
            for report in reports:
                write_report(report, order)
    return reports[0]


def _names(config: Any, shipped: str) -> bool:
    """Whether `config` is this shipped one, and not a file of that name."""
    is_name = isinstance(config, str | os.PathLike) and spelled(os.fspath(config), [shipped]) == shipped
    return is_name and not Path(config).is_file()


def _require_free(folder: Path, task: str, metric: str) -> None:
    """A suite's folder takes any suite, since each task has a folder of its own inside it."""
    if not (stored := stored_summary(folder)):
        require_empty(folder)
    elif not stored["metric"] == metric == SUITE_METRIC:
        found = stored["task"]
        require(found == task, f"{folder} holds a comparison on {found}, not {task}: choose another --out")


def _run(jobs: list[Job], folder: Path, run: Runner, progress: bool) -> dict[str, str]:
    """Gives the cause of each failure, by the run's folder."""
    causes = {}
    try:
        with (
            progress_bar("Runs", len(jobs), progress) as show,
            closing(run_the_rest(jobs, folder, run)) as ends,
        ):
            for count, (job, cause) in enumerate(ends, 1):
                if cause:
                    causes[job.folder_name] = cause
                show(count, f"{len(causes)} failed" if causes else "")
    except KeyboardInterrupt as stop:
        stop.add_note("Finished runs are kept, and the same command does the rest")
        raise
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
