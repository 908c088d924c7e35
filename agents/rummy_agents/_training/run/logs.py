"""A run's CSV and TensorBoard logs. No row is doubled after a resume, and no failure here ends the run."""

from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from rummy_agents._support.csv import csv_text
from rummy_agents._support.result_files import CURVE
from rummy_agents._training.run.folder import side_file
from rummy_env._support.files import write_atomically

Row = dict[str, Any]

_UPDATE_COLUMNS = (
    *("steps", "seconds", "stage", "episode_reward", "episode_steps", "episode_blocked"),
    *("policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "explained_variance"),
)
_CURVE_COLUMNS = (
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
    """It follows two lists of rows as they grow. What a stopped run logged after their end is dropped."""

    def __init__(self, folder: Path, updates: list[Row], evaluations: list[Row]) -> None:
        self._tables = {
            folder / "progress.csv": (_UPDATE_COLUMNS, updates),
            folder / CURVE: (_CURVE_COLUMNS, evaluations),
        }
        self._written = dict.fromkeys(self._tables, 0)  # Rows. A file whose last write failed is left out.
        self._board_folder, self._board = folder / "tensorboard", None
        with side_file(self._board_folder):
            first_step = updates[-1]["steps"] + 1 if updates else 0
            self._board = SummaryWriter(str(self._board_folder), purge_step=first_step)

    def write(self) -> None:
        """After each update. A CSV file that has missed a row is written afresh."""
        for path, (columns, rows) in self._tables.items():
            written = self._written.pop(path, None)
            with side_file(path, warn=written is not None):
                if written and path.exists():
                    with path.open("ab") as file:
                        file.write(csv_text(columns, rows[written:], header=False).encode())
                else:
                    write_atomically(path, csv_text(columns, rows))
                self._written[path] = len(rows)
        board, self._board = self._board, None  # It cannot go on after a failure.
        if board:
            (_, updates), (_, evaluations) = self._tables.values()
            with side_file(self._board_folder):
                for row in [
                    updates[-1],
                    *(row for row in evaluations if row["steps"] == updates[-1]["steps"]),
                ]:
                    _add_scalars(board, row)
                board.flush()
                self._board = board

    def close(self) -> None:
        if self._board:
            self._board.close()


def _add_scalars(board: SummaryWriter, row: Row) -> None:
    group = f"eval/{row['opponent']}" if "opponent" in row else "train"
    for name, value in row.items():
        if isinstance(value, float):
            board.add_scalar(f"{group}/{name}", value, row["steps"])
