"""From finished runs to a comparison on each task, and from those to one over all tasks."""

from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from rummy_agents._benchmarking import statistics
from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.comparing.summary import HERE, SUITE_METRICS, Comparison
from rummy_agents._benchmarking.statistics import Estimate, Scores
from rummy_agents._benchmarking.suites import normalised, title_of
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._exact.exploitability import all_judged
from rummy_agents._support.text_tables import Rows

# What a run's row has beside its score: against bots, and in self-play.
RATES, JUDGED = ("points_per_hand", "win_rate", "blocked_rate"), ("judged",)

_THRESHOLDS = 101
_TIMES = ("seconds", "cpu_seconds")


def summarise(
    folder: Path, task: Task, outcomes: Iterable[tuple[Outcome, str]], failures: Rows
) -> Comparison:
    """Each outcome comes with its source. Times from another machine would mislead, and are left out."""
    runs: Rows = []
    curves: Rows = []
    against: dict[tuple[str, str], list[float]] = {}
    for outcome, source in outcomes:
        names = {"algorithm": outcome.algorithm, "seed": outcome.seed}
        untimed = {} if source == HERE else dict.fromkeys(_TIMES)
        details = {key: outcome.evaluation.get(key) for key in (JUDGED if task.is_self_play else RATES)}
        origin = {"encoding": " ".join(outcome.encodings), "source": source}
        runs.append(names | outcome.final.model_dump() | untimed | details | origin)
        curves += [names | point.model_dump() | untimed for point in outcome.curve]
        for opponent, figures in outcome.evaluation.get("against", {}).items():
            against.setdefault((outcome.algorithm, opponent), []).append(figures["points_per_hand"])
    mean = statistics.mean_share if task.metric == "match_win_rate" else statistics.mean
    algorithms, scores = _ranked(runs, "score", [task], mean)
    beside = [
        {"algorithm": name, "opponent": opponent}
        | _cells("points_per_hand", statistics.mean(np.array(points)))
        for name in scores
        for (owner, opponent), points in against.items()
        if owner == name
    ]
    improvements = _improvements(scores, task.sign)
    return Comparison(
        folder, task.name, task.metric, algorithms, improvements, runs, curves, failures, against=beside
    )


def aggregate(folder: Path, parts: dict[Task, Comparison]) -> Comparison:
    def gathered(table: str) -> Rows:
        return [
            {"task": task.name} | row | {"normalised": normalised(task, row["score"])}
            for task, part in parts.items()
            for row in getattr(part, table)
        ]

    runs, metrics = gathered("runs"), {task.name: task.metric for task in parts}
    first, *_ = tasks = list(parts)
    algorithms, scores = _ranked(runs, "normalised", tasks, statistics.interquartile_mean)
    return Comparison(
        folder,
        title_of(list(metrics)),
        SUITE_METRICS[first.is_self_play],
        algorithms,
        _improvements(scores, first.sign),
        runs,
        gathered("curves"),
        [{"task": task.name} | row for task, part in parts.items() for row in part.failures],
        [row | {"metric": metrics[row["task"]]} for row in gathered("algorithms")],
        _profiles(scores),
    )


def _ranked(
    runs: Rows, key: str, tasks: list[Task], statistic: Callable[[Scores], Estimate]
) -> tuple[Rows, dict[str, Scores]]:
    """Each algorithm's row and its scores, the best first. Only seeds that finished on every task count."""
    by_seed: dict[tuple[str, int], Rows] = {}
    for run in runs:
        by_seed.setdefault((run["algorithm"], run["seed"]), []).append(run)
    groups: dict[str, Rows] = {}
    for (name, _), own in by_seed.items():
        if len(own) == len(tasks):
            groups.setdefault(name, []).extend(own)
    scores = {name: np.reshape([run[key] for run in own], (-1, len(tasks))) for name, own in groups.items()}
    rows: Rows = [
        {"algorithm": name, "seeds": len(table)} | _cells("score", statistic(table)) | _costs(groups[name])
        for name, table in scores.items()
    ]
    rows.sort(key=lambda row: -tasks[0].sign * row["score"])
    return rows, {row["algorithm"]: scores[row["algorithm"]] for row in rows}


def _cells(name: str, estimate: Estimate) -> dict[str, Any]:
    return dict(zip((name, "low", "high"), estimate, strict=True))


def _costs(runs: Rows) -> dict[str, Any]:
    """What one of an algorithm's runs takes, in which encodings, and what its players were judged by."""
    first, encodings = runs[0], sorted({word for run in runs for word in run["encoding"].split()})
    costs = {
        key: None if first[key] is None else fmean(run[key] for run in runs) for key in ("steps", *_TIMES)
    }
    judged = {"judged": all_judged(run["judged"] for run in runs)} if "judged" in first else {}
    return costs | judged | {"encoding": " ".join(encodings), "source": first["source"]}


def _improvements(scores: dict[str, Scores], sign: int) -> Rows:
    return [
        {"algorithm": one, "over": other}
        | _cells("chance", statistics.improvement(sign * scores[one], sign * scores[other]))
        for one, other in combinations(scores, 2)
    ]


def _profiles(scores: dict[str, Scores]) -> Rows:
    every = np.concatenate([[0, 1], *(table.ravel() for table in scores.values())])
    return [
        {"algorithm": name, "above": threshold} | _cells("share", statistics.share_above(table, threshold))
        for name, table in scores.items()
        for threshold in np.linspace(every.min() - 0.02, every.max() + 0.02, _THRESHOLDS).tolist()
    ]
