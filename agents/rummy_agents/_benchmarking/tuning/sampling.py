"""Which settings a trial gets. They follow from its number and the trials before it, and nothing else."""

import math
import warnings
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState, create_trial

from rummy_agents._benchmarking.tuning.space import Params, Space

_RANDOM_TRIALS = 8
_ALTERNATIVES = 500


class Sampler:
    """Optuna's TPE. It would ignore the trials that failed, so it is told that they scored worst of all."""

    def __init__(self, space: Space, ended: list[FrozenTrial], sign: int = 1) -> None:
        self._space, self._ended = space, ended
        self._taken: list[Params] = []
        self._study = optuna.create_study(direction="maximize")
        for trial in ended:
            merit = -math.inf if trial.value is None else sign * trial.value
            self._add(trial.params, TrialState.COMPLETE, merit)

    def take(self, params: Params) -> None:
        """A trial of this batch has them, so later draws keep away."""
        self._add(params, TrialState.RUNNING)

    def draw(self, starts: list[Params]) -> Params:
        """The first of `starts` that no trial has had, or else settings that are new, while there are any."""
        number = len(self._taken)
        with warnings.catch_warnings(action="ignore"):  # Some releases call these options experimental.
            self._study.sampler = optuna.samplers.TPESampler(
                n_startup_trials=_RANDOM_TRIALS, seed=number, multivariate=True, constant_liar=True
            )
        trial = self._study.ask(self._space.distributions)
        self._study.tell(trial, state=TrialState.FAIL)  # The draw may yet be changed, so TPE forgets it.
        params = self._space.rounded(trial.params)
        for start in starts:
            if not any(start.items() <= taken.items() for taken in self._taken):
                return params | start
        return self._instead_of(params, number) if params in self._taken else params

    def _instead_of(self, repeat: Params, seed: int) -> Params:
        """New settings, with the fewest values that have only ever failed, and then the fewest changes."""
        taken = {frozenset(params.items()) for params in self._taken}
        worked = {pair for trial in self._ended if trial.value is not None for pair in trial.params.items()}
        failed = {pair for trial in self._ended for pair in trial.params.items()} - worked

        def drawbacks(params: Params) -> tuple[bool, int, int]:
            pairs = frozenset(params.items())
            return pairs in taken, len(pairs & failed), len(pairs - repeat.items())

        random: Any = optuna.samplers.RandomSampler(seed)
        distributions = self._space.distributions.items()
        others = (
            {name: random.sample_independent(None, None, name, each) for name, each in distributions}
            for _ in range(_ALTERNATIVES)
        )
        return min(map(self._space.rounded, others), key=drawbacks)

    def _add(self, params: Params, state: TrialState, value: float | None = None) -> None:
        self._taken.append(params)
        distributions = self._space.distributions
        self._study.add_trial(
            create_trial(state=state, value=value, params=params, distributions=distributions)
        )
