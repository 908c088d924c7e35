"""Runs of release 0.1, which kept no record of their files."""

import json
import os
import re
import sys
from pathlib import Path

from rummy_agents._benchmarking.comparing.fingerprints import differing_part, fingerprint
from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.learners import find_learner, is_ours
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._support.result_files import RESULT


def doubts_about(job: Job, folder: Path) -> str:
    """The files that are newer than the result, of the learner's modules, those beside them and its data."""
    outcome = Outcome.load(folder / RESULT)
    if not outcome.versions.get("rummy-env", "").startswith("0.1."):
        return ""
    if not is_ours(job.learner) and differing_part(folder, fingerprint(find_learner(job.learner, job.task))):
        return f"the code of {outcome.learner}"
    texts = re.findall(r'[:\[,] ?"([^"]+)"', json.dumps([outcome.learner, job.settings], ensure_ascii=False))
    named = [text.partition(":")[0] for text in texts]
    with Recorder(folder) as recorder:
        for module in named:
            sys.audit("rummy.named_module", module)
    named += [use.name for use in recorder.uses()] + [f"{name.replace('.', '/')}.py" for name in named]
    files = {Path(name) for name in named if os.path.isfile(name)}  # noqa: PTH113 - it takes any text
    files |= {other for file in files if file.suffix == ".py" for other in file.parent.glob("*.py")}
    written = (folder / RESULT).stat().st_mtime
    return ", ".join(sorted(str(file) for file in files if file.stat().st_mtime > written))
