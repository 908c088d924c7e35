"""Starting and resuming runs. Torch is imported only once the config has been checked."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rummy_agents._jobs.record import load_uses, require_unchanged
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._players.agent import AgentLike
from rummy_agents._support.folders import claimed, fresh_folder, locked, unused_path
from rummy_agents._support.result_files import BEST_WEIGHTS, LAST_WEIGHTS, RUN, START_WEIGHTS
from rummy_agents._support.signals import signals_as_ctrl_c
from rummy_agents._training.config import Config, load_config
from rummy_agents._training.roster import Roster, with_versions
from rummy_agents._training.run.folder import (
    CONFIG,
    config_text,
    describe,
    read_config,
    require_unused,
    resume_command,
    started_in,
    steps_of,
)
from rummy_agents._training.run.report import REPORT, Run
from rummy_env._support.checks import require, require_extra, short_repr
from rummy_env._support.files import PathLike, write_atomically

if TYPE_CHECKING:
    from rummy_agents._training.run.loop import Loop

TO_GO_ON = "To go on:"

Callback = Callable[[dict[str, Any], Any], bool | None]


def train(
    config: PathLike | Mapping[str, Any] = "quick",
    out: PathLike | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    progress: bool = False,
    players: Mapping[str, AgentLike] | None = None,
    callback: Callback | None = None,
) -> Run:
    """Train an agent, and evaluate its best weights.

    - `config` is a shipped name, a YAML file or a mapping. `docs/configs.md` lists its keys.
    - `overrides` changes some keys, as in `{"ppo.epochs": 3}`.
    - `out` is the run folder, by default a new one under `runs/`.
    - `players` maps names that the config uses to live players.
    - `callback(figures, agent)` is called after each update, and ends the run early by returning False.
    """
    path = Path() if isinstance(config, Mapping) else Path(str(config))
    source = read_config(path.parent) if path.name == CONFIG and path.with_name(RUN).exists() else config
    checked = load_config(source, {**(overrides or {}), **({} if seed is None else {"seed": seed})})
    checked = with_versions(checked.model_copy(update={"rules": checked.main_rules.to_dict()}), players)
    text = config_text(checked)
    if out is not None:
        require_unused(Path(out))
    recorder = Recorder(Path(out or "runs/.new"))
    with _new_loop(checked, Roster(checked, players), recorder, callback) as loop:
        loop.start()  # Every mistake has shown by now, so none leaves a folder behind.
        folder = fresh_folder(re.sub(r"[^\w-]", "_", path.stem) or "run") if out is None else Path(out)
        with claimed(folder, require_unused), _advice_on_errors(folder):
            write_atomically(folder / CONFIG, text)
            describe(folder, checked)
            return loop.run(folder, progress)


def resume(
    run: PathLike,
    *,
    progress: bool = False,
    players: Mapping[str, AgentLike] | None = None,
    callback: Callback | None = None,
) -> Run:
    """Continue the run in this folder. It reaches the same weights as if it had never stopped.

    The folder does not store `train`'s `players` or `callback`, so pass them again.
    """
    folder = Path(run)
    require((folder / CONFIG).is_file(), f"{folder} is not a run folder: it has no {CONFIG}")
    config = with_versions(load_config(read_config(folder)))
    origin = started_in(folder)
    require_unchanged(folder, origin)
    recorder = Recorder(folder, base=origin, earlier=load_uses(folder) or ())
    with locked(folder), _new_loop(config, Roster(config, players, origin), recorder, callback) as loop:
        has_checkpoint = loop.restore(folder)
        if not loop.trainer.is_done:
            _require_unfinished(folder, config, has_checkpoint)
        if not has_checkpoint:
            loop.start()
            _set_weights_aside(folder)
        with _advice_on_errors(folder):
            return loop.run(folder, progress)


@contextmanager
def _advice_on_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.add_note(f"{TO_GO_ON} {resume_command(folder)}")
        raise


@contextmanager
def _new_loop(
    config: Config, roster: Roster, recorder: Recorder, callback: Callback | None
) -> Iterator[Loop]:
    require(callback is None or callable(callback), f"A callback is a function, not {short_repr(callback)}")
    require_extra("train", "Training", "torch", "tensorboard", "matplotlib")
    from rummy_agents._training.resources import limited_threads
    from rummy_agents._training.run.loop import Loop

    with limited_threads(config.threads), signals_as_ctrl_c():
        yield Loop(config, roster, recorder, callback)


def _require_unfinished(folder: Path, config: Config, has_checkpoint: bool) -> None:
    """Going on from an earlier point would write over the weights that the run ended with."""
    finished = max(steps_of(folder / name) for name in (LAST_WEIGHTS, BEST_WEIGHTS)) >= config.steps
    require(
        not finished and (has_checkpoint or not (folder / REPORT).exists()),
        f"The run in {folder} has finished, and its last checkpoint is gone. Its weights stay as they are; "
        f"to train further, start a new run with start_from: {folder}",
    )


def _set_weights_aside(folder: Path) -> None:
    """A run with no checkpoint starts again, and what it had learned is kept under other names."""
    for path in (folder / name for name in (LAST_WEIGHTS, BEST_WEIGHTS, START_WEIGHTS)):
        if steps := steps_of(path):
            aside = path.replace(unused_path(path.with_stem(f"{path.stem}-{steps}")))
            warnings.warn(
                f"{folder} has no checkpoint, so it starts again. {path.name} is now {aside.name}",
                stacklevel=3,
            )
