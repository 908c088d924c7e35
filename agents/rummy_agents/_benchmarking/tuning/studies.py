"""An algorithm's Optuna study, which holds finished trials only.

Trials are drawn a batch at a time, from the batches before and nothing else. They are therefore the same
however many run at once, in whatever order they end, and wherever the tuning was killed.
"""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from rummy_agents._benchmarking.comparing.fingerprints import differing_part, save_fingerprint
from rummy_agents._benchmarking.comparing.plan import folder_name
from rummy_agents._benchmarking.tuning.plan import Search
from rummy_agents._support.result_files import RESULT
from rummy_env._support.checks import InputError

STUDIES = "studies.db"

_RANDOM_TRIALS = 8


@contextmanager
def opened(folder: Path) -> Iterator[optuna.storages.RDBStorage]:
    """The folder's database. Optuna is quiet meanwhile, since the tuning shows its own progress."""
    path, verbosity = (folder / STUDIES).absolute(), optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = None
    try:
        yield (
            storage := optuna.storages.RDBStorage(URL.create("sqlite", database=str(path)).render_as_string())
        )
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = getattr(error.__cause__ or error, "orig", None) or error.__cause__ or error
        raise InputError(f"Cannot use {path}: {cause}. Without it, the finished runs make it again") from None
    finally:
        optuna.logging.set_verbosity(verbosity)
        if storage:
            storage.engine.dispose()


class Study:
    def __init__(self, search: Search, folder: Path, storage: optuna.storages.RDBStorage) -> None:
        self.search = search
        self._study = optuna.create_study(
            storage=storage, study_name=search.name, direction="maximize", load_if_exists=True
        )
        self._keep_terms(folder)

    def _keep_terms(self, folder: Path) -> None:
        """The terms lie with the runs, which come before the study's trials and may outlast its database."""
        search, name = self.search, folder_name(self.search.name)
        terms = {
            key: sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
            for key, value in search.terms.items()
        }
        first, terms = folder / f"{name}-trial-0", terms | search.fingerprint
        if not self.trials and not any(folder.glob(f"{name}-trial-*/**/{RESULT}")):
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

    def next_batch(self) -> dict[int, dict[str, Any]]:
        """The parameters of the trials that come next, by number."""
        plan, space, trials = self.search.plan, self.search.space, self.trials
        start = len(trials) // plan.batch * plan.batch
        with warnings.catch_warnings(action="ignore"):  # Some releases call these options experimental.
            sampler = optuna.samplers.TPESampler(
                n_startup_trials=_RANDOM_TRIALS, seed=start, multivariate=True, constant_liar=True
            )
        scratch = optuna.create_study(sampler=sampler, direction="maximize")
        scratch.add_trials(trials[:start])
        drawn = [scratch.ask(space.distributions) for _ in range(start, min(start + plan.batch, plan.trials))]
        return {t.number: space.rounded(t.params) for t in drawn if t.number >= len(trials)}

    def add(self, params: dict[str, Any], score: float | None, cause: str | None) -> None:
        trial = optuna.trial.create_trial(
            state=TrialState.FAIL if cause else TrialState.COMPLETE,
            value=score,
            params=params,
            distributions=self.search.space.distributions,
            user_attrs={"cause": cause} if cause else {},
        )
        self._study.add_trial(trial)
