"""What DQN and Monte Carlo share: our networks read as action values, and tables whose inputs carry masks."""

import numpy as np
import torch
from torch import Tensor, nn

from rummy_agents._benchmarking.learners.settings import ValueSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.in_torch import build_network, legal_logits, weights_of
from rummy_agents._networks.moves import NO_ACTION, legal_lists
from rummy_agents._training.arena import Arena
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import require
from rummy_env._support.seeds import derive_seed
from rummy_env.games import REWARDS, encoding_of
from rummy_env.players import LearnerTables

MAX_GRADIENT_NORM = 10
ILLEGAL = -1e8  # The value of a move that the mask forbids.


class MaskedArena(Arena):
    """Each row of inputs ends with its mask, eight actions to a number, so any buffer keeps the masks too."""

    def __init__(self, trial: Trial, settings: ValueSettings, encoding: str) -> None:
        task, self._trial = trial.task, trial
        reward = REWARDS.index(task.reward)
        tables = LearnerTables(
            task.rules, settings.tables, trial.opponents(), reward=reward, encoding=encoding
        )
        trial._encodings.add(encoding)
        super().__init__([tables], trial.seed, settings.reward_scale)

    def reset(self) -> Floats:
        return self._with_masks(super().reset())

    def step(self, actions: Numbers) -> tuple[Floats, Floats, Flags]:
        self._trial.spend(self.size)
        inputs, rewards, ended = super().step(actions)
        return self._with_masks(inputs), rewards, ended

    def _with_masks(self, inputs: Floats) -> Floats:
        return np.concatenate([inputs, np.packbits(self.masks, axis=1)], axis=1)


class ActionValues(nn.Module):
    """A move's value is the network's value output plus the move's logit, less the legal moves' mean.

    The best move is therefore the one with the highest logit, and the weights play as any others do.
    """

    def __init__(self, trial: Trial, settings: ValueSettings) -> None:
        super().__init__()
        self._task, self._settings = trial.task, settings
        seed = derive_seed(trial.seed, "network")
        self.network = build_network(trial.task.rules, seed, **settings.network.model_dump())
        self._actions = encoding_of(trial.task.rules, self.network.encoding).action_count

    def listed(self, rows: Tensor) -> tuple[Numbers, Tensor]:
        """Each row's legal moves, and their values."""
        split = rows.shape[1] - _mask_bytes(self._actions)
        lists = legal_lists(np.unpackbits(rows[:, split:].numpy().astype(np.uint8), axis=1).view(np.bool_))
        logits, value = legal_logits(self.network, rows[:, :split].contiguous(), lists)
        legal = torch.as_tensor(lists != NO_ACTION)
        mean = (logits * legal).sum(1, keepdim=True) / legal.sum(1, keepdim=True)
        return lists, (value[:, None] + logits - mean).masked_fill(~legal, ILLEGAL)

    def of_moves(self, rows: Floats, actions: Numbers) -> Tensor:
        """The value of one legal move in each row."""
        lists, values = self.listed(torch.as_tensor(rows))
        return values.gather(1, torch.as_tensor((lists == actions[:, None]).argmax(axis=1))[:, None])[:, 0]

    def choose(self, rows: Floats, exploration: float, random: np.random.Generator) -> Numbers:
        """Each row's best legal move or, with the chance `exploration`, any legal move."""
        with torch.no_grad():
            lists, values = self.listed(torch.as_tensor(rows))
        any_legal = random.integers((lists != NO_ACTION).sum(axis=1))
        places = np.where(random.random(len(rows)) < exploration, any_legal, values.numpy().argmax(axis=1))
        return lists[np.arange(len(rows)), places]

    def agent(self, name: str, steps: int) -> LearnedAgent:
        task, finite = self._task, all(parameter.isfinite().all() for parameter in self.parameters())
        require(finite, f"Training diverged at step {steps:,}: lower the learning rate or the reward scale")
        weights = weights_of(self.network, [task.rules], [task.reward], self._settings.reward_scale, steps)
        return LearnedAgent(weights, task.rules, name)


def exploration_at(settings: ValueSettings, trial: Trial) -> float:
    """The chance of a random move, which falls from 1 over the first part of the budget."""
    spent = 1 - trial.steps_left / trial.task.steps
    return float(np.interp(spent, [0, settings.exploration_share], [1, settings.exploration]))


def _mask_bytes(actions: int) -> int:
    return -(-actions // 8)
