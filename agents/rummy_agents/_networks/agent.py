"""A player made from weights."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rummy_agents._networks.arrays import CardNetwork, Mlp
from rummy_agents._networks.moves import NO_ACTION, legal_lists
from rummy_agents._networks.weights import Weights
from rummy_agents._upgrade import UNSTATED_BONUSES
from rummy_env._support.arrays import Floats, Numbers
from rummy_env._support.checks import InputError, require, require_extra
from rummy_env._support.seeds import derive_seed
from rummy_env._upgrade import learned_agent_state
from rummy_env.game import Game
from rummy_env.games import POINTS_A_REWARD, encoding_of, make_rules, spec_of
from rummy_env.players import PolicyPlayer, require_move
from rummy_env.rules import BaseRules

if TYPE_CHECKING:
    from rummy_agents._networks.own import OwnPlayer


class LearnedAgent(PolicyPlayer):
    """Both a policy over batches and an object with `act(game)`. It takes its best move unless `sample`.

    As a policy it takes the observations of its `encoding`. Under `cards`, plain ones serve as well.
    One that takes every sure win needs plain ones, since only they show the table's melds.
    """

    _random: np.random.Generator

    def __init__(
        self, weights: Weights, rules: BaseRules, name: str, seed: int = 0, sample: bool = False
    ) -> None:
        self.name, self.version, self.rules, self.sample = name, weights.digest, rules, sample
        self.weights, self._network = weights, _network_of(weights, rules)
        self.encoding = "plain" if weights.header.takes_wins else weights.encoding
        self._random = np.random.default_rng(derive_seed(seed, "agent"))
        self._seed, self.history_length = seed, getattr(self._network, "history_length", 0)
        self.needs_history = self.history_length > 0
        self.extras = frozenset(self._history_extra)

    def __call__(self, observations: Any, masks: Any, last_moves: Any = None) -> Numbers:
        lists, logits = self._logits(observations, masks, last_moves)
        if self.sample:
            logits += self._random.gumbel(size=logits.shape)  # The largest is then a draw from the softmax.
        return lists[np.arange(len(lists)), logits.argmax(axis=1)]

    def act(self, game: Game) -> int:
        require_move(game)
        ours, theirs = (f"{rules.players} players of {rules.game}" for rules in (self.rules, game.rules))
        require(ours == theirs, f"{self.name} was loaded for {ours}, not {theirs}")
        return self.move(game, starts=False)

    def probabilities(self, observations: Any, masks: Any, last_moves: Any = None) -> Floats:
        """A row for each observation, with the probability of every action."""
        lists, logits = self._logits(observations, masks, last_moves)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        legal = lists != NO_ACTION
        out = np.zeros(np.shape(masks), np.float32)
        out[legal.nonzero()[0], lists[legal]] = (odds / odds.sum(axis=1, keepdims=True))[legal]
        return out

    def values(self, observations: Any, masks: Any, last_moves: Any = None) -> Floats:
        """What the player to move may expect from here: card points, unless it was trained on wins."""
        _, inputs, lists = self._inputs(observations, masks)
        return (
            self._network.values(inputs, lists, **self._history(last_moves)) * self.weights.header.value_scale
        )

    @property
    def _value_note(self) -> str:
        """Completes "Its value ...", if under these rules that is not plain card points."""
        header, own = self.weights.header, self.rules.to_dict()
        trained = [make_rules(**values) for values in header.rules]
        unlike = [
            (rules.is_match != self.rules.is_match, len(rules.to_dict().items() - own.items()))
            for rules in trained
        ]
        if unlike.index(min(unlike)) in header.on_wins:
            return f"is not in points: it counts a win as {1 if 0 in header.on_wins else POINTS_A_REWARD:g}"
        if 0 in header.on_wins:
            return "is in hundreds of points"
        bonus = header.win_bonus or UNSTATED_BONUSES.get(self.weights.digest)
        return f"includes a training bonus of {bonus:g} points for a hand won or lost" if bonus else ""

    __setstate__ = learned_agent_state

    def _logits(self, observations: Any, masks: Any, last_moves: Any) -> tuple[Numbers, Floats]:
        observations, inputs, lists = self._inputs(observations, masks)
        require(
            (lists[:, 0] != NO_ACTION).all(), "Each mask must allow at least one action, but one allows none"
        )
        logits = self._network.logits(inputs, lists, **self._history(last_moves))
        require(np.isfinite(logits).all(), f"The weights of {self.name} overflow: its outputs are not finite")
        logits[lists == NO_ACTION] = -np.inf
        if self.weights.header.takes_wins:
            keeps = spec_of(self.rules).sure_wins(observations, lists, self.rules)
            logits[keeps.any(axis=1, keepdims=True) & ~keeps] = -np.inf
        return lists, logits

    def _history(self, last_moves: Any) -> dict[str, Any]:
        if not self.history_length:
            return {}
        require(
            last_moves is not None, f"{self.name} also needs last_moves, {self.history_length} for each row"
        )
        return {"last_moves": np.asarray(last_moves)}

    def _inputs(self, observations: Any, masks: Any) -> tuple[Floats, Floats, Numbers]:
        """The checked observations, the network's inputs, and the legal moves."""
        own, plain = encoding_of(self.rules, self.encoding), encoding_of(self.rules)
        observations, masks = np.require(observations, np.float32, ["C", "W"]), np.asarray(masks, np.bool_)
        rows = len(masks) if masks.ndim == 2 else 0
        shapes = [((rows, one.observation_size), (rows, one.action_count)) for one in (own, plain)]
        if not rows or (observations.shape, masks.shape) not in shapes:
            raise InputError(
                f"{self.name} was loaded for {self.rules.players} players of {self.rules.game}: under "
                f"encoding={own.name!r} it takes rows of {shapes[0][0][1]} and {shapes[0][1][1]} entries, "
                f"not shapes {observations.shape} and {masks.shape}"
            )
        needed = encoding_of(self.rules, self.weights.encoding)
        if observations.shape[1] != needed.observation_size:
            return observations, needed.from_plain(observations, masks), legal_lists(masks)
        low, high = own.bounds
        require(
            low <= observations.min() and observations.max() <= high,
            f"Every entry of an observation must be between {low} and {high}",
        )
        return observations, observations, legal_lists(masks)


def _network_of(weights: Weights, rules: BaseRules) -> "CardNetwork | Mlp | OwnPlayer":
    header = weights.header
    require(not header.takes_wins or header.network == "cards", "only a card network can have takes_wins")
    if header.network == "cards":
        return CardNetwork(weights.tensors, rules)
    if header.network == "mlp":
        return Mlp(weights.tensors, rules, header.activation, weights.encoding)
    require_extra("train", f"The network {header.network}", "torch")
    from rummy_agents._networks.own import OwnPlayer

    return OwnPlayer(header.network, weights.tensors, rules)
