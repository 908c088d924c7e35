"""Trials in batches, and then a final among the best."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from optuna.trial import FrozenTrial

from rummy_agents._benchmarking.comparing.outcome import finished
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.runner import Runner, run_the_rest
from rummy_agents._benchmarking.suites import normalised
from rummy_agents._benchmarking.tuning.studies import Study
from rummy_agents._support.progress import progress_bar
from rummy_env._support.checks import InputError

Rows = list[dict[str, Any]]


def search(studies: list[Study], folder: Path, run: Runner) -> Iterator[int]:
    """Gives 1 for each trial that ends, and 0 for each other run. All studies' batches run side by side."""
    while batch := [(study, *trial) for study in studies for trial in study.next_batch().items()]:
        jobs: list[list[Job]] = []
        refusals: dict[int, str] = {}
        for place, (study, number, params) in enumerate(batch):
            try:
                jobs.append(study.search.jobs(number, params))
            except InputError as error:  # Values that pass one by one may fail together.
                jobs.append([])
                refusals[place] = str(error)
        causes, last_jobs = {}, {each[-1].folder_name for each in jobs if each}
        for job, cause in run_the_rest([job for each in jobs for job in each], folder, run):
            causes[job.folder_name] = cause
            yield job.folder_name in last_jobs
        for place, (study, _, params) in enumerate(batch):
            failures = filter(None, (causes[job.folder_name] for job in jobs[place]))
            cause = next(failures, refusals.get(place))
            study.add(params, None if cause else _score(jobs[place], folder), cause)


def play_off(studies: list[Study], folder: Path, run: Runner, progress: bool) -> Rows:
    """The best trial is often the luckiest, so the best few run again. The best mean of all its runs wins."""
    finalists = [
        (study.search, trial, study.search.jobs(trial.number, trial.params, is_final=True))
        for study in studies
        for trial in _best(study)
    ]
    jobs = [job for *_, each in finalists for job in each]
    with progress_bar("Final", len(jobs), progress) as show:
        for count, _ in enumerate(run_the_rest(jobs, folder, run), 1):
            show(count)
    rows: Rows = []
    for each, trial, more in finalists:
        plan, failed = each.plan, sum(finished(job, folder) is None for job in more)
        seeds = plan.seeds + (0 if failed else plan.final_seeds)
        extra = _score(more, folder) * plan.final_seeds if more and not failed else 0
        row = {"algorithm": each.name, "trial": trial.number}
        row |= {
            "score": ((trial.value or 0) * plan.seeds + extra) / seeds,
            "seeds": seeds,
            "failed_runs": failed,
        }
        rows.append(row | {"settings": each.settings(trial.params)})
    rows.sort(key=lambda row: (row["failed_runs"], -row["score"]))
    winners = {row["algorithm"]: row for row in reversed(rows)}
    return [winners[study.search.name] for study in studies if study.search.name in winners]


def trial_rows(studies: list[Study]) -> Rows:
    return [
        {"algorithm": study.search.name, "trial": trial.number, "score": trial.value}
        | {"cause": trial.user_attrs.get("cause"), "params": trial.params}
        for study in studies
        for trial in study.trials[: study.search.plan.trials]
    ]


def _best(study: Study) -> list[FrozenTrial]:
    plan = study.search.plan
    scored = [trial for trial in study.trials[: plan.trials] if trial.value is not None]
    return sorted(scored, key=lambda trial: -(trial.value or 0))[: plan.finalists]


def _score(jobs: list[Job], folder: Path) -> float:
    """The mean of these runs' scores, which are normalised if they come from several tasks."""
    is_suite = len({job.task.name for job in jobs}) > 1
    scores = [(job.task, outcome.final.score) for job in jobs if (outcome := finished(job, folder))]
    return fmean(normalised(task, score) if is_suite else score for task, score in scores)
