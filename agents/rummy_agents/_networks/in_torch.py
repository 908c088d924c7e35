"""The networks in torch. `arrays.py` has their twins in NumPy, for play.

Learners call `legal_logits`, which gives a logit for each listed move, and each row's value.
"""

import os
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_agents._networks.fused import CardLogits, PooledCards
from rummy_agents._networks.moves import KINDS, NO_ACTION, legal_lists, move_cards
from rummy_agents._networks.own import OwnNetwork
from rummy_agents._networks.packing import packed
from rummy_agents._networks.sparse import from_sparse_inputs, listed_outputs
from rummy_agents._networks.weights import Header, Weights
from rummy_agents._support.importing import import_attribute
from rummy_env._games.one_deck.features import CARD_INPUTS, CONTEXT_START, NO_CARD, SLOTS
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError, prefixed, require, whole_number
from rummy_env.games import POINTS_A_REWARD, encoding_of, rules_or_default, spec_of
from rummy_env.rules import BaseRules

IMPOSSIBLE = -1e8  # A logit whose probability is 0, and whose entropy term is 0 too, not NaN.
MAX_WIDTH = 4096


class Mlp(nn.Module):
    """Stable-Baselines3's `MlpPolicy`, with its activation and its initial weights."""

    activation = "tanh"
    history_length = 0
    _kind = "mlp"

    def __init__(
        self,
        rules: BaseRules,
        layers: Sequence[int],
        generator: torch.Generator | None = None,
        encoding: str = "plain",
    ) -> None:
        super().__init__()
        self.encoding, sizes, linear = encoding, encoding_of(rules, encoding), partial(_linear, generator)
        widths = [sizes.observation_size, *layers]
        self.policy = nn.ModuleList(linear(*pair) for pair in pairwise(widths))
        self.value = nn.ModuleList(linear(*pair) for pair in pairwise(widths))
        self.policy_out = linear(widths[-1], sizes.action_count, gain=0.01)
        self.value_out = linear(widths[-1], 1, gain=1)

    def forward(self, inputs: Tensor | Floats, masks: Tensor | Flags) -> tuple[Tensor, Tensor]:
        """As that of `CardNetwork`."""
        policy = value = torch.as_tensor(inputs)
        for policy_layer, value_layer in zip(self.policy, self.value, strict=True):
            policy, value = policy_layer(policy).tanh_(), value_layer(value).tanh_()
        logits = self.policy_out(policy).masked_fill(~torch.as_tensor(masks), IMPOSSIBLE)
        return logits, self.value_out(value)[:, 0]

    def _legal_logits(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        policy = value = inputs
        for depth, (policy_layer, value_layer) in enumerate(zip(self.policy, self.value, strict=True)):
            if depth == 0 and inputs.is_cpu and self.encoding == "plain":  # Only its inputs are mostly 0.
                policy, value = from_sparse_inputs(inputs, policy_layer, value_layer)
            else:
                policy, value = _wide(policy_layer, policy), _wide(value_layer, value)
            policy, value = policy.tanh_(), value.tanh_()
        return listed_outputs(policy, self.policy_out, lists.clip(0)), self.value_out(value)[:, 0]


class CardNetwork(nn.Module):
    """The network of our own agents, for environments with `encoding="cards"`.

    One small network is shared by the cards in play, and a context is pooled from them. A move's logit is
    the context's output for its kind, plus that of each of its cards. It fits every table size and option of
    the game of `rules`. The first weights come from `generator`, or else from torch's own.
    """

    __module__ = "rummy_agents.cardnet"
    activation = "relu"
    encoding = _kind = "cards"
    history_length = 0

    def __init__(
        self,
        rules: BaseRules | None = None,
        card_width: int = 32,
        context_width: int = 96,
        *,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        self._rules = rules = rules_or_default(rules)
        self._input_size = encoding_of(rules, "cards").observation_size  # It refuses a game that has none.
        self._moves = move_cards(spec_of(rules).actions)
        card = whole_number("card_width", card_width, 1, MAX_WIDTH)
        context = whole_number("context_width", context_width, 1, MAX_WIDTH)
        linear = partial(_linear, generator)
        # Checkpoints store the optimiser's state in this order.
        self.card_in = linear(CARD_INPUTS, card, gain=1, bias=False)  # So an empty slot stays all zeros.
        self.context_in = linear(self._input_size - CONTEXT_START + 2 * card, context)
        self.context_mid = linear(context, context)
        self.context_to_card = linear(context, card, gain=1)
        self.card_mid = linear(card, card, gain=1, bias=False)
        self.card_out = linear(card, len(KINDS), gain=0.1, bias=False)
        self.context_out = linear(context, len(KINDS), gain=0.01)
        self.value_mid = linear(context, context // 2 + 1)
        self.value_out = linear(context // 2 + 1, 1, gain=0.3)

    def forward(self, inputs: Tensor, masks: Tensor | Flags) -> tuple[Tensor, Tensor]:
        """A logit for every action, which is -1e8 where the mask forbids it, and one value for each row."""
        inputs, masks = self._checked(inputs, masks)
        shape, actions = inputs.shape[:-1], masks.shape[-1]
        inputs, masks = inputs.reshape(-1, self._input_size), masks.reshape(-1, actions)
        if self._can_fuse(inputs):
            lists = legal_lists(masks.numpy())
            listed_logits, values = self._fused(inputs, lists)
            columns = torch.from_numpy(lists % (actions + 1))  # The padding goes to a spare last column.
            logits = inputs.new_full((len(inputs), actions + 1), IMPOSSIBLE)
            logits = logits.scatter_(1, columns, listed_logits)[:, :-1]
        else:
            logits, values = self._plain(inputs)
            logits = logits.masked_fill(~masks, max(IMPOSSIBLE, torch.finfo(logits.dtype).min))
        return logits.reshape(*shape, actions), values.reshape(shape)

    def save(
        self, path: str | os.PathLike[str], rules: BaseRules | None = None, value_scale: float = 100.0
    ) -> None:
        """Write a weights file, which every `rummy` command takes and which plays without torch.

        `rules` are those that it was trained under, by default the ones that it was made with.
        `value_scale` turns its values into card points.
        """
        rules = self._rules if rules is None else rules_or_default(rules)
        require(rules.game == self._rules.game, f"This network is for {self._rules.game}, not {rules.game}")
        with prefixed("Cannot save this network"):
            weights = _weights(self, [rules], value_scale)
        weights.save(Path(path))

    def _plain(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The definition, in ordinary operations that suit any device."""
        cards = self.card_in(inputs[:, SLOTS:CONTEXT_START].reshape(-1, SLOTS, CARD_INPUTS)).relu()
        pooled = (inputs[:, CONTEXT_START:], cards.mean(1), cards.amax(1))
        context = self.context_mid(self.context_in(torch.cat(pooled, 1)).relu()).relu()
        by_slot = self.card_out((self.card_mid(cards) + self.context_to_card(context)[:, None]).relu())

        kinds, bits = (torch.as_tensor(array, device=inputs.device) for array in self._moves)
        plays = (bits >> torch.arange(NO_CARD + 1, device=inputs.device)[:, None]) & 1
        by_move = by_slot[:, :, kinds] * plays.to(by_slot.dtype)[inputs[:, :SLOTS].long()]
        return self.context_out(context)[:, kinds] + by_move.sum(1), self._values(context)

    def _fused(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        """The same for the listed moves alone, and several times as fast on a CPU."""
        pack = packed(inputs.contiguous().numpy(), lists, self._moves)
        pools, played = PooledCards.apply(self.card_in.weight, pack)
        context = self.context_in(torch.cat((inputs[:, CONTEXT_START:], pools), 1)).relu_()
        context = self.context_mid(context).relu_()
        mixed = self.card_mid(played), self.context_to_card(context)
        by_cards = CardLogits.apply(*mixed, self.card_out.weight, pack, lists.size).view(lists.shape)
        by_kind = self.context_out(context).gather(1, torch.from_numpy(self._moves.kinds[lists]))
        return by_kind + by_cards, self._values(context)

    def _values(self, context: Tensor) -> Tensor:
        return self.value_out(self.value_mid(context).relu())[:, 0]

    def _legal_logits(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        if self._can_fuse(inputs):
            return self._fused(inputs, lists)
        logits, values = self._plain(inputs)
        return logits.gather(1, torch.as_tensor(lists.clip(0), device=logits.device)), values

    def _can_fuse(self, inputs: Tensor) -> bool:
        """Compiled loops read the tensors' memory, which hides them from tracing, `vmap` and the like."""
        if torch.compiler.is_compiling() or torch.jit.is_tracing() or torch.is_autocast_enabled("cpu"):
            return False
        try:
            return inputs.numpy().dtype == self.card_in.weight.detach().numpy().dtype == np.float32
        except (RuntimeError, TypeError):
            return False

    def _checked(self, inputs: Tensor, masks: Tensor | Flags) -> tuple[Tensor, Tensor]:
        inputs = torch.as_tensor(inputs).to(self.card_in.weight)
        masks = torch.as_tensor(masks, device=inputs.device).bool()
        sizes = self._input_size, len(self._moves.kinds)
        if (inputs.shape, masks.shape) != tuple((*inputs.shape[:-1], size) for size in sizes):
            raise InputError(
                f'This CardNetwork is for {self._rules.game} with encoding="cards": it takes rows of '
                f"{sizes[0]} and {sizes[1]} entries, not {tuple(inputs.shape)} and {tuple(masks.shape)}"
            )
        return inputs, masks


Network = Mlp | CardNetwork | OwnNetwork


def build_network(
    rules: BaseRules, seed: int, kind: str, card_width: int, context_width: int, layers: Sequence[int]
) -> Network:
    generator = torch.Generator().manual_seed(seed % 2**63)
    if kind == "cards":
        return CardNetwork(rules, card_width, context_width, generator=generator)
    if kind in ("mlp", "ranked"):
        return Mlp(rules, layers, generator, "plain" if kind == "mlp" else "ranked")
    return OwnNetwork(kind, import_attribute(kind), rules, seed % 2**63)


def legal_logits(
    network: Network, inputs: Tensor | Floats, lists: Numbers, last_moves: Numbers | None = None
) -> tuple[Tensor, Tensor]:
    """A logit for each listed move, which is IMPOSSIBLE for the padding, and each row's value."""
    inputs = torch.as_tensor(inputs, device=next(network.parameters()).device)
    history = (last_moves,) if network.history_length else ()
    logits, values = network._legal_logits(inputs, lists, *history)
    return logits.masked_fill(torch.as_tensor(lists == NO_ACTION, device=logits.device), IMPOSSIBLE), values


def weights_of(
    network: Network,
    rules: Sequence[BaseRules],
    rewards: Sequence[str],
    reward_scale: float,
    steps: int,
    takes_wins: bool = False,
    win_bonus: float = 0,
) -> Weights:
    """A copy of a network that has had `steps` steps under these rules, each with its scaled reward."""
    unit = POINTS_A_REWARD if rewards[0] == "points" else 1
    on_wins = [place for place, reward in enumerate(rewards) if reward == "win"]
    trained = {"steps": steps, "takes_wins": takes_wins, "win_bonus": win_bonus * unit, "on_wins": on_wins}
    return _weights(network, rules, unit / reward_scale, **trained)


def _weights(network: Network, rules: Sequence[BaseRules], value_scale: float, **trained: Any) -> Weights:
    header = {
        "environment": spec_of(rules[0]).version,
        "rules": [one.to_dict() for one in rules],
        "network": network._kind,
        "encoding": network.encoding,
        "activation": network.activation,
        "value_scale": value_scale,
        **trained,
    }
    tensors = {name: tensor.float().cpu().numpy().copy() for name, tensor in network.state_dict().items()}
    return Weights(Header.checked(header), tensors)


def _wide(layer: nn.Module, inputs: Tensor) -> Tensor:
    """A wide linear layer through oneDNN, which is up to twice as fast on AMD processors."""
    if inputs.is_cpu and torch.backends.mkldnn.is_available():
        return layer(inputs.to_mkldnn()).to_dense()
    return layer(inputs)


def _linear(
    generator: torch.Generator | None, inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True
) -> nn.Linear:
    layer = nn.Linear(
        inputs, outputs, bias, device="meta"
    )  # So that it draws nothing from torch's generator.
    layer.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, inputs), gain, generator))
    if bias:
        layer.bias = nn.Parameter(torch.zeros(outputs))
    return layer
