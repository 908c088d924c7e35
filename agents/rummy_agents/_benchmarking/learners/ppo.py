"""PPO with masks: the trainer of `rummy train`, on a trial's budget."""

from collections.abc import Iterator
from typing import Any

from rummy_agents._benchmarking.learners.settings import PpoSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.config import Config, PpoConfig
from rummy_agents._training.trainer import Trainer


def learn(trial: Trial, **settings: Any) -> Iterator[LearnedAgent]:
    task, keys = trial.task, PpoSettings.checked(settings).model_dump()
    keys["ppo"] = {key: keys.pop(key) for key in PpoConfig.model_fields}
    keys |= {"seed": trial.seed, "steps": task.steps, "rules": task.rules.to_dict(), "reward": task.reward}
    config = Config.checked(keys | {"takes_wins": False})  # No other learner has this help.
    trainer = Trainer(config, trial.opponents())
    trial._encodings.add(trainer.network.encoding)
    trainer.start()
    while trial.steps_left >= config.steps_an_update:
        trial.spend(config.steps_an_update)
        trainer.update()
        yield trainer.agent("ppo")
