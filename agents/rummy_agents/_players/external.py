"""Players from outside this package, with the `name` and `act` that our own have."""

from typing import Any

import numpy as np

from rummy_env._players import ModelPolicy, Player, PlayerLike, Turns, as_player, require_move
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game, episode_of
from rummy_env.rules import BaseRules

_MOVES_A_ROUND = 1000  # More than can pass between two moves of one seat.


class ExternalAgent(Player):
    """Its `act` never shows it a hidden card. `sample` is None if it picks its moves in a way of its own."""

    def __init__(self, source: PlayerLike, rules: BaseRules, name: str | None = None) -> None:
        self.player = as_player(source, rules)
        self.name = self.player.name = name or self.player.name
        self.version = getattr(source, "version", None)
        self.needs_history = self.player.needs_history
        self.encoding = self.player.encoding
        self._policy: Any = getattr(self.player, "policy", None)
        self.sample = {ModelPolicy: False, _DrawnMoves: True}.get(type(self._policy))

    def drawing(self, rules: BaseRules, seed: int) -> "ExternalAgent":
        """For a live model, a twin that draws its moves."""
        if not isinstance(self._policy, ModelPolicy):
            return self
        twin = ExternalAgent(_DrawnMoves(self._policy, seed), rules, self.name)
        twin.version = self.version
        return twin

    def moves(self, turns: Turns) -> Numbers:
        return self.player.moves(turns)

    def move(self, game: Game, starts: bool) -> int:
        return self.player.move(game, starts)

    def steps(self, turns: Turns) -> Numbers:
        return self.player.steps(turns)

    def actions(self, turns: Turns) -> Numbers:
        return self.player.actions(turns)

    def is_within_step(self, game: Game) -> bool:
        return self.player.is_within_step(game)

    def act(self, game: Game) -> int:
        require_move(game)
        recent = episode_of(game).entries(_MOVES_A_ROUND)
        return self.move(game, starts=all(player != game.player for _, player, *_ in recent))

    def __getattr__(self, name: str) -> Any:
        """`probabilities` and `values`, if the player has them."""
        if name not in ("probabilities", "values"):
            raise AttributeError(name)
        return getattr(self._policy, name)


class _DrawnMoves:
    def __init__(self, model: ModelPolicy, seed: int) -> None:
        self.probabilities, self.values = model.probabilities, model.values
        self.encoding = model.encoding
        self._random = np.random.default_rng(derive_seed(seed, "agent"))

    def __call__(self, observations: Floats, masks: Flags) -> Numbers:
        """The largest ratio of a probability to an exponential draw picks each move with its probability."""
        chances = self.probabilities(observations, masks) * masks
        return (chances / self._random.exponential(size=chances.shape)).argmax(axis=1)
