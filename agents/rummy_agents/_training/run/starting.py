"""Starting and resuming runs. Torch is imported only once the config has been checked."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents._networks.weights import Weights
from rummy_agents._players.agent import AgentLike
from rummy_agents._support.folders import claimed, fresh_folder, locked
from rummy_agents._support.result_files import BEST_WEIGHTS, LAST_WEIGHTS, RUN, START_WEIGHTS
from rummy_agents._training.config import Config, load_config
from rummy_agents._training.roster import Roster, with_versions
from rummy_agents._training.run.folder import (
    CONFIG,
    config_text,
    describe,
    read_config,
    require_unused,
    started_in,
)
from rummy_agents._training.run.report import REPORT, Run
from rummy_env._support.checks import InputError, require, require_extra, shown
from rummy_env._support.files import PathLike, write_atomically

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

    `config` is a shipped name, a YAML file or a mapping. `overrides` changes its keys, as in
    `{"ppo.epochs": 3}`. `out` is the run folder, by default a new one under `runs/`. `players` gives live
    players the names that the config uses for them. `callback(figures, agent)` is called after each update,
    and ends the run early by returning False.
    """
    checked = load_config(config, {**(overrides or {}), **({} if seed is None else {"seed": seed})})
    checked = load_config(checked.model_dump() | {"rules": checked.main_rules.to_dict()})
    checked = with_versions(checked, players, oldest=_is_from_first_release(config))
    text, roster = config_text(checked), Roster(checked, players)
    if out is not None:
        require_unused(Path(out))
    _require_training(checked, roster, callback)
    from rummy_agents._training.resources import explained_memory_errors, limited_threads
    from rummy_agents._training.run.checkpoints import Journal
    from rummy_agents._training.run.loop import Loop
    from rummy_agents._training.trainer import Trainer

    with limited_threads(checked.threads), explained_memory_errors():
        trainer = Trainer(checked, roster=roster)
        trainer.start()  # Every mistake has shown by now, so none leaves a folder behind.
        folder = fresh_folder(_name(config)) if out is None else Path(out)
        with claimed(folder, require_unused):
            write_atomically(folder / CONFIG, text)
            describe(folder, checked)
            return Loop(folder, trainer, Journal(), callback).run(progress)


def resume(
    run: PathLike,
    *,
    progress: bool = False,
    players: Mapping[str, AgentLike] | None = None,
    callback: Callback | None = None,
) -> Run:
    """Go on with the run in this folder, to the same weights as if it had never stopped.

    No file keeps `train`'s `players` or `callback`, so pass them again.
    """
    folder = Path(run)
    require((folder / CONFIG).is_file(), f"{folder} is no run folder: it has no {CONFIG}")
    config = with_versions(read_config(folder), oldest=True)
    with locked(folder):
        roster = Roster(config, players, started_in(folder))
        _require_training(config, roster, callback)
        from rummy_agents._training.resources import explained_memory_errors, limited_threads
        from rummy_agents._training.run.checkpoints import Journal, load_checkpoint
        from rummy_agents._training.run.loop import CHECKPOINTS, Loop
        from rummy_agents._training.trainer import Trainer

        with limited_threads(config.threads), explained_memory_errors():
            trainer = Trainer(config, roster=roster)
            journal = load_checkpoint(folder / CHECKPOINTS, trainer)
            if not trainer.is_done:
                _require_unfinished(folder, config, journal is not None)
            if journal is None:
                trainer.start()
                _set_weights_aside(folder)
            return Loop(folder, trainer, journal or Journal(), callback).run(progress)


def _require_training(config: Config, roster: Roster, callback: Callback | None) -> None:
    require(callback is None or callable(callback), f"A callback is a function, not {shown(callback)}")
    require_extra("train", "Training", "torch", "tensorboard", "matplotlib")
    for opponent in config.eval.opponents:
        roster.player(opponent, config.main_rules)


def _is_from_first_release(config: Any) -> bool:
    """Whether this is the config of a run folder that noted no versions."""
    path = Path(config) if isinstance(config, str | os.PathLike) else Path()
    return path.name == CONFIG and path.with_name(RUN).exists() and not load_config(path).versions


def _require_unfinished(folder: Path, config: Config, has_checkpoint: bool) -> None:
    """Going on from an earlier point would write over the weights that the run ended with."""
    finished = max(_steps_of(folder / name) for name in (LAST_WEIGHTS, BEST_WEIGHTS)) >= config.steps
    require(
        not finished and (has_checkpoint or not (folder / REPORT).exists()),
        f"The run in {folder} has finished, and its last checkpoint is gone. Its weights stay as they are; "
        f"to train further, start a new run with start_from: {folder}",
    )


def _set_weights_aside(folder: Path) -> None:
    """A run with no checkpoint starts again, and what it had learned is kept under other names."""
    for path in (folder / name for name in (LAST_WEIGHTS, BEST_WEIGHTS, START_WEIGHTS)):
        if steps := _steps_of(path):
            aside = path.replace(path.with_stem(f"{path.stem}-{steps}"))
            warnings.warn(
                f"{folder} has no checkpoint, so it starts again. {path.name} is now {aside.name}",
                stacklevel=3,
            )


def _steps_of(path: Path) -> int:
    with suppress(InputError, OSError):
        return Weights.load(path).header.steps
    return 0


def _name(config: Any) -> str:
    return re.sub(r"[^\w-]", "_", Path(config).stem) if isinstance(config, str | os.PathLike) else "run"
