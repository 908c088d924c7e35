"""The CSV file of `--rows`. An evaluation that was stopped goes on from the deals in it."""

import csv
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from rummy_agents._evaluation.results import Deals
from rummy_agents._jobs.record import Use, changed, load_uses, save_uses
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._support.csv import csv_text
from rummy_env._support.checks import InputError, printable, require
from rummy_env._support.files import PathLike, read_document, write_atomically

FORMAT = "rummy-env/unfinished"
VERSION = 1

_ROWS_AT_ONCE = 4096


class RowsFile(ExitStack):
    """Rows go to disk as they come. Until the last, a note beside the file says which evaluation they are of.

    A second note records the players' files. The user deletes it to say that a change alters no result.
    An earlier file stays as it is until the first row comes.
    """

    def __init__(self, path: PathLike, can_go_on: bool) -> None:
        super().__init__()
        self._given, self._is_pipe = Path(path), Path(path).exists() and not Path(path).is_file()
        require(not self._given.is_dir(), f"{path} is a folder: name a CSV file for the rows")
        self._path = self._given.absolute() if self._is_pipe else self._given.resolve()
        self._note = self._path.with_name(f"{self._path.name}.unfinished.json")
        self._record = self._path.with_name(f"{self._path.name}.unfinished.files.json")
        self._earlier: dict[str, Any] = {}
        if not self._is_pipe:
            self._require_writable()
            if can_go_on and self._note.exists() and self._path.exists():
                self._earlier = read_document(self._note, FORMAT, VERSION)
            if not self._path.exists():  # It must be there before a player's folder is recorded.
                self._note.unlink(missing_ok=True)
                self._path.touch()
                self.callback(self._remove_if_empty)
        self._recorder = Recorder(self._path) if can_go_on and not self._is_pipe else None
        self._file: TextIO | None = None
        self._terms: dict[str, Any] | None = None
        self._uses = load_uses(self._record.parent, self._record.name) if self._earlier else None
        self._last, self._is_sorted = -1, True

    @property
    def recording(self) -> AbstractContextManager[Any]:
        """Enter it around the loading and the play of the players, to note the files that they read."""
        return self._recorder or nullcontext()

    @property
    def can_go_on(self) -> bool:
        return self._uses is not None

    def begin(self, columns: list[str], terms: dict[str, Any] | None) -> Iterator[Deals]:
        """Gives the deals that were kept. `terms` are all that the rows depend on, if that is known."""
        self._columns, self._terms = columns, json.loads(json.dumps(terms))
        if not self._earlier:
            return
        try:
            self._require_same_evaluation()
            for played in self._read():
                self._note_order(played)
                yield played
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError, csv.Error):
            raise self.refusal("but it is damaged") from None
        self._file = self.enter_context(self._path.open("a", encoding="utf-8", newline=""))
        print(printable(f"rummy: continuing from the deals in {self._given}"), file=sys.stderr)

    def refusal(self, why: str) -> InputError:
        return InputError(
            f"{self._given} holds the deals of a stopped evaluation, {why}. To start again, delete "
            f"{self._given} or name another file for the rows"
        )

    def write(self, played: Deals) -> None:
        if self._file is None:
            if not self._is_pipe:
                self._note.unlink(missing_ok=True)
            self._file = self.enter_context(self._path.open("w", encoding="utf-8", newline=""))
            self._file.write(csv_text(self._columns, []))
        if self._recorder and self._terms:
            self._write_note(self._recorder.uses())
        self._file.write(played.to_csv(self._columns, header=False))
        self._file.flush()
        self._note_order(played)

    def finish(self) -> None:
        """Several workers finish their deals in any order."""
        self.close()
        if not self._is_pipe:
            if not self._is_sorted:
                header, *lines = self._path.read_text("utf-8").splitlines(keepends=True)
                lines.sort(key=lambda line: int(line.partition(",")[0]))
                write_atomically(self._path, "".join([header, *lines]))
            self._note.unlink(missing_ok=True)
            self._record.unlink(missing_ok=True)

    def _require_same_evaluation(self) -> None:
        old, new = self._earlier["terms"], self._terms or {}
        if other := [name for name in old if _unversioned(old[name]) != _unversioned(new.get(name))]:
            raise self.refusal(f"which had another {other[0]}")
        if names := changed(self._uses or ()):
            advice = (
                f"If that alters no result, as with a new API key, delete {self._record} and run it again"
            )
            raise self.refusal(f"and these files have changed since: {names}. {advice}")
        if self._uses is not None and (other := [name for name in old if old[name] != new[name]]):
            raise self.refusal(f"which had another {other[0]}")

    def _remove_if_empty(self) -> None:
        if self._path.exists() and not self._path.stat().st_size:
            self._path.unlink()

    def _require_writable(self) -> None:
        try:
            tempfile.TemporaryFile(dir=self._path.parent).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._given)) from None

    def _write_note(self, recorded: list[Use]) -> None:
        known = set(self._uses or ())
        new = set(recorded) - known
        if new or self._uses is None:
            self._uses = sorted(known | new, key=str)
            save_uses(self._record.parent, self._uses, self._record.name)
            note = {"format": FORMAT, "version": VERSION, "terms": self._terms}
            write_atomically(self._note, json.dumps(note) + "\n")

    def _read(self) -> Iterator[Deals]:
        with self._path.open("r+b") as file:
            if file.readline().decode().rstrip().split(",") != self._columns:
                raise ValueError
            while lines := list(islice(file, _ROWS_AT_ONCE)):
                if not lines[-1].endswith(b"\n"):  # The process was killed as it wrote.
                    file.truncate(file.tell() - len(lines.pop()))
                table = np.array([line.split(b",") for line in lines], np.float64)
                columns: dict[str, Any] = dict(
                    zip(self._columns, table.reshape(len(lines), len(self._columns)).T, strict=True)
                )
                played = Deals(*(columns.get(name, np.zeros(len(lines))) for name in Deals._fields))
                yield played._replace(deal=played.deal.astype(np.int64))

    def _note_order(self, played: Deals) -> None:
        deals = np.r_[self._last, played.deal]
        self._last, self._is_sorted = int(deals[-1]), self._is_sorted and bool((np.diff(deals) > 0).all())


def _unversioned(term: Any) -> Any:
    """A player's version may be the hash of its file."""
    is_player = isinstance(term, dict) and "moves" in term
    return (term["name"], term["moves"]) if is_player else term
