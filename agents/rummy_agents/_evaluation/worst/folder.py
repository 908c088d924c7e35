"""The folder of `--worst`: a record and a replay of each play, and their index as a page and as CSV."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_agents._evaluation.results import Evaluation
from rummy_agents._evaluation.worst.index_page import index_entry, index_page
from rummy_agents._evaluation.worst.keeping import WorstPlays
from rummy_agents._evaluation.worst.studies import Study, study
from rummy_agents._players.agent import Agent
from rummy_agents._support.csv import csv_text
from rummy_agents._support.progress import progress_bar
from rummy_env._support.files import write_atomically

_COLUMNS = (
    "record",
    "deal",
    "seat",
    "points",
    "hand",
    "hand_points",
    "step",
    "played",
    "other",
    "other_points",
)


def write_worst(
    worst: WorstPlays, agents: Sequence[Agent], result: Evaluation, folder: Path, progress: bool
) -> None:
    """The index comes last, so a folder that has one is whole."""
    entries, rows, digits = [], [], max(2, len(str(len(worst.plays))))
    with progress_bar("Writing the worst", len(worst.plays), progress) as update:
        for rank, play in enumerate(worst.plays, 1):
            found, name = study(play, worst, agents), f"{rank:0{digits}}"
            found.record.save(folder / f"{name}.json")
            found.record.save(folder / f"{name}.html")
            entries.append(index_entry(found, name))
            rows.append(_row(found, name))
            update(rank)
    write_atomically(folder / "index.csv", csv_text(_COLUMNS, rows))
    write_atomically(folder / "index.html", index_page(result, entries))


def _row(found: Study, name: str) -> dict[str, Any]:
    row = found.play._asdict() | {"record": f"{name}.json", "hand": found.hand.number, "step": found.step}
    if not found.is_forfeit:
        row["hand_points"] = found.hand.points
    if point := found.turning_point:
        describe = point.decision.game.describe
        row |= {"played": describe(point.decision.played), "other": describe(point.other)}
        row["other_points"] = point.points
    return row
