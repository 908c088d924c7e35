"""PettingZoo environments: agent by agent, and parallel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from rummy_env._support.checks import IllegalMoveError, flag, unknown
from rummy_env.envs.settings import Settings
from rummy_env.envs.single import SingleTable
from rummy_env.render._renderer import RENDER_MODES, STEPS_A_SECOND

Observation = dict[str, Any]


class _AllSeats(SingleTable):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(settings := Settings(**keywords))
        self.metadata = {
            "name": settings.spec.version,
            "render_modes": RENDER_MODES,
            "render_fps": STEPS_A_SECOND,
            "is_parallelizable": False,  # The usual conversion is wrong for turns: use `parallel_env`.
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        mask_shape = (settings.encoding.action_count,)
        self.observation_spaces = {
            agent: spaces.Dict(
                {
                    "observation": settings.observation_space(),
                    "action_mask": spaces.Box(0, 1, mask_shape, np.int8),
                }
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: settings.action_space() for agent in self.possible_agents}
        self.state_space = spaces.Box(0, 1, (settings.spec.state_size(self.rules.players),), np.float32)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def _each(self, value: Any) -> dict[str, Any]:
        return dict.fromkeys(self.possible_agents, value)


class RummyAECEnv(_AllSeats, AECEnv):
    """One agent acts at a time, several times in a row within its turn.

    It checks the order of calls itself, so it needs none of PettingZoo's wrappers, which are slow.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed, options)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[self.game.player]
        self._skip_agent_selection = None
        self.rewards, self._cumulative_rewards = self._each(0.0), self._each(0.0)
        self.terminations, self.truncations = self._each(False), self._each(False)
        self.infos = {agent: self._info() for agent in self.agents}
        self._just_paid = False

    def observe(self, agent: str) -> Observation:
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        observation, mask = self._view(self._seats[agent])
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        if self._ended and self.agents:
            if action is not None:
                raise IllegalMoveError("The episode is over: step each agent with None, or call reset()")
            self._was_dead_step(None)
            return
        rewards = self._move(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        if rewards is not None:
            self.rewards = dict(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()
            self.terminations = self._each(self._ended)
        elif self._just_paid:
            self.rewards = self._each(0.0)
        if rewards is not None or self._just_paid:
            self.infos = {agent: self._info() for agent in self.agents}
            self._just_paid, self._blocked = rewards is not None, False
        self.agent_selection = self.possible_agents[self.game.player]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self.game  # noqa: B018 - raises before the first reset
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection


class RummyParallelEnv(_AllSeats, ParallelEnv):
    """Every agent gives an action at each step, and only that of the player to move counts.

    A waiting agent's mask allows action 0 alone. `info["active"]` tells who is to move.
    """

    _mask_in_info = True

    def __init__(self, mask_in_info: bool = True, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._mask_in_info = flag("mask_in_info", mask_in_info)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Any]]:
        self._begin(seed, options)
        self.agents = self.possible_agents.copy()
        return self._views()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        mover = self.possible_agents[self.game.player]
        if not self._ended and (not isinstance(actions, dict) or mover not in actions):
            raise IllegalMoveError(f"{mover} is to move, so actions must be a dict that has an action for it")
        self._blocked = False
        rewards = self._move(None if self._ended else actions[mover]) or [0.0] * self.rules.players
        observations, infos = self._views()
        if self._ended:
            self.agents = []
        by_agent = dict(zip(self.possible_agents, rewards, strict=True))
        return observations, by_agent, self._each(self._ended), self._each(False), infos

    def _views(self) -> tuple[dict[str, Observation], dict[str, Any]]:
        observations, infos = {}, {}
        for agent, seat in self._seats.items():
            observation, mask = self._view(seat)
            active = seat == self.game.player and not self._ended
            mask[0] |= not active
            observations[agent] = {"observation": observation, "action_mask": mask}
            infos[agent] = {**self._info(), "active": active}
            if self._mask_in_info:
                infos[agent]["action_mask"] = mask.copy()
        return observations, infos
