"""Players from outside this package, with the `name` and `act` that our own have."""

from typing import Any

import numpy as np

from rummy_env._players import ModelPolicy, Player, PlayerLike, Turns, as_player, require_move
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game
from rummy_env.rules import BaseRules


class ExternalAgent(Player):
    """Its `act` never shows it a hidden card. `sample` is None if it picks its moves in a way of its own."""

    def __init__(self, source: PlayerLike, rules: BaseRules, name: str | None = None) -> None:
        self.player = as_player(source, rules)
        self.name = self.player.name = name or self.player.name
        self.version = getattr(source, "version", None)
        self.needs_history = self.player.needs_history
        self._policy: Any = getattr(self.player, "policy", None)
        self.sample = {ModelPolicy: False, _DrawnMoves: True}.get(type(self._policy))

    def drawing(self, rules: BaseRules, seed: int) -> "ExternalAgent":
        """For a live model, a twin that draws its moves."""
        return (
            ExternalAgent(_DrawnMoves(self._policy, seed), rules, self.name) if self.sample is False else self
        )

    def moves(self, turns: Turns) -> Numbers:
        return self.player.moves(turns)

    def move(self, game: Game, starts: bool) -> int:
        return self.player.move(game, starts)

    def act(self, game: Game) -> int:
        require_move(game)
        return self.move(game, starts=all(move.player != game.player for move in game.history(0)))

    def __getattr__(self, name: str) -> Any:
        """`probabilities` and `values`, if the player has them."""
        if name not in ("probabilities", "values"):
            raise AttributeError(name)
        return getattr(self._policy, name)


class _DrawnMoves:
    def __init__(self, model: ModelPolicy, seed: int) -> None:
        self.probabilities, self.values = model.probabilities, model.values
        self._random = np.random.default_rng(derive_seed(seed, "agent"))

    def __call__(self, observations: Floats, masks: Flags) -> Numbers:
        """The largest ratio of a probability to an exponential draw picks each move with its probability."""
        chances = self.probabilities(observations, masks) * masks
        return (chances / self._random.exponential(size=chances.shape)).argmax(axis=1)
