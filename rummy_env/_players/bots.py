"""A house bot as a player."""

from typing import Self

import numpy as np

from rummy_env._engine import kernels
from rummy_env._players.player import Player, Turns, require_move
from rummy_env._support.arrays import Numbers
from rummy_env._support.seeds import key_of
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules


class HouseBot(Player):
    """At a table it takes its chance from the table's stream, and in `act` from a stream of its own."""

    _key, _calls = key_of(0, "bot"), 0

    def __init__(self, name: str, rules: BaseRules, seed: int | None = 0) -> None:
        spec = spec_of(rules)
        self.bot = spec.bot_number(name)
        self.name, self._key = spec.bots[self.bot], key_of(seed, "bot")

    def choose(self, turns: Turns) -> Numbers:
        actions, array = np.empty_like(turns.rows), turns.array
        spec_of(array.rules).kernel(kernels.house_moves)(array.tables, turns.rows, self.bot, actions)
        return actions

    def move(self, game: Game, starts: bool, learner: int | None = None) -> int:
        episode = episode_of(game)
        return episode.spec.kernel(kernels.house_move_one)(episode.tables, self.bot)

    def act(self, game: Game) -> int:
        require_move(game)
        self._calls += 1
        episode = episode_of(game)
        number = episode.spec.bot_number(self.name)
        return episode.spec.kernel(kernels.bot_move_with)(episode.tables, number, self._key, self._calls)

    def seek(self, place: int) -> None:
        self._calls = place

    def for_tables(self, rules: BaseRules) -> Self:
        """Each game has its own bot of this name."""
        number = spec_of(rules).bot_number(self.name)
        return self if number == self.bot else self.replaced(bot=number)
