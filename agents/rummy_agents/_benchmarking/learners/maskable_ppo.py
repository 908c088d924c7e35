"""Stock MaskablePPO with its stock network, on the `ranked` encoding."""

from collections.abc import Iterator
from typing import Any

from sb3_contrib import MaskablePPO

from rummy_agents._benchmarking.learners.settings import MaskablePpoSettings
from rummy_agents._benchmarking.trial import Trial


def learn(trial: Trial, **keys: Any) -> Iterator[MaskablePPO]:
    settings = MaskablePpoSettings.checked(keys)
    model = MaskablePPO(
        "MlpPolicy",
        trial.env(settings.tables, "ranked"),
        lambda _: settings.learning_rate * trial.steps_left / trial.task.steps,
        n_steps=settings.rollout,
        batch_size=settings.minibatch,
        n_epochs=settings.epochs,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        clip_range=settings.clip,
        ent_coef=settings.entropy,
        seed=trial.seed,
        device="cpu",
    )
    while trial.steps_left >= settings.tables * settings.rollout:
        yield model.learn(settings.tables * settings.rollout, reset_num_timesteps=False)
