"""From a comparison on each task to one over them all."""

from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from rummy_agents._benchmarking.comparing.summary import SUITE_METRIC, Comparison, Rows, algorithm_row
from rummy_agents._benchmarking.statistics import (
    Scores,
    improvement,
    interquartile_mean,
    profile,
    stratified_interval,
)
from rummy_agents._benchmarking.suites import normalised, title_of
from rummy_agents._benchmarking.tasks import Task

_THRESHOLDS = 101


def aggregate(folder: Path, parts: dict[Task, Comparison]) -> Comparison:
    """Only seeds that finished on every task count, so that each task weighs the same."""
    runs, curves, tasks = (_gathered(parts, table) for table in ("runs", "curves", "algorithms"))
    metrics = {task.name: task.metric for task in parts}
    by_seed: dict[tuple[str, int], Rows] = {}
    for run in runs:
        by_seed.setdefault((run["algorithm"], run["seed"]), []).append(run)
    groups: dict[str, Rows] = {}
    for (name, _), rows in by_seed.items():
        if len(rows) == len(parts):
            groups.setdefault(name, []).extend(rows)
    scores = {
        name: np.reshape([r["normalised"] for r in rows], (-1, len(parts))) for name, rows in groups.items()
    }
    means = {name: float(interquartile_mean(table)) for name, table in scores.items()}
    scores = {name: scores[name] for name in sorted(scores, key=lambda name: -means[name])}
    return Comparison(
        folder,
        title_of(list(metrics)),
        SUITE_METRIC,
        [
            algorithm_row(groups[n], means[n], stratified_interval(interquartile_mean, scores[n]))
            for n in scores
        ],
        _improvements(scores),
        runs,
        curves,
        [{"task": task.name} | row for task, part in parts.items() for row in part.failures],
        [row | {"metric": metrics[row["task"]]} for row in tasks],
        _profiles(scores),
    )


def _gathered(parts: dict[Task, Comparison], table: str) -> Rows:
    return [
        {"task": task.name} | row | {"normalised": normalised(task, row["score"])}
        for task, part in parts.items()
        for row in getattr(part, table)
    ]


def _improvements(scores: dict[str, Scores]) -> Rows:
    rows = []
    for better, worse in combinations(scores, 2):
        pair = scores[better], scores[worse]
        chance, (low, high) = (
            float(improvement(*pair)),
            stratified_interval(improvement, *pair) or (None, None),
        )
        rows.append({"algorithm": better, "over": worse, "chance": chance, "low": low, "high": high})
    return rows


def _profiles(scores: dict[str, Scores]) -> Rows:
    every = np.concatenate([[0, 1], *(table.ravel() for table in scores.values())])
    thresholds, rows = np.linspace(every.min() - 0.02, every.max() + 0.02, _THRESHOLDS), []
    shares = partial(profile, thresholds=thresholds)
    for name, table in scores.items():
        lows, highs = stratified_interval(shares, table) or [[None] * _THRESHOLDS] * 2
        for figures in zip(thresholds.tolist(), shares(table).tolist(), lows, highs, strict=True):
            rows.append(
                {"algorithm": name} | dict(zip(("above", "share", "low", "high"), figures, strict=True))
            )
    return rows
