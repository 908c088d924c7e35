"""Starting and resuming runs. Torch is imported only once the config has been checked."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rummy_agents._players.loading import load
from rummy_agents._support.folders import fresh_folder, locked
from rummy_agents._training.config import Config, load_config
from rummy_agents._training.run.folder import CONFIG, describe, require_unused, write_config
from rummy_agents._training.run.report import Run
from rummy_env._support.checks import require, require_extra
from rummy_env._support.files import PathLike


def train(
    config: PathLike | Mapping[str, Any] = "quick",
    out: PathLike | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    progress: bool = False,
) -> Run:
    """Train an agent, and evaluate its best weights.

    `config` is a shipped name, a YAML file or a mapping. `overrides` changes its keys, as in
    `{"ppo.epochs": 3}`. `out` is the run folder, by default a new one under `runs/`.
    """
    checked = load_config(config, {**(overrides or {}), **({} if seed is None else {"seed": seed})})
    checked = load_config(checked.model_dump() | {"rules": checked.main_rules.to_dict()})
    if out is not None:
        require_unused(Path(out))
    _require_training(checked)
    from rummy_agents._training.run.checkpoints import Journal
    from rummy_agents._training.run.loop import run_to_end
    from rummy_agents._training.trainer import Trainer, limited_threads

    with limited_threads(checked.threads):
        trainer = Trainer(checked)
        trainer.start()  # Every mistake has shown by now, so none leaves a folder behind.
        folder = fresh_folder(_name(config)) if out is None else Path(out)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            require_unused(folder)
            write_config(folder, checked)
            describe(folder, checked)
            return run_to_end(folder, trainer, Journal(), progress)


def resume(run: PathLike, *, progress: bool = False) -> Run:
    """Go on with the run in this folder, to the same weights as if it had never stopped."""
    folder = Path(run)
    require((folder / CONFIG).is_file(), f"{folder} is no run folder: it has no {CONFIG}")
    config = load_config(folder / CONFIG)
    with locked(folder):
        _require_training(config)
        from rummy_agents._training.run.checkpoints import Journal, load_checkpoint
        from rummy_agents._training.run.loop import CHECKPOINTS, run_to_end
        from rummy_agents._training.trainer import Trainer, limited_threads

        describe(folder, config)
        with limited_threads(config.threads):
            trainer = Trainer(config)
            journal = load_checkpoint(folder / CHECKPOINTS, trainer)
            if journal is None:
                trainer.start()
            return run_to_end(folder, trainer, journal or Journal(), progress)


def _require_training(config: Config) -> None:
    require_extra("train", "Training", "torch", "tensorboard", "matplotlib")
    for opponent in config.eval.opponents:
        load(opponent, config.main_rules)


def _name(config: Any) -> str:
    return re.sub(r"[^\w-]", "_", Path(config).stem) if isinstance(config, str | os.PathLike) else "run"
