"""Self-play: the learner's past versions, and which of them sit at each group of tables."""

import copy

import numpy as np
import torch
from torch import Tensor

from rummy_agents._networks.in_torch import Network, legal_logits
from rummy_agents._networks.moves import legal_lists
from rummy_agents._networks.own import load_tensors
from rummy_agents._networks.weights import Weights
from rummy_agents._training.config import SelfPlayConfig
from rummy_env._support.arrays import Flags, Floats, Numbers


class PastSelf:
    """A policy that draws its moves as one past version would, for many tables at once."""

    name = "self"

    def __init__(self, network: Network) -> None:
        self.encoding, self._network = network.encoding, copy.deepcopy(network)
        self.history_length = network.history_length
        self.version: Weights | None = None

    def become(self, version: Weights, seed: int) -> None:
        if version is not self.version:
            load_tensors(self._network, version.tensors)
        self.version, self._random = version, np.random.default_rng(seed)

    @torch.no_grad()
    def __call__(self, observations: Floats, masks: Flags, last_moves: Numbers | None = None) -> Numbers:
        lists = legal_lists(masks)
        logits, _ = legal_logits(self._network, observations, lists, last_moves)
        return lists[np.arange(len(lists)), sample_indices(logits, self._random)]


class League:
    """The newest `pool` versions. Only a few play at a time, so that inference comes in large batches."""

    def __init__(self, config: SelfPlayConfig, network: Network) -> None:
        self.config, self._network = config, network
        self.versions: list[Weights] = []
        self.opponents: list[PastSelf] = []

    def new_opponents(self) -> list[PastSelf]:
        opponents = [PastSelf(self._network) for _ in range(self.config.seated)]
        self.opponents += opponents
        return opponents

    def add(self, weights: Weights) -> None:
        if self.opponents:
            self.versions = [*self.versions, weights][-self.config.pool :]

    def seat_versions(self, random: np.random.Generator) -> None:
        """Draw a version for each opponent: half the time the newest, and otherwise any."""
        for opponent in self.opponents:
            version = self.versions[-1 if random.random() < 0.5 else random.integers(len(self.versions))]
            opponent.become(version, int(random.integers(2**62)))


def sample_indices(logits: Tensor, random: np.random.Generator) -> Numbers:
    """An index into each row, drawn from the softmax of the logits."""
    sums = logits.softmax(1).cpu().numpy().cumsum(axis=1)
    return (sums < random.random((len(sums), 1), np.float32) * sums[:, -1:]).sum(axis=1)
