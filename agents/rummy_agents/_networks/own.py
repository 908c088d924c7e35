"""A network of the user's own: a torch module made as `Net(rules)`, with `forward(inputs, masks)`."""

import sys
import threading
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_agents._networks.arrays import Tensors
from rummy_agents._networks.moves import NO_ACTION
from rummy_env._games import encoding_of
from rummy_env._players import declared_encoding
from rummy_env._support.arrays import Floats, Numbers
from rummy_env._support.checks import FAILURES, InputError, require, shown, what_and_where
from rummy_env.rules import BaseRules

_seeding = threading.Lock()


def load_tensors(network: nn.Module, tensors: Tensors) -> None:
    network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})


class OwnNetwork(nn.Module):
    """It stays in evaluation mode: PPO compares chances, which dropout or batch statistics would change."""

    activation = "relu"  # A header needs one, though only an MLP's is read.

    def __init__(self, spec: str, kind: Any, rules: BaseRules, seed: int) -> None:
        super().__init__()
        is_module = isinstance(kind, type) and issubclass(kind, nn.Module)
        require(is_module, f"The network {spec} must be a class of torch module, not {shown(kind)}")
        with _seeding, torch.random.fork_rng([]):  # Its layers draw from torch's generator for the CPU.
            torch.default_generator.manual_seed(seed)
            try:
                self.module = kind(rules).eval()
            except FAILURES as error:
                raise InputError(f"Cannot make the network {spec}(rules): {what_and_where(error)}") from error
        require(any(True for _ in self.parameters()), f"The network {spec} has no parameters")
        encoding = encoding_of(rules, declared_encoding(self.module))
        self._kind, self.encoding, self._actions = spec, encoding.name, encoding.action_count

    def _listed(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        rows = len(lists)
        masks = np.zeros((rows, self._actions + 1), np.bool_)  # The padding goes to a spare last column.
        np.put_along_axis(masks, lists, True, axis=1)
        try:  # It gets a copy, which it is free to change.
            outputs = self.module(inputs.clone(), torch.tensor(masks[:, :-1], device=inputs.device))
        except FAILURES as error:
            raise InputError(f"The network {self._kind} raised {what_and_where(error)}") from error
        parts = outputs if isinstance(outputs, tuple | list) else [outputs]
        shapes = [tuple(getattr(part, "shape", ())) for part in parts]
        require(
            shapes in ([(rows, self._actions), (rows,)], [(rows, self._actions), (rows, 1)]),
            f"The network {self._kind} must give logits of shape ({rows}, {self._actions}) and values of "
            f"shape ({rows},), not {' and '.join(map(str, shapes))}",
        )
        logits, values = parts
        columns = np.where(lists == NO_ACTION, lists[:, :1], lists).clip(0)  # An illegal logit may be -inf.
        return logits.float().gather(
            1, torch.as_tensor(columns, device=logits.device)
        ), values.float().flatten()


class OwnPlayer:
    """The same behind the methods of the networks in NumPy.

    Weights may come from anyone, so their class is taken only from a module that is imported already.
    """

    def __init__(self, spec: str, tensors: Tensors, rules: BaseRules) -> None:
        module, _, attribute = spec.partition(":")
        require(
            module in sys.modules,
            f"they are for the network {spec}, and a weights file imports nothing. In Python, first "
            f"`import {module}`; for a command, load them there and name the result, as in {module}:player",
        )
        kind: Any = sys.modules[module]
        for name in attribute.split("."):
            kind = getattr(kind, name, None)
        self._network = OwnNetwork(spec, kind, rules, seed=0)
        try:
            load_tensors(self._network, tensors)
        except RuntimeError as error:
            raise InputError(f"they do not fit {spec} as it is now: {' '.join(str(error).split())}") from None

    @torch.no_grad()
    def logits(self, inputs: Floats, lists: Numbers) -> Floats:
        return self._network._listed(torch.as_tensor(inputs), lists)[0].numpy()

    @torch.no_grad()
    def values(self, inputs: Floats, lists: Numbers) -> Floats:
        return self._network._listed(torch.as_tensor(inputs), lists)[1].numpy()
