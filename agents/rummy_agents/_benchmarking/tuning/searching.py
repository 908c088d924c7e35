"""Trials in batches, and then a final among the best."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from rummy_agents._benchmarking.comparing.outcome import finished
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.runner import Failure, run_the_rest
from rummy_agents._benchmarking.suites import normalised
from rummy_agents._benchmarking.tuning.space import Params
from rummy_agents._benchmarking.tuning.studies import Study
from rummy_agents._jobs.pool import Pool
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.text_tables import Rows
from rummy_env._support.checks import InputError


def search(studies: list[Study], folder: Path, pool: Pool, progress: bool) -> None:
    """All studies' batches run side by side.

    The trials that failed under an earlier command come first, since their cause may have gone.
    """
    plan, batches = studies[0].search.plan, {study: study.failed() for study in studies}
    runs_a_trial = plan.seeds * len(plan.tasks)
    done = sum(len(study.trials[: plan.trials]) - len(batches[study]) for study in studies)
    with progress_bar("Trials", plan.trials * len(studies), progress, done) as show:
        while any(batches.values()) or any((batches := {s: s.next_batch() for s in studies}).values()):
            _run_trials(batches, folder, pool, lambda runs, done=done: show(done + runs / runs_a_trial))
            done, batches = done + sum(map(len, batches.values())), {}


def _run_trials(
    batches: dict[Study, dict[int, Params]], folder: Path, pool: Pool, show: Callable[..., None]
) -> None:
    jobs: dict[tuple[Study, int], list[Job]] = {}
    causes: dict[tuple[Study, int], str] = {}
    for study, batch in batches.items():
        for number, params in batch.items():
            try:
                jobs[study, number] = study.search.jobs(number, params)
            except InputError as error:  # Values that pass one by one may fail together.
                causes[study, number] = str(error)
    failures = _run([job for own in jobs.values() for job in own], folder, pool, show)
    for trial, own in jobs.items():
        if failure := next(filter(None, (failures[job.folder_name] for job in own)), None):
            causes[trial] = failure.cause
    for study, batch in batches.items():
        study.require_same_files(only_sure=True)
        ends = {n: causes.get((study, n)) or _score(jobs[study, n], folder) for n in batch}
        study.record({number: (batch[number], end) for number, end in ends.items()})


def _run(jobs: list[Job], folder: Path, pool: Pool, show: Callable[..., None]) -> dict[str, Failure | None]:
    """A run that was stopped from outside says nothing about its settings, so it gets a second try."""
    failures = {job.folder_name: failure for job, failure in run_the_rest(jobs, folder, pool, show)}
    stopped = {name for name, failure in failures.items() if failure and failure.stopped}
    again = [job for job in jobs if job.folder_name in stopped and not finished(job, folder)]
    return failures | {job.folder_name: failure for job, failure in run_the_rest(again, folder, pool)}


def play_off(studies: list[Study], folder: Path, pool: Pool, progress: bool) -> Rows:
    """The best trial is often the luckiest, so the best few run again. The best mean of all its runs wins."""
    finalists = [
        (study.search, trial, study.search.jobs(trial.number, trial.params, is_final=True))
        for study in studies
        for trial in study.best()
    ]
    jobs = [job for *_, each in finalists for job in each]
    with progress_bar("Final", len(jobs), progress) as show:
        _run(jobs, folder, pool, show)
    for study in studies:
        study.require_same_files(only_sure=True)
    rows: dict[str, Rows] = {}
    for each, trial, more in finalists:
        failed = sum(finished(job, folder) is None for job in more)
        scores = [trial.value or 0] * each.plan.seeds  # One for each seed.
        if more and not failed:
            scores += [_score(more, folder)] * each.plan.final_seeds
        row = {"algorithm": each.name, "trial": trial.number}
        row |= {"score": fmean(scores), "seeds": len(scores), "failed_runs": failed}
        rows.setdefault(each.name, []).append(row | {"settings": each.settings(trial.params)})
    sign = studies[0].search.plan.sign
    return [min(own, key=lambda row: (row["failed_runs"], -sign * row["score"])) for own in rows.values()]


def trial_rows(studies: list[Study]) -> Rows:
    return [
        {"algorithm": study.search.name, "trial": trial.number, "score": trial.value}
        | {"cause": trial.user_attrs.get("cause"), "params": trial.params}
        for study in studies
        for trial in study.trials[: study.search.plan.trials]
    ]


def _score(jobs: list[Job], folder: Path) -> float:
    """The mean of these runs' scores, which are normalised if they come from several tasks."""
    is_suite = len({job.task.name for job in jobs}) > 1
    scores = [(job.task, outcome.final.score) for job in jobs if (outcome := finished(job, folder))]
    return fmean(normalised(task, score) if is_suite else score for task, score in scores)
