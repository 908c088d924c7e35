"""The networks in NumPy, for play. `in_torch.py` has their twins in torch, under the same names."""

from collections.abc import Callable

import numpy as np

from rummy_agents._networks.moves import KINDS, move_cards
from rummy_agents._networks.packing import packed
from rummy_env._games.one_deck.features import CARD_INPUTS, CONTEXT_START, SLOTS
from rummy_env._support.arrays import Floats, Numbers
from rummy_env._support.checks import require
from rummy_env.games import encoding_of, spec_of
from rummy_env.rules import BaseRules

Tensors = dict[str, Floats]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "leakyrelu": lambda x: np.maximum(x, 0.01 * x),
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}


def context_size(rules: BaseRules) -> int:
    """How many entries of a `cards` observation are about no single card."""
    return encoding_of(rules, "cards").observation_size - CONTEXT_START


class _Layers:
    """Named linear layers. Building one checks that the tensors fit together and fit the rules."""

    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors
        self._unchecked = set(tensors)

    def _expect(self, name: str, inputs: int, outputs: int | None = None, bias: bool = True) -> int:
        weight = self._tensors.get(f"{name}.weight", np.empty(0))
        require(weight.ndim == 2 and weight.size, f"the layer {name} is missing")
        shape = (outputs or len(weight), inputs)
        require(
            weight.shape == shape, f"the layer {name} has shape {weight.shape}, but these rules need {shape}"
        )
        self._unchecked.discard(f"{name}.weight")
        if bias:
            require(
                np.shape(self._tensors.get(f"{name}.bias", ())) == shape[:1],
                f"the bias of {name} does not fit",
            )
            self._unchecked.discard(f"{name}.bias")
        return len(weight)

    def _expect_no_more(self) -> None:
        require(
            not self._unchecked, f"the tensor {min(self._unchecked, default='')!r} belongs to no known layer"
        )

    def _apply(self, name: str, x: Floats) -> Floats:
        y = x @ self._tensors[f"{name}.weight"].T
        if (bias := self._tensors.get(f"{name}.bias")) is not None:
            y += bias
        return y

    def _relu(self, name: str, x: Floats) -> Floats:
        y = self._apply(name, x)
        return np.maximum(y, 0, out=y)


class Mlp(_Layers):
    """Two plain stacks, one for the moves and one for the value, as in Stable-Baselines3's `MlpPolicy`."""

    def __init__(self, tensors: Tensors, rules: BaseRules, activation: str, encoding: str = "plain") -> None:
        super().__init__(tensors)
        sizes, self._activation = encoding_of(rules, encoding), activation
        self._hidden: dict[str, list[str]] = {"policy": [], "value": []}
        for stack, outputs in (("policy", sizes.action_count), ("value", 1)):
            width = sizes.observation_size
            while f"{(name := f'{stack}.{len(self._hidden[stack])}')}.weight" in tensors:
                width = self._expect(name, width)
                self._hidden[stack].append(name)
            self._expect(f"{stack}_out", width, outputs)
        self._expect_no_more()

    def logits(self, inputs: Floats, lists: Numbers) -> Floats:
        return np.take_along_axis(self._stack("policy", inputs), lists, axis=1)

    def values(self, inputs: Floats, lists: Numbers | None = None) -> Floats:
        return self._stack("value", inputs)[:, 0]

    def _stack(self, stack: str, x: Floats) -> Floats:
        for name in self._hidden[stack]:
            x = ACTIVATIONS[self._activation](self._apply(name, x))
        return self._apply(f"{stack}_out", x)


class CardNetwork(_Layers):
    """One small network shared by the cards in play, and a context pooled from them.

    A move's logit is the context's output for its kind, plus that of each of its cards. Rounding decides
    between equal cards, so a change in the shape or order of a sum here changes released agents' moves.
    """

    def __init__(self, tensors: Tensors, rules: BaseRules) -> None:
        super().__init__(tensors)
        self._moves = move_cards(spec_of(rules).actions)
        card = self._expect("card_in", CARD_INPUTS, bias=False)
        context = self._expect("context_in", context_size(rules) + 2 * card)
        self._expect("context_mid", context, context)
        self._expect("context_to_card", context, card)
        self._expect("card_mid", card, card, bias=False)
        self._expect("card_out", card, len(KINDS), bias=False)
        self._expect("context_out", context, len(KINDS))
        self._expect("value_out", self._expect("value_mid", context), 1)
        self._expect_no_more()

    def logits(self, inputs: Floats, lists: Numbers) -> Floats:
        cards, context = self._trunk(inputs)
        mixed = self._apply("card_mid", cards).reshape(len(inputs), SLOTS, -1)
        mixed += self._apply("context_to_card", context)[:, None]
        by_card = self._apply("card_out", np.maximum(mixed, 0, out=mixed).reshape(cards.shape))
        pack = packed(inputs, lists, self._moves)
        played, kinds = np.divmod(pack.outputs, len(KINDS))
        slots = pack.rows * SLOTS + pack.played - pack.starts[pack.rows]
        logits = np.take_along_axis(self._apply("context_out", context), self._moves.kinds[lists], axis=1)
        logits += np.bincount(pack.moves, by_card[slots[played], kinds], lists.size).reshape(lists.shape)
        return logits

    def values(self, inputs: Floats, lists: Numbers | None = None) -> Floats:
        return self._apply("value_out", self._relu("value_mid", self._trunk(inputs)[1]))[:, 0]

    def _trunk(self, inputs: Floats) -> tuple[Floats, Floats]:
        cards = self._relu("card_in", inputs[:, SLOTS:CONTEXT_START].reshape(-1, CARD_INPUTS))
        by_slot = cards.reshape(len(inputs), SLOTS, -1)
        pooled = (inputs[:, CONTEXT_START:], by_slot.sum(axis=1) / SLOTS, by_slot.max(axis=1))
        return cards, self._relu("context_mid", self._relu("context_in", np.concatenate(pooled, axis=1)))
