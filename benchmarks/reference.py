"""Ship the runs of a shipped comparison as the reference: `python -m benchmarks.reference FOLDER...`."""

import json
import sys
from pathlib import Path

from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.comparing.reference import reference_folder
from rummy_agents._support.result_files import RESULT
from rummy_env._support.files import write_atomically


def main(folders: list[str]) -> None:
    """Each task that has runs in these folders gets its file anew."""
    runs = [Outcome.load(path) for folder in folders for path in Path(folder).rglob(RESULT)]
    runs.sort(key=lambda run: (run.seed, run.algorithm))
    for task in {run.task for run in runs}:
        lines = [json.dumps(run.to_dict(), separators=(",", ":")) + "\n" for run in runs if run.task == task]
        write_atomically(reference_folder() / f"{task}.jsonl", "".join(lines))


if __name__ == "__main__":
    main(sys.argv[1:])
