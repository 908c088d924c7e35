"""What a tuning found."""

import json
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from types import FunctionType
from typing import Any

from rummy_agents._benchmarking.suites import title_of
from rummy_agents._support.csv import csv_text
from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_agents._support.yaml import yaml_text
from rummy_env._support.files import readable, write_atomically

FORMAT = "rummy-env/tuning"
VERSION = 1
SUMMARY = "tuning.json"
TUNED = "tuned.yaml"


@dataclass(frozen=True)
class Tuning:
    """The scores come from the tuning's own seeds and deals, and flatter the winners: compare them afresh."""

    path: Path
    task: str | list[str]
    winners: list[dict[str, Any]]  # An algorithm whose every trial failed has none.
    trials: list[dict[str, Any]]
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
        return {
            "format": FORMAT,
            "version": VERSION,
            "task": self.task,
            "winners": self.winners,
            "trials": self.trials,
        }

    def save(self) -> None:
        write_atomically(self.path / SUMMARY, json.dumps(self.to_dict(), indent=2) + "\n")

    def write_report(self) -> None:
        self.save()
        rows = [row | {f"params.{key}": value for key, value in row["params"].items()} for row in self.trials]
        columns = [key for key in dict.fromkeys(key for row in rows for key in row) if key != "params"]
        write_atomically(self.path / "trials.csv", csv_text(columns, rows))
        if self.winners:
            specs = {name: _spec(learner) for name, learner in self._learners.items()}
            self._write_config(yaml_text(self._config(specs)))

    def _write_config(self, text: str) -> None:
        """An earlier config that differs may hold other algorithms' winners, or the user's edits."""
        path = self.path / TUNED
        if path.is_file() and (earlier := path.read_bytes()) != readable(text).encode():
            names = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
            write_atomically(next(name for name in names if not name.exists()), earlier)
        write_atomically(path, text)

    def __str__(self) -> str:
        winners = [aligned(self._table()), readable(f"Their config is {self.path / TUNED}")]
        return "\n\n".join([self._title(), *winners * bool(self.winners)])

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._title())

    def _title(self) -> str:
        done = f"{sum(not row['cause'] for row in self.trials)} of {len(self.trials)} trials finished"
        return readable(f"{title_of(self.task)}: {done}, in {self.path}")

    def _table(self) -> TextTable:
        params = {(row["algorithm"], row["trial"]): row["params"] for row in self.trials}
        table = [["algorithm", "winning trial", "seeds", "tuning score", "settings"]]
        for row in self.winners:
            found = " ".join(
                f"{key}={value}" for key, value in params[row["algorithm"], row["trial"]].items()
            )
            table.append(
                [row["algorithm"], str(row["trial"]), str(row["seeds"]), f"{row['score']:+.3f}", found]
            )
        return table


def _spec(learner: Any) -> str | None:
    """How a file can name a learner. One that no other process can import must be passed to `compare`."""
    if not isinstance(learner, FunctionType):
        return learner if isinstance(learner, str) else None
    is_importable = learner.__module__ != "__main__" and "<" not in learner.__qualname__
    return f"{learner.__module__}:{learner.__qualname__}" if is_importable else None
