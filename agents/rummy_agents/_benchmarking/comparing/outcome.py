"""What a finished run leaves in its folder. A run with this file is finished."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field

from rummy_agents import _upgrade
from rummy_agents._benchmarking.comparing.fingerprints import LEARNER, differing_part
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.self_play import score
from rummy_agents._support.result_files import RESULT
from rummy_agents._support.schema import Schema
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import parse_document, read_text, write_atomically

FORMAT = "rummy-env/trial"
VERSION = 2

_MAX_BYTES = 2**20


class Point(Schema):
    """A score, and what it took to get there."""

    steps: int
    seconds: float
    cpu_seconds: float
    score: float


class Outcome(Schema):
    task: str
    algorithm: str
    learner: str
    settings: dict[str, Any]
    seed: int
    final: Point  # On the task's evaluation deals.
    curve: list[Point] = Field(min_length=1)  # On other deals.
    evaluation: dict[str, Any]
    versions: dict[str, str]
    encodings: list[str] = Field(["plain"])  # Those that its steps were counted in.

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **self.model_dump()}

    def save(self, folder: Path) -> None:
        write_atomically(folder / RESULT, json.dumps(self.to_dict(), indent=2) + "\n")

    @classmethod
    def parse(cls, text: str) -> "Outcome":
        document = parse_document(text, FORMAT, VERSION, _MAX_BYTES)
        run = cls.checked({key: document[key] for key in document.keys() - {"format", "version"}})
        if run.evaluation.get("format") == score.FORMAT:
            return run
        return run.model_copy(update={"settings": _upgrade.run_settings(run.learner, run.settings)})

    @classmethod
    def load(cls, path: Path) -> "Outcome":
        text = read_text(path, "result", _MAX_BYTES)
        try:
            return cls.parse(text)
        except InputError as error:
            raise InputError(f"Cannot read {path}: {error}. Delete it to run it again") from None


def finished(job: Job, comparison: Path) -> Outcome | None:
    path = comparison / job.folder_name / RESULT
    if not path.exists():
        return None
    outcome = Outcome.load(path)
    advice = "give the algorithm a new name, or choose another --out"
    for key, value in job.identity.items():
        require(
            getattr(outcome, key) == value, f"{path.parent} differs from the config in its {key}: {advice}"
        )
    if part := differing_part(path.parent, job.fingerprint):
        raise InputError(
            f"{path.parent} differs from the config in its learner's {part}: {advice}. "
            f"If the change alters no result, delete {LEARNER} in this algorithm's runs"
        )
    return outcome
