"""A run from its first update, or its last checkpoint, to its report."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from rummy_agents._evaluation.duel import Duel, Evaluation, curve_figures
from rummy_agents._networks.weights import Weights
from rummy_agents._support.progress import progress_bar
from rummy_agents._training.config import Config
from rummy_agents._training.run.checkpoints import Journal, has_checkpoint, save_checkpoint
from rummy_agents._training.run.curve import draw_curve
from rummy_agents._training.run.folder import side_file
from rummy_agents._training.run.logs import Logs
from rummy_agents._training.run.report import Run, make_report
from rummy_agents._training.run.stopping import Stopped, resume_command, watched_signals
from rummy_agents._training.trainer import Trainer
from rummy_env._games import POINTS_A_REWARD, spec_of

CHECKPOINTS = "checkpoints"
CURVE_PICTURE = "curve.png"


def merit(result: Evaluation, config: Config) -> float:
    """What the run is trained for, by which its best weights are chosen."""
    drawn = 0 if spec_of(config.main_rules).blocked_hands_are_won else result.blocked_rate
    won_less_lost = 2 * result.win_rate + drawn - 1
    if config.reward == "points":
        return result.points_per_hand + POINTS_A_REWARD * config.ppo.win_bonus * won_less_lost
    return won_less_lost if result.match_win_rate is None else result.match_win_rate


class Loop:
    def __init__(
        self, folder: Path, trainer: Trainer, journal: Journal, callback: Callable[..., Any] | None
    ) -> None:
        self.folder, self.trainer, self.journal, self.config = folder, trainer, journal, trainer.config
        self.callback, self.logs = callback, Logs(folder, journal.updates, journal.evaluations)
        self.began = time.monotonic() - (journal.updates[-1]["seconds"] if journal.updates else 0)
        self.note = ""

    def run(self, progress: bool) -> Run:
        trainer, config = self.trainer, self.config
        with watched_signals() as signals:
            if trainer.is_done:
                self._write_weights(only_missing=True)
            else:
                with self._noting_the_way_on():
                    self._train(progress, lambda: bool(signals.received))
            signals.deferred = False  # Everything is saved.
            with suppress(KeyboardInterrupt):
                if not signals.received:
                    with side_file(self.folder / CURVE_PICTURE):
                        draw_curve(
                            self.folder / CURVE_PICTURE, self.journal.evaluations, config.imitation.steps
                        )
                    return make_report(self.folder, config, trainer.roster, trainer.steps, self._weights())
        raise Stopped(signals.received or signal.SIGINT, trainer.steps, self.folder)

    def _train(self, progress: bool, is_stopped: Callable[[], bool]) -> None:
        trainer, saved, goes_on = self.trainer, time.monotonic(), True
        self._write_weights()
        with progress_bar("Training", self.config.steps, progress, trainer.steps) as show:
            while goes_on:
                figures = self._update()
                show(trainer.steps, self.note)
                goes_on = self._call_back(figures) and not trainer.is_done and not is_stopped()
                if not goes_on or time.monotonic() - saved >= self.config.checkpoint_seconds:
                    self._save()
                    saved = time.monotonic()

    def _update(self) -> dict[str, Any]:
        trainer = self.trainer
        row = trainer.update() | {"seconds": self._seconds()}
        self.logs.add_update(row)
        imitation_ended = row["stage"] == "imitation" and not trainer.is_imitating
        if imitation_ended:
            self.journal.kept["start"] = trainer.weights()
        is_due = imitation_ended or trainer.is_done or trainer.just_passed(self.config.eval.every)
        return row | {"results": self._evaluate() if is_due else {}}

    def _evaluate(self) -> dict[str, Evaluation]:
        """Always on the same deals, which serve only to choose the best weights."""
        trainer, config, journal, results = self.trainer, self.config, self.journal, {}
        for opponent in config.eval.opponents:
            players = trainer.agent(), trainer.roster.source(opponent)
            duel = Duel(*players, config.main_rules, config.seed, purpose="selection")
            results[opponent] = result = duel.finish(config.eval.deals)
            row = {"steps": trainer.steps, "seconds": self._seconds(), "opponent": opponent}
            self.logs.add_evaluation(row | curve_figures(result))
        self.note = ", ".join(f"{r.points_per_hand:+.1f} against {name}" for name, r in results.items())
        mean = fmean(merit(result, config) for result in results.values())
        if journal.best_merit is None or mean >= journal.best_merit:
            journal.best_merit, journal.kept["best"] = mean, trainer.weights()
        if not trainer.is_done:  # Finished weights follow the last checkpoint, and are then never replaced.
            self._write_weights()
        return results

    def _call_back(self, figures: dict[str, Any]) -> bool:
        """Whether to go on."""
        try:
            answer = self.callback and self.callback(figures, self.trainer.agent())
        except BaseException:
            self._save()
            raise
        return answer is None or bool(answer)

    def _save(self) -> None:
        save_checkpoint(self.folder / CHECKPOINTS, self.trainer, self.journal)
        self._write_weights(needed=self.trainer.is_done)

    @contextmanager
    def _noting_the_way_on(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            is_saved = has_checkpoint(self.folder / CHECKPOINTS)
            state = "The last checkpoint is whole" if is_saved else "The run has no checkpoint yet"
            advice = f"{state}. To go on: {resume_command(self.folder)}"
            if isinstance(error, OSError) and error.filename:
                raise OSError(error.errno, f"{error.strerror}: {error.filename}. {advice}") from None
            error.add_note(advice)
            raise

    def _write_weights(self, needed: bool = False, only_missing: bool = False) -> None:
        for name, weights in self._weights().items():
            path = self.folder / f"{name}.safetensors"
            if not (only_missing and path.exists()):
                with nullcontext() if needed or only_missing else side_file(path):
                    weights.save(path)

    def _weights(self) -> dict[str, Weights]:
        """Until the first evaluation, the best weights are the last."""
        last = self.trainer.weights()
        return {"best": last, **self.journal.kept, "last": last}

    def _seconds(self) -> float:
        return round(time.monotonic() - self.began, 2)
