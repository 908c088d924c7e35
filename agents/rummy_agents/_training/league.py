"""Self-play: the learner's past versions, and which of them sit at each group of tables."""

import copy

import numpy as np
import torch
from torch import Tensor

from rummy_agents._networks.in_torch import Network, listed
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
        self._device = next(network.parameters()).device
        self.version: Weights | None = None

    def become(self, version: Weights, seed: int) -> None:
        if version is not self.version:
            load_tensors(self._network, version.tensors)
        self.version, self._random = version, np.random.default_rng(seed)

    @torch.no_grad()
    def __call__(self, observations: Floats, masks: Flags) -> Numbers:
        lists = legal_lists(masks)
        logits, _ = listed(self._network, torch.as_tensor(observations, device=self._device), lists)
        return lists[np.arange(len(lists)), draw_places(logits, self._random)]


class League:
    """The newest `pool` versions. Only a few play at a time, so that inference comes in large batches."""

    def __init__(self, config: SelfPlayConfig, network: Network) -> None:
        self.config, self._network = config, network
        self.versions: list[Weights] = []
        self.places: list[PastSelf] = []

    def new_places(self) -> list[PastSelf]:
        places = [PastSelf(self._network) for _ in range(self.config.seated)]
        self.places += places
        return places

    def add(self, weights: Weights) -> None:
        if self.places:
            self.versions = [*self.versions, weights][-self.config.pool :]

    def fill_places(self, random: np.random.Generator) -> None:
        """Draw a version for each place: half the time the newest, and otherwise any."""
        for place in self.places:
            version = self.versions[-1 if random.random() < 0.5 else random.integers(len(self.versions))]
            place.become(version, int(random.integers(2**62)))


def draw_places(logits: Tensor, random: np.random.Generator) -> Numbers:
    """A place in each row, by the softmax of the logits."""
    sums = logits.softmax(1).cpu().numpy().cumsum(axis=1)
    return (sums < random.random((len(sums), 1), np.float32) * sums[:, -1:]).sum(axis=1)
