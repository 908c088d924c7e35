"""A run from its first update, or its last checkpoint, to its report."""

import time
from pathlib import Path
from statistics import fmean

from rummy_agents._evaluation.duel import Duel, Evaluation, curve_figures
from rummy_agents._support.progress import progress_bar
from rummy_agents._training.config import Config
from rummy_agents._training.run.checkpoints import Journal, save_checkpoint
from rummy_agents._training.run.curve import draw_curve
from rummy_agents._training.run.logs import Logs
from rummy_agents._training.run.report import Run, make_report
from rummy_agents._training.run.stopping import Stopped, deferred_signals, resume_command
from rummy_agents._training.trainer import Trainer
from rummy_env._games import POINTS_A_REWARD

CHECKPOINTS = "checkpoints"


def run_to_end(folder: Path, trainer: Trainer, journal: Journal, progress: bool) -> Run:
    try:
        return _Loop(folder, trainer, journal).run(progress)
    except OSError as error:
        advice = f"The last checkpoint is whole; once this is mended, run: {resume_command(folder)}"
        raise OSError(error.errno, f"Cannot write {error.filename}: {error.strerror}. {advice}") from None


def merit(result: Evaluation, config: Config) -> float:
    """What the run is trained for, by which its best weights are chosen."""
    won_less_lost = 2 * result.win_rate + result.blocked_rate - 1
    if config.reward == "points":
        return result.points_per_hand + POINTS_A_REWARD * config.ppo.win_bonus * won_less_lost
    return won_less_lost if result.match_win_rate is None else result.match_win_rate


class _Loop:
    def __init__(self, folder: Path, trainer: Trainer, journal: Journal) -> None:
        self.folder, self.trainer, self.journal, self.config = folder, trainer, journal, trainer.config
        self.logs = Logs(folder, journal.updates, journal.evaluations)
        self.began = time.monotonic() - (journal.updates[-1]["seconds"] if journal.updates else 0)
        self.note = ""
        self._write_weights()

    def run(self, progress: bool) -> Run:
        trainer, config = self.trainer, self.config
        saved = time.monotonic()
        with deferred_signals() as signals:
            with progress_bar("Training", config.steps, progress, trainer.steps) as show:
                while not trainer.is_done and not signals:
                    self._update()
                    show(trainer.steps, self.note)
                    if not trainer.is_done and time.monotonic() - saved >= config.checkpoint_seconds:
                        self._save()
                        saved = time.monotonic()
            self._save()
            if not signals:
                draw_curve(self.folder / "curve.png", self.journal.evaluations, config.imitation.steps)
                return make_report(self.folder, config, trainer.steps, self.journal.kept)
        raise Stopped(signals[0], trainer.steps, self.folder)

    def _update(self) -> None:
        trainer, journal = self.trainer, self.journal
        row = trainer.update() | {"seconds": self._seconds()}
        journal.updates.append(row)
        self.logs.add_update(row)
        imitation_ended = row["stage"] == "imitation" and not trainer.is_imitating
        if imitation_ended:
            journal.kept["start"] = trainer.weights()
        if imitation_ended or trainer.is_done or trainer.just_passed(self.config.eval.every):
            self._evaluate()

    def _evaluate(self) -> None:
        """Always on the same deals, which serve only to choose the best weights."""
        config, journal, results = self.config, self.journal, {}
        for opponent in config.eval.opponents:
            duel = Duel(self.trainer.agent(), opponent, config.main_rules, config.seed, purpose="selection")
            results[opponent] = result = duel.finish(config.eval.deals)
            row = {"steps": self.trainer.steps, "seconds": self._seconds(), "opponent": opponent}
            row |= curve_figures(result)
            journal.evaluations.append(row)
            self.logs.add_evaluation(row)
        self.note = ", ".join(f"{r.points_per_hand:+.1f} against {name}" for name, r in results.items())
        mean = fmean(merit(result, config) for result in results.values())
        if journal.best_merit is None or mean >= journal.best_merit:
            journal.best_merit, journal.kept["best"] = mean, self.trainer.weights()
        self._write_weights()

    def _save(self) -> None:
        save_checkpoint(self.folder / CHECKPOINTS, self.trainer, self.journal)
        self._write_weights()

    def _write_weights(self) -> None:
        """Until the first evaluation, the best weights are the last."""
        last = self.trainer.weights()
        for name, weights in {"last": last, "best": last, **self.journal.kept}.items():
            weights.save(self.folder / f"{name}.safetensors")

    def _seconds(self) -> float:
        return round(time.monotonic() - self.began, 2)
