"""`compare`: run what is not yet done, and report on all that is."""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from rummy_agents._benchmarking.comparing.outcome import finished
from rummy_agents._benchmarking.comparing.plan import Job, plan_jobs
from rummy_agents._benchmarking.comparing.processes import LOG, run_jobs
from rummy_agents._benchmarking.comparing.summary import SUMMARY, Comparison, require_task, summarise
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_env._support.checks import require_extra, whole_number
from rummy_env._support.files import PathLike
from rummy_env._support.memory import usable_cores, usable_memory

MAX_WORKERS = 256

_BYTES_A_RUN = 10**9


def compare(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    learners: Any = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Train each algorithm with each seed on a task, and write a report. Called again, it does what is left.

    `config` is a shipped name, a YAML file or a mapping, and `overrides` changes its dotted keys. `learners`
    adds algorithms: a list of specs, or a mapping from names to specs or functions. `out` is by default
    `runs/TASK`. A run that fails does not raise: it is listed in the result's `failures`.
    """
    workers = _default_workers() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    jobs = plan_jobs(config, learners, overrides or {})
    require_extra("train", "Comparing", "torch", "sb3_contrib", "matplotlib")
    from rummy_agents._benchmarking.comparing.report import write_report

    folder = Path("runs", jobs[0].task.name) if out is None else Path(out)
    with claimed(folder, partial(_require_free, task=jobs[0].task.name)):
        try:
            failures = _run_the_rest(jobs, folder, workers, progress)
        except KeyboardInterrupt as stop:
            stop.add_note("Finished runs are kept, and the same command does the rest")
            raise
        comparison = summarise(folder, jobs, failures)
        with keeping(comparison):
            write_report(comparison)
    return comparison


def _require_free(folder: Path, task: str) -> None:
    if (folder / SUMMARY).exists():
        require_task(folder, task)
    else:
        require_empty(folder)


def _run_the_rest(jobs: list[Job], folder: Path, workers: int, progress: bool) -> list[dict[str, Any]]:
    rest, causes = [job for job in jobs if finished(job, folder) is None], {}
    summarise(folder, jobs, []).save()  # From here on the folder is known for a comparison's.
    done = len(jobs) - len(rest)
    with (
        progress_bar("Runs", len(jobs), progress, done) as show,
        closing(run_jobs(rest, folder, workers)) as ends,
    ):
        for count, (job, cause) in enumerate(ends, done + 1):
            if cause:
                causes[job.folder_name] = f"{cause.rstrip('.')}. See {folder / job.folder_name / LOG}"
            show(count, f"{len(causes)} failed" if causes else "")
    failed = [job for job in jobs if job.folder_name in causes]
    return [
        {"algorithm": job.algorithm, "seed": job.seed, "cause": causes[job.folder_name]} for job in failed
    ]


def _default_workers() -> int:
    return max(1, min(usable_cores(), usable_memory() // _BYTES_A_RUN))
