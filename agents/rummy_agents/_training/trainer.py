"""The learner: imitation, then MaskablePPO, one update at a time."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.in_torch import build_network, weights_of
from rummy_agents._networks.weights import Weights
from rummy_agents._players.agent import Agent, AgentPool
from rummy_agents._players.loading import load, resolve_opponents
from rummy_agents._training.arena import Arena
from rummy_agents._training.config import SELF, Config, Group
from rummy_agents._training.league import League
from rummy_agents._training.policy import ListBuffer, ListPolicy
from rummy_env._games import REWARDS
from rummy_env._players import LearnerTables, PlayerLike
from rummy_env._support.checks import InputError, require
from rummy_env._support.memory import require_memory
from rummy_env._support.seeds import derive_seed

# Our name for each figure that MaskablePPO logs.
_PPO_FIGURES = {
    "policy_loss": "train/policy_gradient_loss",
    "value_loss": "train/value_loss",
    "approx_kl": "train/approx_kl",
    "clip_fraction": "train/clip_fraction",
    "explained_variance": "train/explained_variance",
}


class Trainer:
    """An update depends only on the weights, the optimiser, the league, the tables and the step count.

    Every generator is seeded afresh from the step count, so a checkpoint needs to hold nothing else.
    `opponents` are live players, with or without weights, to take the place of the config's.
    """

    def __init__(self, config: Config, opponents: AgentPool | None = None) -> None:
        self.config, self.steps = config, 0
        self.league = League(config.self_play)
        self._random = np.random.default_rng()
        self._stateful: list[Any] = []
        self._teachers = [self._player(config.imitation.teacher, group) for group in config.groups]
        history = config.imitation.steps > 0 and getattr(self._teachers[0], "needs_history", False)
        groups = [self._seat(group, opponents, history) for group in config.groups]
        ppo = config.ppo
        self.arena = Arena(groups, config.network.kind, config.seed, ppo.reward_scale, ppo.win_bonus)
        rollout = f"A rollout of {config.steps_an_update:,} steps (tables times ppo.rollout)"
        require_memory(4 * config.steps_an_update * self.arena.input_size, rollout)
        _keep_freed_memory()
        with torch.random.fork_rng([]):
            torch.manual_seed(derive_seed(config.seed, "network") % 2**63)
            self.network = build_network(config.main_rules, **config.network.model_dump())
        self._model = self._maskable_ppo()
        self.policy: Any = self._model.policy

    def start(self) -> None:
        """Begin a new run, where a resumed one would be restored from a checkpoint."""
        if self.config.start_from is not None:
            self._copy_weights(self.config.start_from)
        self.league.add(self.weights())
        self._reseed()
        self.continue_from(self.arena.reset())

    def continue_from(self, inputs: Any) -> None:
        self._model._last_obs = inputs
        self._model._last_episode_starts = np.zeros(len(inputs), np.bool_)
        _, self._callback = self._model._setup_learn(self.config.steps, reset_num_timesteps=False)

    @property
    def is_imitating(self) -> bool:
        return self.steps < self.config.imitation.steps

    @property
    def is_done(self) -> bool:
        return self.steps >= self.config.steps

    def just_passed(self, every: int) -> bool:
        """Whether the last update crossed a multiple of `every` steps."""
        return self.steps // every > (self.steps - self.config.steps_an_update) // every

    def update(self) -> dict[str, Any]:
        """Play `ppo.rollout` steps at every table and learn from them. Gives a row of the log."""
        self._reseed()
        imitating = self.is_imitating
        figures = self._imitate() if imitating else self._reinforce()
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
        return {"steps": self.steps, "stage": stage, **self.arena.take_totals(), **figures}

    def weights(self) -> Weights:
        config, rules = self.config, [group.rules for group in self.config.groups]
        return weights_of(self.network, rules, config.reward, config.ppo.reward_scale, self.steps)

    def agent(self, name: str = "learner") -> LearnedAgent:
        return LearnedAgent(self.weights(), self.config.main_rules, name)

    def _reinforce(self) -> dict[str, float]:
        model, config = self._model, self.config
        done = (self.steps - config.imitation.steps) / (config.steps - config.imitation.steps)
        model._current_progress_remaining = 1 - done
        model.collect_rollouts(self.arena, self._callback, model.rollout_buffer, config.ppo.rollout)
        model.train()
        logged = model.logger.name_to_value
        figures = {ours: float(logged[theirs]) for ours, theirs in _PPO_FIGURES.items()}
        return {**figures, "entropy": -float(logged["train/entropy_loss"])}

    def _imitate(self) -> dict[str, float]:
        """The teacher plays, and the network learns its moves and what they earn."""
        model, config, buffer = self._model, self.config, self._model.rollout_buffer
        buffer.reset()
        for _ in range(config.ppo.rollout):
            inputs, masks, actions = (
                model._last_obs,
                self.arena.action_masks(),
                self.arena.moves_of(self._teachers),
            )
            self.arena.step_async(actions)
            model._last_obs, rewards, dones, _ = self.arena.step_wait()
            starts, model._last_episode_starts = model._last_episode_starts, dones
            buffer.add(
                inputs, actions, rewards, starts, self._values(inputs), torch.zeros(1), action_masks=masks
            )
        buffer.compute_returns_and_advantage(self._values(model._last_obs), dones)

        optimizer, figures = self.policy.optimizer, []
        optimizer.param_groups[0]["lr"] = config.imitation.learning_rate
        for batch in buffer.get(config.ppo.minibatch // 4 + 1):
            values, log_chance, entropy = self.policy.evaluate_actions(
                batch.observations, batch.actions.long(), batch.action_masks
            )
            losses = -log_chance.mean(), (values.flatten() - batch.returns).square().mean(), entropy.mean()
            optimizer.zero_grad()
            (
                losses[0] + config.ppo.value_weight * losses[1] - config.imitation.entropy * losses[2]
            ).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), model.max_grad_norm)
            optimizer.step()
            figures.append([loss.item() for loss in losses])
        return dict(
            zip(("policy_loss", "value_loss", "entropy"), np.mean(figures, axis=0).tolist(), strict=True)
        )

    def _values(self, inputs: Any) -> torch.Tensor:
        with torch.no_grad():
            return self.policy.predict_values(torch.as_tensor(inputs, device=self._model.device))

    def _reseed(self) -> None:
        seed = derive_seed(self.config.seed, f"update {self.steps}")
        self._random.bit_generator.state = np.random.PCG64(seed).state
        self.league.fill_places(self._random)
        for player in self._stateful:
            player.seek(self.steps << 20)

    def _player(self, spec: str, group: Group) -> Agent:
        player = load(spec, group.rules, derive_seed(self.config.seed, "opponents"))
        if hasattr(player, "seek"):
            self._stateful.append(player)
        return player

    def _seat(self, group: Group, live: AgentPool | None, history: bool) -> LearnerTables:
        opponents: list[tuple[PlayerLike, float]] = []
        if live is not None:
            opponents += resolve_opponents(live, group.rules, self.config.seed)
        for spec, weight in group.opponents.items() if live is None else ():
            players = self.league.new_places(group.rules) if spec == SELF else [self._player(spec, group)]
            opponents += [(player, weight / len(players)) for player in players]
        reward = REWARDS.index(self.config.reward)
        return LearnerTables(group.rules, group.tables, opponents, reward=reward, history=history)

    def _maskable_ppo(self) -> MaskablePPO:
        ppo = self.config.ppo
        model = MaskablePPO(
            ListPolicy,
            self.arena,
            learning_rate=lambda remaining: ppo.learning_rate * remaining,
            n_steps=ppo.rollout,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            ent_coef=ppo.entropy,
            vf_coef=ppo.value_weight,
            rollout_buffer_class=ListBuffer,
            rollout_buffer_kwargs={"random": self._random},
            policy_kwargs={"network": self.network.to(_device(self.config.device)), "random": self._random},
            device=self.config.device,
        )
        model.set_logger(Logger(None, []))
        return model

    def _copy_weights(self, spec: str) -> None:
        agent = load(spec, self.config.main_rules)
        if not isinstance(agent, LearnedAgent):
            raise InputError(f"start_from needs weights, and {spec} has none")
        theirs, ours = agent.weights, self.weights()
        shapes = [
            {name: tensor.shape for name, tensor in weights.tensors.items()} for weights in (theirs, ours)
        ]
        fits = shapes[0] == shapes[1] and theirs.header.activation == ours.header.activation
        require(fits, f"start_from: the network of {spec} is not of the kind and widths in this config")
        self.network.load_state_dict({name: torch.tensor(tensor) for name, tensor in theirs.tensors.items()})


@contextlib.contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """Sums depend on the number of threads, and NumPy's and torch's pools would fight over the cores."""
    before = torch.get_num_threads()
    with threadpool_limits(1, "blas"):
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def _keep_freed_memory() -> None:
    """Spare each minibatch the page faults of fresh tensors.

    glibc hands freed memory back to the system until it has seen a block as large as this one freed.
    """
    np.empty(31 << 20, np.uint8)


def _device(name: str) -> torch.device:
    """Stable-Baselines3 would fall back to the CPU in silence."""
    try:
        return torch.zeros(1, device=name).cpu().new_zeros(1, device=name).device
    except Exception as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0][:200]}") from None
