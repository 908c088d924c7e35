"""The folder of `--worst`: a record and a replay of each play, and their index as a page and as CSV."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_agents._evaluation.results import Evaluation
from rummy_agents._evaluation.worst.explaining import commentary_on
from rummy_agents._evaluation.worst.index_page import index_entry, index_page
from rummy_agents._evaluation.worst.keeping import WorstPlays
from rummy_agents._evaluation.worst.studies import Study, study
from rummy_agents._support.csv import csv_text
from rummy_agents._support.progress import progress_bar
from rummy_env._support.checks import require
from rummy_env._support.files import PathLike, write_atomically
from rummy_env.players import Player

_OUR_NAMES = re.compile(r"index\.(csv|html)|\d+\.(json|html)|\.lock", re.IGNORECASE)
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


def require_other_name(rows: PathLike | None, folder: Path) -> None:
    """The file of `--rows` may lie in the folder, but not under a name that `write_worst` uses."""
    for path in [] if rows is None else [Path(rows).parent.resolve() / Path(rows).name, Path(rows).resolve()]:
        is_inside = str(path.parent).casefold() == str(folder.resolve()).casefold()
        require(
            not (is_inside and _OUR_NAMES.fullmatch(path.name)),
            f"--worst writes its own {path.name} to {folder}: give --rows another name",
        )


def write_worst(
    worst: WorstPlays, agents: Sequence[Player], result: Evaluation, folder: Path, progress: bool
) -> None:
    """The index comes last, so a folder that has one is whole."""
    entries, rows, digits = [], [], max(2, len(str(len(worst.plays))))
    with progress_bar("Writing the worst", len(worst.plays), progress) as update:
        for rank, play in enumerate(worst.plays, 1):
            found, name = study(play, worst, agents), f"{rank:0{digits}}"
            found.record._own_commentary = commentary_on(found)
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
