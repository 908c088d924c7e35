"""A player made from weights."""

from typing import Any

import numpy as np

from rummy_agents._networks.arrays import CardNetwork, Mlp
from rummy_agents._networks.moves import NO_ACTION, legal_lists
from rummy_agents._networks.weights import Weights
from rummy_env._games import spec_of
from rummy_env._games.one_deck.encodings import encoder_for
from rummy_env._players import require_move
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError, require
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game
from rummy_env.rules import BaseRules

_MAX_HAND = 11


class LearnedAgent:
    """Both a policy over batches and an object with `act(game)`. It takes its best move unless `sample`."""

    is_policy = True

    def __init__(
        self, weights: Weights, rules: BaseRules, name: str, seed: int = 0, sample: bool = False
    ) -> None:
        self.name, self.version, self.rules, self.sample = name, weights.digest, rules, sample
        self.weights = weights
        self._encode = encoder_for(weights.header.network, rules)
        self._network: CardNetwork | Mlp = (
            CardNetwork(weights.tensors, rules)
            if weights.header.network == "cards"
            else Mlp(weights.tensors, rules, weights.header.activation)
        )
        self._random = np.random.default_rng(derive_seed(seed, "agent"))

    def __call__(self, observations: Any, masks: Any) -> Numbers:
        lists, logits = self._logits(observations, masks)
        if self.sample:
            logits += self._random.gumbel(size=logits.shape)  # The largest is then a draw from the softmax.
        return lists[np.arange(len(lists)), logits.argmax(axis=1)]

    def act(self, game: Game) -> int:
        require_move(game)
        return int(self(game.observe(game.player)[None], game.action_mask()[None])[0])

    def probabilities(self, observations: Any, masks: Any) -> Floats:
        """A row for each observation, with the probability of every action."""
        lists, logits = self._logits(observations, masks)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        legal = lists != NO_ACTION
        out = np.zeros(np.shape(masks), np.float32)
        out[legal.nonzero()[0], lists[legal]] = (odds / odds.sum(axis=1, keepdims=True))[legal]
        return out

    def values(self, observations: Any, masks: Any) -> Floats:
        """What the player to move may expect from here: card points, unless it was trained on wins."""
        return self._network.values(self._inputs(observations, masks)[0]) * self.weights.header.value_scale

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_weights" in state:  # As release 0.1.0 named it.
            state["weights"] = state.pop("_weights")
        self.__dict__.update(state)

    def __repr__(self) -> str:
        return f"<agent {self.name} {self.version}>"

    def _logits(self, observations: Any, masks: Any) -> tuple[Numbers, Floats]:
        inputs, masks = self._inputs(observations, masks)
        lists = legal_lists(masks)
        require((lists[:, 0] != NO_ACTION).all(), "A mask allows no action")
        logits = self._network.logits(inputs, lists)
        require(np.isfinite(logits).all(), f"The weights of {self.name} overflow: its outputs are not finite")
        logits[lists == NO_ACTION] = -np.inf
        return lists, logits

    def _inputs(self, observations: Any, masks: Any) -> tuple[Floats, Flags]:
        spec = spec_of(self.rules)
        observations, masks = np.require(observations, np.float32, ["C", "W"]), np.asarray(masks, np.bool_)
        rows = len(masks) if masks.ndim == 2 else 0
        shapes = (rows, spec.observation_size(self.rules.players)), (rows, len(spec.actions))
        if not rows or (observations.shape, masks.shape) != shapes:
            raise InputError(
                f"{self.name} was loaded for {self.rules.players} players of {self.rules.game}: "
                f"it takes rows of {shapes[0][1]} and {shapes[1][1]} entries, "
                f"not shapes {observations.shape} and {masks.shape}"
            )
        hands = observations[:, spec.observation_slices(self.rules.players)["hand"]]
        real = observations.min() >= 0 and observations.max() <= 1 and (hands > 0.5).sum(1).max() <= _MAX_HAND
        require(real, f"An observation lies in [0, 1] and has at most {_MAX_HAND} cards in its hand")
        return self._encode(observations, masks), masks
