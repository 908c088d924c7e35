"""What the two vector environments share: the learner's tables, their masks, and rendering."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.lineups import Report
from rummy_env._players.learner import LearnerTables
from rummy_env._support.arrays import Flags, Floats
from rummy_env._support.checks import InputError, flag, require
from rummy_env._support.seeds import key_of
from rummy_env._tables import playable_games
from rummy_env.envs.settings import Settings
from rummy_env.game import Game
from rummy_env.players import Opponents, PlayerLike


class ManyTables:
    """A base for vector environments. With `history=True` the tables remember their moves."""

    def open_tables(
        self,
        size: int,
        opponent: Opponents,
        seat: int | None,
        history: bool,
        settings: Settings,
        restart_at_once: bool,
    ) -> None:
        require(
            settings.render_mode != "human",
            "render_mode='human' shows one table: for many, use 'rgb_array' or 'ansi'",
        )
        self._settings, self.rules = settings, settings.rules
        self._tables = LearnerTables(
            settings.rules,
            size,
            opponent,
            settings.seat(seat),
            settings.reward,
            settings.forgive_illegal,
            restart_at_once,
            flag("history", history),
            settings.encoding.name,
        )
        self._masks: Flags | None = None

    @property
    def encoding(self) -> str:
        return self._settings.encoding.name

    @property
    def opponents(self) -> list[tuple[PlayerLike, float]]:
        """The pool that opponents are drawn from, as `(player, weight)`."""
        return self._tables.opponents.entries.copy()

    def set_opponents(self, opponent: Opponents) -> None:
        """Use these opponents from each table's next episode on. An episode that is dealt keeps its own."""
        self._tables.set_opponents(opponent)

    def reset_tables(self, seed: int | None, games: Any = None) -> Report:
        """`games` is one game for all tables to start from, or one for each."""
        games = [] if games is None else playable_games(games, self.rules)
        size = self._tables.array.size
        require(len(games) in (0, 1, size), f"Give one game, or one for each of the {size} tables")
        report = self._tables.reset(key_of(seed) if seed is not None or self._masks is None else None, games)
        self._masks = report.masks
        return report

    def abandon_tables(self, chosen: Flags) -> Report:
        report = self._tables.abandon(chosen)
        self._masks = report.masks
        return report

    def step_tables(self, actions: Any, idle: Flags | None = None) -> Report:
        self._require_reset()
        report = self._tables.step(actions, idle)
        self._masks = report.masks
        if self._settings.forgive_illegal and report.illegal.any():
            self._settings.warn_of_forfeit()
        return report

    def _require_reset(self) -> Flags:
        if self._masks is None:
            raise InputError("The environment has no games yet: call reset() first")
        return self._masks

    def action_masks(self) -> Flags:
        """The learner's legal actions, with a row for each table."""
        return self._require_reset().copy()

    def states(self) -> Floats:
        """Each table's `Game.state()`."""
        self._require_reset()
        return self._tables.array.states()

    def last_moves(self, count: int) -> NDArray[np.int16]:
        """Each table's last `count` moves as the learner saw them: see `Batch.last_moves`."""
        self._require_reset()
        return self._tables.array.last_moves(count, self._tables.lineups["learner"])

    def game(self, table: int) -> Game:
        """A copy of one table's game."""
        self._require_reset()
        return self._tables.array.game(table)

    def finished_game(self, table: int) -> Game | None:
        """The last episode that ended at this table, with all its moves. Needs `history=True`."""
        return self._tables.array.finished_game(table)

    def _frames(self) -> list[Any]:
        renderer, seats = self._settings.renderer, self._tables.lineups["learner"].tolist()
        return [renderer and renderer.draw(self.game(row), seat) for row, seat in enumerate(seats)]
