"""A network of the user's own: a torch module made as `Net(rules)`, with `forward(inputs, masks)`.

If `forward` also names `last_moves`, it gets those.
"""

import sys
import threading
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_agents._networks.arrays import Tensors
from rummy_agents._networks.moves import NO_ACTION
from rummy_env._support.arrays import Floats, Numbers
from rummy_env._support.checks import FAILURES, InputError, require, short_repr, what_and_where
from rummy_env.games import encoding_of
from rummy_env.players import PolicyPlayer, declared_encoding
from rummy_env.rules import BaseRules

_seeding = threading.Lock()


def load_tensors(network: nn.Module, tensors: Tensors) -> None:
    network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})


class OwnNetwork(nn.Module):
    """It stays in evaluation mode: dropout or batch statistics would upset PPO's probability ratios."""

    activation = "relu"  # A header needs one, though only an MLP's is read.
    history_length = 0

    def __init__(self, spec: str, kind: Any, rules: BaseRules, seed: int) -> None:
        super().__init__()
        is_module = isinstance(kind, type) and issubclass(kind, nn.Module)
        require(is_module, f"The network {spec} must be a class of torch module, not {short_repr(kind)}")
        with _seeding, torch.random.fork_rng([]):  # Its layers draw from torch's generator for the CPU.
            torch.default_generator.manual_seed(seed)
            try:
                self.module = kind(rules).eval()
            except FAILURES as error:
                raise InputError(f"Cannot make the network {spec}(rules): {what_and_where(error)}") from error
        require(any(True for _ in self.parameters()), f"The network {spec} has no parameters")
        encoding = encoding_of(rules, declared_encoding(self.module))
        self._kind, self.encoding, self._actions = spec, encoding.name, encoding.action_count
        self.history_length = PolicyPlayer(self.module, spec).history_length

    def _legal_logits(
        self, inputs: Tensor, lists: Numbers, last_moves: Numbers | None = None
    ) -> tuple[Tensor, Tensor]:
        rows, history = len(lists), {}
        if self.history_length:
            shape = rows, self.history_length, 4
            require(
                last_moves is not None and last_moves.shape == shape,
                f"The network {self._kind} needs last_moves of shape {shape}",
            )
            history["last_moves"] = torch.tensor(last_moves, dtype=torch.int64, device=inputs.device)
        masks = np.zeros((rows, self._actions + 1), np.bool_)  # The padding goes to a spare last column.
        np.put_along_axis(masks, lists, True, axis=1)
        try:  # It gets a copy, which it is free to change.
            outputs = self.module(
                inputs.clone(), torch.tensor(masks[:, :-1], device=inputs.device), **history
            )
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

    history_length = 0

    def __init__(self, spec: str, tensors: Tensors, rules: BaseRules) -> None:
        module, _, attribute = spec.partition(":")
        require(
            module in sys.modules,
            f"they need the network {spec}, and a weights file never imports code. In Python, first "
            f"`import {module}`. For a command, put `player = rummy_agents.load(...)` in that module, "
            f"and name {module}:player",
        )
        kind: Any = sys.modules[module]
        for name in attribute.split("."):
            kind = getattr(kind, name, None)
        self._network = OwnNetwork(spec, kind, rules, seed=0)
        self.history_length = self._network.history_length
        try:
            load_tensors(self._network, tensors)
        except RuntimeError as error:
            raise InputError(
                f"they do not fit the current layers of {spec}: {' '.join(str(error).split())}"
            ) from None

    @torch.no_grad()
    def logits(self, inputs: Floats, lists: Numbers, last_moves: Numbers | None = None) -> Floats:
        return self._network._legal_logits(torch.as_tensor(inputs), lists, last_moves)[0].numpy()

    @torch.no_grad()
    def values(self, inputs: Floats, lists: Numbers, last_moves: Numbers | None = None) -> Floats:
        return self._network._legal_logits(torch.as_tensor(inputs), lists, last_moves)[1].numpy()
