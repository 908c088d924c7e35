"""The Gymnasium environment: one seat at one table, with opponents in the others."""

from typing import Any

import gymnasium
import numpy as np

from rummy_env._engine.lineups import LINEUP, MAX_REDEALS, draw_lineups
from rummy_env._players.learner import interrupted, never_moves
from rummy_env._players.opponents import OpponentPool
from rummy_env._support.arrays import Flags, Floats
from rummy_env._support.checks import whole_number
from rummy_env._upgrade import one_seat_state
from rummy_env.envs.settings import Settings
from rummy_env.envs.single import SingleTable
from rummy_env.game import episode_of
from rummy_env.players import Opponents, PlayerLike
from rummy_env.render._renderer import RENDER_MODES, STEPS_A_SECOND

_ONLY_TABLE = np.zeros(1, np.int64)


class RummyEnv(SingleTable, gymnasium.Env[Floats, Any]):
    """Under one seed, it plays the same episodes as table 0 of the vector environments."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": STEPS_A_SECOND}  # noqa: RUF012

    def __init__(self, opponent: Opponents = "greedy", seat: int | None = None, **keywords: Any) -> None:
        super().__init__(settings := Settings(**keywords))
        self.observation_space, self.action_space = settings.observation_space(), settings.action_space()
        self._opponents = OpponentPool(opponent, self.rules, settings.seat(seat))
        self._lineup = np.zeros(1, LINEUP)
        self.seat = 0  # The learner's, in this episode.

    __setstate__ = one_seat_state

    @property
    def opponents(self) -> list[tuple[PlayerLike, float]]:
        """The pool that opponents are drawn from, as `(player, weight)`."""
        return self._opponents.entries.copy()

    @opponents.setter
    def opponents(self, opponent: Opponents) -> None:
        """For Tianshou's vector environments, which can set an attribute but cannot call a method."""
        self.set_opponents(opponent)

    def set_opponents(self, opponent: Opponents) -> None:
        """Use these opponents from the next episode on."""
        self._opponents.replace(opponent, self._lineup["occupants"][:, : self.rules.players])
        self._seated = self._opponents.seated(self._lineup, _ONLY_TABLE)[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        gymnasium.Env.reset(self, seed=None if seed is None else whole_number("seed", seed, 0))
        for attempt in range(MAX_REDEALS + 1):
            self._begin(None if attempt else seed, options)
            self._moved: set[int] = set()
            self._unpaid = self._earned = 0.0
            self._let_opponents_move()
            if not self._ended:
                self._blocked = False
                return self._look()
        raise never_moves()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if not self._ended and self.game.player != self.seat:
            raise interrupted()
        self._blocked = False
        self._collect(self._move(action))
        self._let_opponents_move()
        reward, self._unpaid = self._unpaid, 0.0
        self._earned += reward
        observation, info = self._look()
        return observation, reward, self._ended, False, info

    def action_masks(self) -> Flags:
        """The learner's legal actions, as MaskablePPO asks for them."""
        return self._view(self.seat)[1].view(np.bool_)

    def _view(self, seat: int) -> tuple[Any, Any]:
        observation, mask = super()._view(seat)
        # A softmax over no actions is NaN, and a vector of environments asks for one more action.
        mask[0] |= self._ended
        return observation, mask

    def _take_seats(self) -> None:
        tables = episode_of(self.game).tables
        self._settings.spec.kernel(draw_lineups)(tables, self._lineup, self._opponents.draw)
        self.seat = int(self._lineup["learner"][0])
        self._seated = self._opponents.seated(self._lineup, _ONLY_TABLE)[0]

    def _let_opponents_move(self) -> None:
        game, occupants = self.game, self._lineup["occupants"][0]
        while not self._ended and (seat := game.player) != self.seat:
            action = self._opponents.players[occupants[seat]].move(game, seat not in self._moved, self.seat)
            self._moved.add(seat)
            self._collect(self._play(episode_of(game), action))

    def _collect(self, rewards: list[float] | None) -> None:
        if rewards is not None:
            self._unpaid += rewards[self.seat]

    def _look(self) -> tuple[Floats, dict[str, Any]]:
        observation, mask = self._view(self.seat)
        results = {"opponents": self._seated.copy(), "episode_reward": self._earned}
        return observation, {**self._info(), "action_mask": mask, "seat": self.seat, **results}
