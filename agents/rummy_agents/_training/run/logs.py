"""A run's CSV and TensorBoard logs. No row is doubled after a resume, and no failure here ends the run."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from rummy_agents._support.csv import csv_text
from rummy_agents._support.result_files import CURVE
from rummy_agents._training.run.folder import side_file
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
_FIRST_EVENTS = "events.out.tfevents.0.rummy"


class Logs:
    def __init__(self, folder: Path, updates: list[Row], evaluations: list[Row]) -> None:
        self._updates, self._evaluations = folder / "progress.csv", folder / CURVE
        self._behind: set[Path] = set()  # Files that have missed a row.
        self._tables = {
            self._updates: (UPDATE_COLUMNS, updates),
            self._evaluations: (EVALUATION_COLUMNS, evaluations),
        }
        for path, (columns, rows) in self._tables.items():
            with self._writing(path):
                write_atomically(path, csv_text(columns, rows))
        self._open_events(folder / "tensorboard", updates, evaluations)

    def add_update(self, row: Row) -> None:
        self._add(self._updates, row)

    def add_evaluation(self, row: Row) -> None:
        self._add(self._evaluations, row)

    def _add(self, path: Path, row: Row) -> None:
        """The row joins the list that was given. A table that has missed one is written afresh."""
        columns, rows = self._tables[path]
        rows.append(row)
        is_behind = path in self._behind
        with self._writing(path):
            if is_behind:
                write_atomically(path, csv_text(columns, rows))
            else:
                _append(path, csv_text(columns, [row], header=False).encode())
        with self._writing(self._events):
            _append(self._events, _records([_event(row)]))

    def _open_events(self, folder: Path, updates: list[Row], evaluations: list[Row]) -> None:
        """A resumed run adds a file, since an open TensorBoard reads only on: in one file, and then by name.

        A start tells it to drop what it has read beyond that step. It ignores the first start that it sees.
        """
        earlier = sorted(path.name for path in folder.glob(f"{_FIRST_EVENTS}*"))
        number = int(earlier[-1][-6:]) + 1 if earlier and earlier[-1][-6:].isdecimal() else len(earlier)
        self._events = folder / (f"{_FIRST_EVENTS}.{number:06}" if earlier else _FIRST_EVENTS)
        step = updates[-1]["steps"] + 1 if updates else 0
        start = Event(wall_time=time.time(), step=step, session_log=SessionLog(status=SessionLog.START))
        events = [start, start] if earlier else map(_event, updates + evaluations)
        with self._writing(self._events):
            folder.mkdir(exist_ok=True)
            opening = Event(wall_time=time.time(), file_version="brain.Event:2")
            write_atomically(self._events, _records([opening, *events]))

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        with side_file(path, warn=path not in self._behind):
            self._behind.add(path)
            yield
            self._behind.remove(path)


def _append(path: Path, data: bytes) -> None:
    """A file that has gone is not made anew, which would leave it without its heading."""
    with path.open("rb+") as file:
        file.seek(0, io.SEEK_END)
        file.write(data)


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
