"""The card network as a policy for stock MaskablePPO."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from rummy_agents._networks.in_torch import CardNetwork, legal_logits
from rummy_agents._networks.moves import legal_lists
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import InputError, require, short_repr
from rummy_env.games import GAMES, encoding_of, make_rules, spec_of
from rummy_env.rules import BaseRules


class CardPolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(CardPolicy, env)`, for an environment with `encoding="cards"`.

    `network` is its `CardNetwork`, and `policy_kwargs={"net_arch": [48, 128]}` sets that one's two widths.
    """

    __module__ = "rummy_agents.cardnet"  # Zips name their policy's class.

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Any,
        net_arch: Any = (32, 96),
        **options: Any,
    ) -> None:
        rules = _rules_fitting(observation_space, action_space)
        require(
            isinstance(net_arch, list | tuple) and len(net_arch) == 2,
            f"CardPolicy's net_arch is [card width, context width], not {short_repr(net_arch)}",
        )
        super().__init__(observation_space, action_space, lr_schedule, net_arch=[], **options)
        require(
            self.activation_fn is torch.nn.Tanh and not any(self.features_extractor.parameters()),
            "CardPolicy's layers are fixed: it takes no activation_fn or features_extractor_class",
        )
        del self.mlp_extractor, self.action_net, self.value_net
        self.net_arch, self.network = list(net_arch), CardNetwork(rules, *net_arch)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        lists, logits, values = self._legal_logits(obs, action_masks)
        places = logits.argmax(1, keepdim=True) if deterministic else logits.softmax(1).multinomial(1)
        return lists.gather(1, places)[:, 0], values, logits.log_softmax(1).gather(1, places)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        lists, logits, values = self._legal_logits(obs, action_masks)
        log_chances = logits.log_softmax(1)
        taken = lists == actions.reshape(-1, 1)
        return values, (log_chances * taken).sum(1), -(logits.softmax(1) * log_chances).sum(1)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableCategoricalDistribution:
        logits, _ = self.network(obs, self._masks(obs, action_masks))
        return MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs, torch.zeros(len(obs), int(self.action_space.n)))[1][:, None]  # type: ignore[attr-defined]

    def _legal_logits(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor, Tensor]:
        """A softmax over each row's few legal moves costs far less than one over every action."""
        lists: Numbers = legal_lists(self._masks(obs, masks))
        logits, values = legal_logits(self.network, obs.float(), lists)
        return torch.as_tensor(lists, device=logits.device), logits, values[:, None]

    def _masks(self, obs: Tensor, masks: Any) -> Flags:
        shape = len(obs), int(self.action_space.n)  # type: ignore[attr-defined]
        return (torch.ones(shape) if masks is None else torch.as_tensor(masks)).cpu().numpy().reshape(
            shape
        ) != 0


def _rules_fitting(observations: spaces.Space, actions: spaces.Space) -> BaseRules:
    for rules in (make_rules(game) for game, spec in GAMES.items() if "cards" in spec.encodings):
        sizes = (encoding_of(rules, "cards").observation_size,), len(spec_of(rules).actions)
        if (observations.shape, getattr(actions, "n", None)) == sizes:
            return rules
    raise InputError(
        f'CardPolicy needs an environment with encoding="cards", and this one has observations of shape '
        f"{observations.shape} and the actions {actions}"
    )
