"""A run from its first update, or its last checkpoint, to its report."""

import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any

from rummy_agents._evaluation.duel import Evaluation
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.result_files import LAST_WEIGHTS
from rummy_agents._training.config import Config
from rummy_agents._training.roster import Roster
from rummy_agents._training.run.checkpoints import Checkpoint, Journal, load_checkpoint
from rummy_agents._training.run.curve import draw_curve
from rummy_agents._training.run.folder import side_file, steps_of
from rummy_agents._training.run.logs import Logs
from rummy_agents._training.run.report import Run, make_report, play_duel
from rummy_agents._training.trainer import Trainer
from rummy_env._support.seeds import derive_seed
from rummy_env.games import POINTS_A_REWARD, spec_of


def merit(result: Evaluation, config: Config) -> float:
    """What the run is trained for, by which its best weights are chosen."""
    drawn = 0 if spec_of(config.main_rules).blocked_hands_are_won else result.blocked_rate
    won_less_lost = 2 * result.win_rate + drawn - 1
    if config.reward == "points":
        return result.points_per_hand + POINTS_A_REWARD * config.ppo.win_bonus * won_less_lost
    return won_less_lost if result.match_win_rate is None else result.match_win_rate


class Loop:
    """The `recorder` notes the user's files that the players and the network use, but not the callback."""

    def __init__(
        self, config: Config, roster: Roster, recorder: Recorder, callback: Callable[..., Any] | None
    ) -> None:
        self.config, self.journal, self.callback, self.recorder = config, Journal(), callback, recorder
        self._recording = recorder if roster.names_files else nullcontext()
        rules, seed = config.main_rules, derive_seed(config.seed, "opponent")  # As `evaluate` seeds them.
        with self._recording:
            self.opponents = {name: roster.player(name, rules, seed) for name in config.eval.opponents}
            self.trainer = Trainer(config, roster=roster)

    def start(self) -> None:
        self.trainer.load_first_weights()  # Their file is free to change, since checkpoints hold the weights.
        with self._recording:
            self.trainer.deal()

    def restore(self, folder: Path) -> bool:
        """Whether the folder had a checkpoint to go on from."""
        journal = load_checkpoint(folder, self.trainer)
        self.journal = journal or self.journal
        return journal is not None

    def run(self, folder: Path, progress: bool) -> Run:
        if not self.trainer.is_done:
            self._train(folder, progress)
        weights = self.journal.weights(self.trainer.weights())
        was_cut_short = 0 < steps_of(folder / LAST_WEIGHTS) < self.trainer.steps  # After the last checkpoint.
        for name in weights:  # Finished weights are never replaced.
            if was_cut_short or not (folder / f"{name}.safetensors").exists():
                weights[name].save(folder / f"{name}.safetensors")
        with side_file(folder / "curve.png"):
            draw_curve(folder / "curve.png", self.journal.evaluations, self.config.imitation.steps)
        return make_report(folder, self.config, self.opponents, weights, progress)

    def _train(self, folder: Path, progress: bool) -> None:
        """Ctrl-C or an error may break off an update at any point. The one before it is then saved."""
        trainer, journal, config = self.trainer, self.journal, self.config
        began = time.monotonic() - (journal.updates[-1]["seconds"] if journal.updates else 0)
        saved, latest = time.monotonic(), None
        with (
            closing(Logs(folder, journal.updates, journal.evaluations)) as logs,
            progress_bar("Training", config.steps, progress, trainer.steps) as show,
        ):
            try:
                while not trainer.is_done:
                    with self._recording:
                        row = trainer.update() | {"seconds": round(time.monotonic() - began, 2)}
                        results = self._evaluate(row, lambda n: show(trainer.steps, f"evaluated {n:,} deals"))
                    journal.add(row, results)
                    latest = Checkpoint(trainer, journal, self.recorder.uses())
                    logs.write()
                    if results or time.monotonic() - saved >= config.checkpoint_seconds:
                        latest.save(folder)
                        saved = time.monotonic()
                    show(trainer.steps, journal.summary)
                    answer = self.callback and self.callback(row | {"results": results}, trainer.agent())
                    if answer is not None and not answer:
                        break
            except BaseException as error:
                if latest:
                    latest.save(folder)
                    error.add_note(f"Saved at step {latest.steps:,}")
                raise
        if latest:
            latest.save(folder)

    def _evaluate(self, row: dict[str, Any], show: Callable[[int], None]) -> dict[str, Evaluation]:
        """If that is due. It is always on the same deals, which serve only to choose the best weights."""
        trainer, config, journal = self.trainer, self.config, self.journal
        if row["stage"] == "imitation" and not trainer.is_imitating:
            journal.kept["start"] = trainer.weights()
        elif not trainer.is_done and not trainer.just_passed(config.eval.every):
            return {}
        results = {
            name: play_duel(trainer.agent(), opponent, config, "selection", config.eval.deals, show)[0]
            for name, opponent in self.opponents.items()
        }
        mean = fmean(merit(result, config) for result in results.values())
        if journal.best_merit is None or mean >= journal.best_merit:
            journal.best_merit, journal.kept["best"] = mean, trainer.weights()
        return results
