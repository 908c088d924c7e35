"""Self-play: the learner's past versions, and which of them sit at each group of tables."""

import numpy as np

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.weights import Weights
from rummy_agents._training.config import SelfPlayConfig
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env.rules import BaseRules


class PastSelf:
    """A policy that plays as one past version, for many tables at once."""

    name = "self"

    def __init__(self, rules: BaseRules) -> None:
        self.rules = rules
        self.agent: LearnedAgent

    def __call__(self, observations: Floats, masks: Flags) -> Numbers:
        return self.agent(observations, masks)


class League:
    """The newest `pool` versions. Only a few play at a time, so that inference comes in large batches."""

    def __init__(self, config: SelfPlayConfig) -> None:
        self.config = config
        self.versions: list[Weights] = []
        self.places: list[PastSelf] = []

    def new_places(self, rules: BaseRules) -> list[PastSelf]:
        places = [PastSelf(rules) for _ in range(self.config.seated)]
        self.places += places
        return places

    def add(self, weights: Weights) -> None:
        if self.places:
            self.versions = [*self.versions, weights][-self.config.pool :]

    def fill_places(self, random: np.random.Generator) -> None:
        """Draw a version for each place: half the time the newest, and otherwise any."""
        for place in self.places:
            version = self.versions[-1 if random.random() < 0.5 else random.integers(len(self.versions))]
            place.agent = LearnedAgent(version, place.rules, "self", int(random.integers(2**62)), sample=True)
