"""What a tuning found."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from rummy_agents._benchmarking.suites import tasks_named, title_of
from rummy_agents._support.csv import csv_text
from rummy_agents._support.folders import unused_path
from rummy_agents._support.text_tables import Rows, TextTable, aligned, html_table
from rummy_agents._support.yaml import yaml_text
from rummy_env._support.checks import printable
from rummy_env._support.files import write_atomically

FORMAT = "rummy-env/tuning"
VERSION = 1
SUMMARY = "tuning.json"
TUNED = "tuned.yaml"


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`. The winners' scores are too good, since they won by them: run `compare` next."""

    path: Path
    task: str | list[str]
    winners: Rows  # An algorithm whose every trial failed has none.
    trials: Rows
    _learners: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def config(self) -> dict[str, Any]:
        """The winners, as `compare` takes them."""
        return self._config(self._learners)

    def _config(self, learners: dict[str, Any]) -> dict[str, Any]:
        winners = {row["algorithm"]: row["settings"] for row in self.winners}
        algorithms = {name: {"learner": learners[name], "settings": winners[name]} for name in winners}
        return {"task": self.task, "algorithms": algorithms}

    def to_dict(self) -> dict[str, Any]:
        """What `tuning.json` holds."""
        tables = {"winners": self.winners, "trials": self.trials}
        return {"format": FORMAT, "version": VERSION, "task": self.task} | tables

    def save(self) -> None:
        """Write `tuning.json` in the tuning's folder."""
        write_atomically(self.path / SUMMARY, json.dumps(self.to_dict(), indent=2) + "\n")

    def write_report(self) -> None:
        """Write `tuning.json`, `trials.csv` and `tuned.yaml`."""
        self.save()
        rows = [row | {f"params.{key}": value for key, value in row["params"].items()} for row in self.trials]
        columns = [key for key in dict.fromkeys(key for row in rows for key in row) if key != "params"]
        write_atomically(self.path / "trials.csv", csv_text(columns, rows))
        specs = {name: _spec(learner) for name, learner in self._learners.items()}
        path, text = self.path / TUNED, yaml_text(self._config(specs)) if self.winners else ""
        # An earlier config that differs may hold other algorithms' winners, or the user's edits.
        if path.is_file() and path.read_bytes() != text.encode():
            path.rename(unused_path(path))
        if text:
            write_atomically(path, text)

    def __str__(self) -> str:
        winners = [aligned(self._table()), printable(f"Their config is {self.path / TUNED}")]
        return "\n\n".join([self._title(), *winners * bool(self.winners)])

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._title())

    def _title(self) -> str:
        done = f"{sum(not row['cause'] for row in self.trials)} of {len(self.trials)} trials finished"
        return printable(f"{title_of(self.task)}: {done}, in {self.path}")

    def _table(self) -> TextTable:
        params = {(row["algorithm"], row["trial"]): row["params"] for row in self.trials}
        score = "tuning score" + " (lower is better)" * tasks_named(self.task)[0].is_self_play
        table = [["algorithm", "winning trial", "seeds", score, "settings"]]
        for row in self.winners:
            name, trial = row["algorithm"], row["trial"]
            found = " ".join(f"{key}={value}" for key, value in params[name, trial].items())
            table.append([name, str(trial), str(row["seeds"]), f"{row['score']:+.3f}", found])
        return table


def _spec(learner: Any) -> str | None:
    """How a file can name a learner. One that no other process can import must be passed to `compare`."""
    if not isinstance(learner, FunctionType):
        return learner if isinstance(learner, str) else None
    is_importable = learner.__module__ != "__main__" and "<" not in learner.__qualname__
    return f"{learner.__module__}:{learner.__qualname__}" if is_importable else None
