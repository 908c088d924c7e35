"""The training loop: play a rollout, then learn from it, by imitation at first and by PPO after that."""

import copy
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.in_torch import Network, build_network, legal_logits, weights_of
from rummy_agents._networks.moves import NO_ACTION, legal_lists
from rummy_agents._networks.own import load_tensors
from rummy_agents._networks.weights import Weights
from rummy_agents._players.agent import AgentPool
from rummy_agents._players.loading import resolve_opponents
from rummy_agents._training.arena import Arena
from rummy_agents._training.checks import require_trainable, starting_tensors
from rummy_agents._training.config import SELF, Config, Group
from rummy_agents._training.league import League, sample_indices
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_agents._training.resources import keep_freed_memory, usable_device, use_threads
from rummy_agents._training.roster import Roster
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import require
from rummy_env._support.seeds import derive_seed
from rummy_env.games import REWARDS
from rummy_env.players import LearnerTables, Player, PlayerLike

_MAX_GRADIENT_NORM = 0.5


class Rollout(NamedTuple):
    """A row for each of the learner's decisions."""

    inputs: Floats
    lists: Numbers  # The legal actions.
    last_moves: Numbers  # As many as the network asks for, which may be none.
    action_indices: Numbers  # Where the chosen action is in its list.
    log_probs: Floats  # Of the chosen action.
    advantages: Floats
    returns: Floats


class Trainer:
    """An update depends only on the weights, the optimiser, the league, the tables, `ahead` and `steps`.

    Every generator is seeded afresh from the step count, so a checkpoint needs to hold nothing else.
    `opponents` are live players, with or without weights, to take the place of the config's.
    """

    def __init__(
        self, config: Config, opponents: AgentPool | None = None, roster: Roster | None = None
    ) -> None:
        self.config, self.roster, self.steps = config, roster or Roster(config), 0
        self.ahead: Rollout | None = None  # With `overlap`: played already, for the next update.
        self._device, seed = usable_device(config.device), derive_seed(config.seed, "network")
        self.network = build_network(config.main_rules, seed, **config.network.model_dump()).to(self._device)
        self.optimizer = make_optimizer(config.ppo.optimizer, self.network.parameters())
        require_trainable(config, self.weights(), self.network.history_length)
        self.league = League(config.self_play, self.network)
        self._players: list[Player] = []
        self._cancelled = False  # It tells the second thread of `overlap` to stop.
        self._teachers = [self._player(config.imitation.teacher, group) for group in config.groups]
        history = config.imitation.steps > 0 and self._teachers[0].needs_history
        history = history or self.network.history_length > 0
        groups = [self._seat(group, opponents, history) for group in config.groups]
        ppo = config.ppo
        self.arena = Arena(groups, config.seed, ppo.reward_scale, ppo.win_bonus)
        keep_freed_memory()

    def start(self) -> None:
        """Begin a new run, where a resumed one would be restored from a checkpoint."""
        self.load_first_weights()
        self.deal()

    def load_first_weights(self) -> None:
        if self.config.start_from is not None:
            tensors = starting_tensors(self.config.start_from, self.config, self.roster, self.weights())
            load_tensors(self.network, tensors)

    def deal(self) -> None:
        self.league.add(self.weights())
        self._reseed()
        self.arena.reset()
        with torch.no_grad():  # So that a faulty network of the user's shows now.
            legal_logits(self.network, *self._decisions())

    def update(self) -> dict[str, Any]:
        """Play `ppo.rollout` steps at every table and learn from them. Gives a row of the log."""
        random, imitating = self._reseed(), self.is_imitating
        rollout, self.ahead = self.ahead or self._play(self.network, random), None
        if imitating:
            metrics = self._imitation_update(rollout, random)
        elif self.config.overlap and self.steps + self.config.steps_an_update < self.config.steps:
            metrics = self._ppo_update_with_overlap(rollout, random)
        else:
            metrics = self._ppo_update(rollout, random)
        self.steps += self.config.steps_an_update
        finite = all(parameter.isfinite().all() for parameter in self.network.parameters())
        require(
            finite, f"Training diverged at step {self.steps:,}: lower the learning rate or the reward scale"
        )
        if imitating:
            self.league.versions.clear()
        if imitating or self.just_passed(self.config.self_play.every):
            self.league.add(self.weights())
        stage = "imitation" if imitating else "ppo"
        return {"steps": self.steps, "stage": stage, **self.arena.take_totals(), **metrics}

    @torch.no_grad()
    def _play(self, network: Network, random: np.random.Generator) -> Rollout:
        """The network draws its moves, or in imitation the teacher chooses them."""
        arena, ppo, steps = self.arena, self.config.ppo, []
        inputs = np.empty((ppo.rollout, arena.size, arena.input_size), np.float32)
        for time in range(ppo.rollout):
            inputs[time], lists, last_moves = self._decisions()
            logits, values = legal_logits(network, arena.inputs, lists, last_moves)
            if self.is_imitating:
                indices = (lists == arena.moves_of(self._teachers)[:, None]).argmax(axis=1)
            else:
                indices = sample_indices(logits, random)
            chosen = np.arange(arena.size), indices
            _, rewards, ended = arena.step(lists[chosen])
            log_probs = logits.log_softmax(1).cpu().numpy()[chosen]
            steps.append((lists, last_moves, indices, log_probs, values.cpu().numpy(), rewards, ended))
        last_values = legal_logits(network, *self._decisions())[1].cpu().numpy()

        all_lists, histories, *columns = zip(*steps, strict=True)
        indices, log_probs, estimates, rewards, ended = map(np.array, columns)
        advantages = estimate_advantages(rewards, ended, estimates, last_values, ppo.gamma, ppo.gae_lambda)
        flat: Any = (column.ravel() for column in (indices, log_probs, advantages, advantages + estimates))
        return Rollout(
            inputs.reshape(-1, arena.input_size), _stacked(all_lists), np.concatenate(histories), *flat
        )

    def _decisions(self) -> tuple[Floats, Numbers, Numbers]:
        """The network's inputs at every table, the legal actions, and the last moves."""
        arena = self.arena
        return arena.inputs, legal_lists(arena.masks), arena.last_moves(self.network.history_length)

    def _ppo_update(self, rollout: Rollout, random: np.random.Generator) -> dict[str, float]:
        """PPO. The learning rate falls to 0 over the run, and the entropy bonus to `final_entropy`."""
        config, ppo, metrics = self.config, self.config.ppo, []
        remaining = (config.steps - self.steps) / (config.steps - config.imitation.steps)
        final = ppo.entropy if ppo.final_entropy is None else ppo.final_entropy
        entropy_weight = final + remaining * (ppo.entropy - final)
        for batch in _minibatches(rollout, ppo.minibatch, ppo.epochs, random):
            require(not self._cancelled, "The update was cancelled")
            log_probs, entropy, value_loss = self._evaluate_actions(batch)
            advantages = self._tensor(batch.advantages)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            log_ratios = log_probs - self._tensor(batch.log_probs)
            ratios = log_ratios.exp()
            clipped = ratios.clamp(1 - ppo.clip, 1 + ppo.clip)
            policy_loss = -torch.min(advantages * ratios, advantages * clipped).mean()
            loss = policy_loss + ppo.value_weight * value_loss - entropy_weight * entropy
            descend(self.optimizer, loss, ppo.learning_rate * remaining, _MAX_GRADIENT_NORM)
            with torch.no_grad():
                moved = (ratios - 1 - log_ratios).mean(), (ratios != clipped).float().mean()
                metrics.append(torch.stack([policy_loss, value_loss, entropy, *moved]))
        means = _means(metrics, "policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction")
        variance = float(rollout.returns.var()) or float("nan")
        return means | {"explained_variance": 1 - float(rollout.advantages.var()) / variance}

    def _ppo_update_with_overlap(self, rollout: Rollout, random: np.random.Generator) -> dict[str, float]:
        """Learn on a second thread, while a copy of the network as it was plays the next rollout."""
        player, (shuffles,) = copy.deepcopy(self.network), random.spawn(1)
        with ThreadPoolExecutor(1, initializer=use_threads, initargs=(self.config.threads,)) as second:
            learning = second.submit(self._ppo_update, rollout, shuffles)
            try:
                self.ahead = self._play(player, random)
                return learning.result()
            except BaseException:
                self._cancelled = True
                raise

    def _imitation_update(self, rollout: Rollout, random: np.random.Generator) -> dict[str, float]:
        """Learn the teacher's moves, and what they earn."""
        ppo, imitation, metrics = self.config.ppo, self.config.imitation, []
        for batch in _minibatches(rollout, ppo.minibatch // 4 + 1, 1, random):
            log_probs, entropy, value_loss = self._evaluate_actions(batch)
            policy_loss = -log_probs.mean()
            loss = policy_loss + ppo.value_weight * value_loss - imitation.entropy * entropy
            descend(self.optimizer, loss, imitation.learning_rate, _MAX_GRADIENT_NORM)
            metrics.append(torch.stack([policy_loss, value_loss, entropy]).detach())
        return _means(metrics, "policy_loss", "value_loss", "entropy")

    def _evaluate_actions(self, batch: Rollout) -> tuple[Tensor, Tensor, Tensor]:
        """Under the present weights: the chosen actions' log-probabilities, entropy and value loss."""
        logits, values = legal_logits(self.network, batch.inputs, batch.lists, batch.last_moves)
        log_probs = logits.log_softmax(1)
        entropy = -(logits.softmax(1) * log_probs).sum() / len(logits)
        value_loss = (values - self._tensor(batch.returns)).square().mean()
        return log_probs.gather(1, self._tensor(batch.action_indices)[:, None])[:, 0], entropy, value_loss

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    @property
    def is_imitating(self) -> bool:
        return self.steps < self.config.imitation.steps

    @property
    def is_done(self) -> bool:
        return self.steps >= self.config.steps

    def just_passed(self, every: int) -> bool:
        """Whether the last update crossed a multiple of `every` steps."""
        return self.steps // every > (self.steps - self.config.steps_an_update) // every

    def weights(self) -> Weights:
        config, ppo = self.config, self.config.ppo
        rules, rewards = zip(*((group.rules, group.reward) for group in config.groups), strict=True)
        return weights_of(
            self.network, rules, rewards, ppo.reward_scale, self.steps, config.takes_wins, ppo.win_bonus
        )

    def agent(self, name: str = "learner") -> LearnedAgent:
        return LearnedAgent(self.weights(), self.config.main_rules, name)

    def _reseed(self) -> np.random.Generator:
        random = np.random.default_rng(derive_seed(self.config.seed, f"update {self.steps}"))
        self.league.seat_versions(random)
        for player in self._players:
            player.seek(self.steps << 20)
        return random

    def _player(self, spec: str, group: Group) -> Player:
        player = self.roster.player(spec, group.rules, derive_seed(self.config.seed, "opponents"))
        self._players.append(player)
        return player

    def _seat(self, group: Group, live: AgentPool | None, history: bool) -> LearnerTables:
        opponents: list[tuple[PlayerLike, float]] = []
        if live is not None:
            opponents += resolve_opponents(live, group.rules, self.config.seed)
        for spec, weight in group.opponents.items() if live is None else ():
            players = self.league.new_opponents() if spec == SELF else [self._player(spec, group)]
            opponents += [(player, weight / len(players)) for player in players]
        reward = REWARDS.index(group.reward)
        return LearnerTables(
            group.rules,
            group.tables,
            opponents,
            reward=reward,
            history=history,
            encoding=self.network.encoding,
        )


def estimate_advantages(
    rewards: Floats, ended: Flags, values: Floats, last_values: Floats, gamma: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimation, with a row for each step and a column for each table."""
    advantages, later, next_values = np.empty_like(values), np.zeros_like(last_values), last_values
    for time in reversed(range(len(values))):
        discount = np.float32(gamma) * ~ended[time]
        later = rewards[time] + discount * (next_values + gae_lambda * later) - values[time]
        advantages[time], next_values = later, values[time]
    return advantages


def _stacked(lists: tuple[Numbers, ...]) -> Numbers:
    """Every step's lists, padded to one width."""
    stack = np.full((len(lists), len(lists[0]), max(step.shape[1] for step in lists)), NO_ACTION)
    for padded, step in zip(stack, lists, strict=True):
        padded[:, : step.shape[1]] = step
    return stack.reshape(-1, stack.shape[2])


def _minibatches(rollout: Rollout, size: int, epochs: int, random: np.random.Generator) -> Iterator[Rollout]:
    """Equal parts, so that no last one is too small to normalise."""
    steps = len(rollout.action_indices)
    for _ in range(epochs):
        for rows in np.array_split(random.permutation(steps), max(1, steps // size)):
            yield Rollout._make(column.take(rows, axis=0) for column in rollout)


def _means(metrics: list[Tensor], *names: str) -> dict[str, float]:
    return dict(zip(names, torch.stack(metrics).mean(0).tolist(), strict=True))
