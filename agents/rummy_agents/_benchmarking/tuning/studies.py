"""An algorithm's Optuna study, which holds finished trials only.

Trials are drawn a batch at a time, from the batches before and nothing else. They are therefore the same
however many run at once, in whatever order they end, and wherever the tuning was killed.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import SQLAlchemyError

from rummy_agents import _upgrade
from rummy_agents._benchmarking.comparing.fingerprints import differing_part, save_fingerprint
from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.comparing.plan import folder_name
from rummy_agents._benchmarking.comparing.runner import changed_files
from rummy_agents._benchmarking.tuning.plan import Search
from rummy_agents._benchmarking.tuning.sampling import Sampler
from rummy_agents._benchmarking.tuning.space import Params
from rummy_agents._jobs.record import FILES
from rummy_agents._support.result_files import RESULT
from rummy_env._support.checks import InputError

STUDIES = "studies.db"


@contextmanager
def opened(folder: Path) -> Iterator[optuna.storages.RDBStorage]:
    """The folder's database. Optuna is quiet meanwhile, since the tuning shows its own progress."""
    path, verbosity = (folder / STUDIES).absolute(), optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = None
    try:
        # The path stays out of the URL, in which SQLAlchemy 2.0 would end it at a question mark.
        opening = {"creator": partial(sqlite3.connect, path)}
        yield (storage := optuna.storages.RDBStorage(f"sqlite:///{STUDIES}", engine_kwargs=opening))
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError, RuntimeError) as error:
        if storage and isinstance(
            error, RuntimeError
        ):  # Only at opening does it mean another Optuna's tables.
            raise
        cause = getattr(error.__cause__ or error, "orig", None) or error.__cause__ or error
        raise InputError(
            f"Cannot use {path}: {cause}. Delete it, and it is made again from the finished runs"
        ) from None
    finally:
        optuna.logging.set_verbosity(verbosity)
        if storage:
            storage.engine.dispose()


class Study:
    def __init__(self, search: Search, folder: Path, storage: optuna.storages.RDBStorage) -> None:
        self.search, self._folder, self._storage = search, folder, storage
        self._study = self._opened()
        self._keep_old_defaults()
        self.require_same_files()
        self._keep_terms(folder)

    def _opened(self) -> optuna.Study:
        name, ways = self.search.name, optuna.study.StudyDirection
        direction = ways.MAXIMIZE if self.search.plan.sign > 0 else ways.MINIMIZE
        return optuna.create_study(
            storage=self._storage, study_name=name, direction=direction, load_if_exists=True
        )

    def _results(self, trial: int | str = "*") -> Iterator[Path]:
        return self._folder.glob(f"{folder_name(self.search.name)}-trial-{trial}/**/*-seed-*/{RESULT}")

    def _keep_old_defaults(self) -> None:
        """A search that was begun under those of release 0.1.0 keeps them, and its winner states them."""
        job, result = self.search.first, next(self._results(), None)
        old = _upgrade.old_defaults(job.identity["learner"], [*job.stated, *self.search.space.distributions])
        if old and result and old.items() <= Outcome.load(result).settings.items():
            self.search = replace(self.search, first=job._replace(stated=old | job.stated))

    def require_same_files(self, only_sure: bool = False) -> None:
        """Each trial was drawn from the scores before it, so an outdated run cannot be made again alone."""
        search = self.search
        for result in self._results():
            if files := changed_files(search.first, result.parent, only_sure):
                raise InputError(
                    f"{files} changed since the study of {search.name} was begun: undo the change, "
                    "give the algorithm a new name, or choose another --out. "
                    f"If the change alters no result, delete {FILES} in this algorithm's runs"
                )

    def _keep_terms(self, folder: Path) -> None:
        """The terms lie with the runs, which come before the study's trials and may outlast its database."""
        search, name = self.search, folder_name(self.search.name)
        terms = {
            key: sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
            for key, value in search.terms.items()
        }
        first, terms = folder / f"{name}-trial-0", terms | search.first.fingerprint
        if all(trial.value is None for trial in self.trials) and not any(self._results()):
            self._rewrite([])  # Nothing has worked yet, so anything may be mended.
            first.mkdir(exist_ok=True)
            save_fingerprint(first, terms)
        elif part := differing_part(first, terms):
            part = part if part in search.terms else f"learner's {part}"
            raise InputError(
                f"The study of {search.name} differs from the config in its {part}: "
                "give the algorithm a new name, or choose another --out"
            )

    @property
    def trials(self) -> list[FrozenTrial]:
        return self._study.get_trials(deepcopy=False)

    def best(self) -> list[FrozenTrial]:
        plan = self.search.plan
        scored = [trial for trial in self.trials[: plan.trials] if trial.value is not None]
        return sorted(scored, key=lambda trial: -plan.sign * (trial.value or 0))[: plan.finalists]

    def failed(self) -> dict[int, Params]:
        return {t.number: t.params for t in self.trials[: self.search.plan.trials] if t.value is None}

    def next_batch(self) -> dict[int, Params]:
        """The values of the trials that come next, by number."""
        plan, trials, batch = self.search.plan, self.trials, {}
        if len(trials) >= plan.trials:
            return {}
        start = len(trials) // plan.batch * plan.batch
        sampler = Sampler(self.search.space, trials[:start], plan.sign)
        for trial in trials[start:]:
            sampler.take(trial.params)
        for number in range(len(trials), min(start + plan.batch, plan.trials)):
            batch[number] = self._params_of_runs(number) or sampler.draw(self.search.starts)
            sampler.take(batch[number])
        return batch

    def _params_of_runs(self, number: int) -> Params | None:
        """A trial that has a finished run keeps its values, though another Optuna might draw others."""
        for result in self._results(number):
            with suppress(KeyError, ValueError):  # It is of another space, and will be refused.
                return self.search.space.params_of(Outcome.load(result).settings)
        return None

    def record(self, ended: dict[int, tuple[Params, float | str]]) -> None:
        """Each trial comes with its score, or the cause of its failure."""
        distributions = self.search.space.distributions
        new = {
            number: optuna.trial.create_trial(
                state=TrialState.FAIL if isinstance(end, str) else TrialState.COMPLETE,
                value=None if isinstance(end, str) else end,
                params=params,
                distributions=distributions,
                user_attrs={"cause": end} if isinstance(end, str) else {},
            )
            for number, (params, end) in ended.items()
        }
        trials = [new.pop(trial.number, trial) for trial in self.trials]
        if [trial.user_attrs for trial in trials] != [trial.user_attrs for trial in self.trials]:
            self._rewrite(trials)
        self._study.add_trials(new.values())

    def _rewrite(self, trials: list[FrozenTrial]) -> None:
        """Optuna changes no trial that has ended."""
        optuna.delete_study(study_name=self.search.name, storage=self._storage)
        self._study = self._opened()
        self._study.add_trials(trials)
