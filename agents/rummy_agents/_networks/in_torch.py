"""The networks in torch. `arrays.py` has their twins in NumPy, and says how they work."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from rummy_agents._networks.moves import KINDS, links, move_cards
from rummy_agents._networks.sparse import from_sparse_inputs, listed_outputs
from rummy_agents._networks.weights import Header, Weights
from rummy_env._games import POINTS_A_REWARD, spec_of
from rummy_env._games.one_deck.encodings import CardEncoder
from rummy_env._games.one_deck.features import CARD_INPUTS, CONTEXT_START, SLOTS
from rummy_env._support.arrays import Numbers
from rummy_env.rules import BaseRules


class Mlp(nn.Module):
    """Stable-Baselines3's `MlpPolicy`, with its activation and its initial weights."""

    activation = "tanh"

    def __init__(self, rules: BaseRules, layers: Sequence[int]) -> None:
        super().__init__()
        spec = spec_of(rules)
        widths = [spec.observation_size(rules.players), *layers]
        self.policy = nn.ModuleList(_linear(*pair) for pair in pairwise(widths))
        self.value = nn.ModuleList(_linear(*pair) for pair in pairwise(widths))
        self.policy_out = _linear(widths[-1], len(spec.actions), gain=0.01)
        self.value_out = _linear(widths[-1], 1, gain=1)

    def forward(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        """The logit of each listed move, and each row's value."""
        policy = value = inputs
        for depth, (policy_layer, value_layer) in enumerate(zip(self.policy, self.value, strict=True)):
            if depth == 0 and inputs.is_cpu:
                policy, value = from_sparse_inputs(inputs, policy_layer, value_layer)
            else:
                policy, value = _wide(policy_layer, policy), _wide(value_layer, value)
            policy, value = policy.tanh_(), value.tanh_()
        return listed_outputs(policy, self.policy_out, lists.clip(0)), self.value_out(value)


class CardNetwork(nn.Module):
    activation = "relu"

    def __init__(self, rules: BaseRules, card: int, context: int) -> None:
        super().__init__()
        self._moves = move_cards(spec_of(rules).actions)
        self.card_in = _linear(CARD_INPUTS, card, gain=1, bias=False)  # So an empty slot stays all zeros.
        self.context_in = _linear(CardEncoder(rules).context_size + 2 * card, context)
        self.context_mid = _linear(context, context)
        self.context_to_card = _linear(context, card, gain=1)
        self.card_mid = _linear(card, card, gain=1, bias=False)
        self.card_out = _linear(card, len(KINDS), gain=0.1, bias=False)
        self.context_out = _linear(context, len(KINDS), gain=0.01)
        self.value_mid = _linear(context, context // 2 + 1)
        self.value_out = _linear(context // 2 + 1, 1, gain=0.3)

    def forward(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        """The logit of each listed move, and each row's value."""
        cards = self.card_in(inputs[:, SLOTS:CONTEXT_START].reshape(-1, SLOTS, CARD_INPUTS)).relu()
        pooled = (inputs[:, CONTEXT_START:], cards.sum(1) / SLOTS, cards.max(1).values)
        context = self.context_mid(self.context_in(torch.cat(pooled, 1)).relu_()).relu_()
        by_card = self.card_out((self.card_mid(cards) + self.context_to_card(context)[:, None]).relu_())

        indices = (*links(inputs.cpu().numpy(), lists, self._moves), self._moves.kinds[lists])
        moves, outputs, kinds = (torch.as_tensor(array, device=inputs.device) for array in indices)
        logits = self.context_out(context).gather(1, kinds).flatten()
        logits = logits.scatter_add(0, moves, by_card.flatten().gather(0, outputs))
        return logits.view(lists.shape), self.value_out(self.value_mid(context).relu_())


Network = Mlp | CardNetwork


def build_network(
    rules: BaseRules, kind: str, card_width: int, context_width: int, layers: Sequence[int]
) -> Network:
    return CardNetwork(rules, card_width, context_width) if kind == "cards" else Mlp(rules, layers)


def weights_of(
    network: Network, rules: Sequence[BaseRules], reward: str, reward_scale: float, steps: int
) -> Weights:
    """A copy of a network that has had `steps` steps under these rules, on scaled rewards."""
    header = Header(
        environment=spec_of(rules[0]).version,
        rules=[one.to_dict() for one in rules],
        network="cards" if isinstance(network, CardNetwork) else "mlp",
        activation=network.activation,
        value_scale=(POINTS_A_REWARD if reward == "points" else 1) / reward_scale,
        steps=steps,
    )
    return Weights(header, {name: t.cpu().numpy().copy() for name, t in network.state_dict().items()})


def _wide(layer: nn.Module, inputs: Tensor) -> Tensor:
    """A wide linear layer through oneDNN, which is up to twice as fast on AMD processors."""
    if inputs.is_cpu and torch.backends.mkldnn.is_available():
        return layer(inputs.to_mkldnn()).to_dense()
    return layer(inputs)


def _linear(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.orthogonal_(layer.weight, gain)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer
