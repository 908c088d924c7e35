"""A run's CSV and TensorBoard logs. Opening them writes them afresh, so no row is doubled after a resume."""

import io
import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from rummy_agents._support.csv import csv_text
from rummy_agents._support.result_files import CURVE
from rummy_env._support.files import write_atomically

Row = dict[str, Any]

UPDATE_COLUMNS = (
    *("steps", "seconds", "stage", "episode_reward", "episode_steps", "episode_blocked"),
    *("policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "explained_variance"),
)
EVALUATION_COLUMNS = (
    "steps",
    "seconds",
    "opponent",
    "points_per_hand",
    "low",
    "high",
    "win_rate",
    "blocked_rate",
)


class Logs:
    def __init__(self, folder: Path, updates: list[Row], evaluations: list[Row]) -> None:
        self._updates, self._evaluations = folder / "progress.csv", folder / CURVE
        self._events = folder / "tensorboard" / "events.out.tfevents.0.rummy"
        self._events.parent.mkdir(exist_ok=True)
        write_atomically(self._updates, csv_text(UPDATE_COLUMNS, updates))
        write_atomically(self._evaluations, csv_text(EVALUATION_COLUMNS, evaluations))
        opening = Event(wall_time=time.time(), file_version="brain.Event:2")
        write_atomically(self._events, _records([opening, *map(_event, updates + evaluations)]))

    def add_update(self, row: Row) -> None:
        self._add(self._updates, UPDATE_COLUMNS, row)

    def add_evaluation(self, row: Row) -> None:
        self._add(self._evaluations, EVALUATION_COLUMNS, row)

    def _add(self, path: Path, columns: tuple[str, ...], row: Row) -> None:
        _append(path, csv_text(columns, [row], header=False).encode())
        _append(self._events, _records([_event(row)]))


def _append(path: Path, data: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _event(row: Row) -> Any:
    event = Event(wall_time=time.time(), step=row["steps"])
    group = f"eval/{row['opponent']}" if "opponent" in row else "train"
    for name, value in row.items():
        if isinstance(value, float):
            event.summary.value.add(tag=f"{group}/{name}", simple_value=value)
    return event


def _records(events: list[Any]) -> bytes:
    out = io.BytesIO()
    for event in events:
        RecordWriter(out).write(event.SerializeToString())
    return out.getvalue()
