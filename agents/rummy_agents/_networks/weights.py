"""Weights files: safetensors, with a header that names their network, rules and environment version."""

import hashlib
import json
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from rummy_agents._networks.arrays import ACTIVATIONS, Tensors
from rummy_agents._support.schema import Schema
from rummy_env._support.checks import InputError, require, unknown
from rummy_env._support.files import parse_document, write_atomically
from rummy_env.games import make_rules, spec_of
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/weights"
VERSION = 2  # Version 1 had no encoding and no checksum.
MAX_BYTES = 2**30
OWN_NETWORK = r"\w[\w.-]*:[\w.]+"  # The user's class, as module:attribute.

_HEADER_KEY = "rummy-env"
_MAX_HEADER = 2**20


class Header(Schema):
    environment: str
    rules: list[dict[str, Any]] = Field(min_length=1)  # Each set of rules that it was trained under.
    network: str = Field(pattern=rf"^(cards|mlp|{OWN_NETWORK})$")
    encoding: Literal["plain", "cards", "ranked"] = "plain"  # A card network has `cards`, whatever this says.
    activation: str = "relu"
    value_scale: float = 1.0  # From the value output to card points, or to the reward if that is `win`.
    steps: int = Field(0, ge=0)
    takes_wins: bool = False  # Whether its player never passes over a sure win.
    win_bonus: float = 0.0  # What training added to the value for a hand won, in the value's own unit.
    on_wins: list[int] = Field([])  # The places in `rules` that were trained with `reward: win`.


@dataclass(frozen=True, eq=False)
class Weights:
    header: Header
    tensors: Tensors

    def __post_init__(self) -> None:
        if self.header.activation not in ACTIVATIONS:
            raise unknown("activation", self.header.activation, ACTIVATIONS)
        for name, tensor in self.tensors.items():
            require(tensor.dtype == np.float32, f"the tensor {name!r} is {tensor.dtype}, not float32")
            require(np.isfinite(tensor).all(), f"the tensor {name!r} holds NaN or infinity")

    @property
    def encoding(self) -> str:
        return "cards" if self.header.network == "cards" else self.header.encoding

    @property
    def kind(self) -> str | None:
        """The `network.kind` of a config that can take these weights. An MLP from elsewhere may fit none."""
        if self.header.network != "mlp":
            return self.header.network
        is_ours = self.header.activation == "tanh" and self._layers("policy") == self._layers("value")
        return {"plain": "mlp", "ranked": "ranked"}.get(self.encoding) if is_ours else None

    @property
    def widths(self) -> dict[str, Any]:
        """Of one of our own kinds of network, under their keys in a config."""
        if self.header.network == "mlp":
            return {"layers": self._layers("policy")}
        return {f"{part}_width": len(self.tensors[f"{part}_in.weight"]) for part in ("card", "context")}

    def _layers(self, stack: str) -> list[int]:
        names = (f"{stack}.{depth}.bias" for depth in range(len(self.tensors)))
        return [len(self.tensors[name]) for name in names if name in self.tensors]

    @property
    def digest(self) -> str:
        return f"sha256:{digest_of(self.tensors)[:16]}"

    def with_logits_times(self, factor: float) -> "Weights":
        """The same best moves, with sharper probabilities, or with a factor below 1 softer ones."""
        layers = ("policy_out.", "card_out.", "context_out.")
        scaled = {name: factor * tensor for name, tensor in self.tensors.items() if name.startswith(layers)}
        return Weights(self.header, self.tensors | scaled)

    def require_storable(self) -> None:
        """Nothing is written that could not be read again."""
        size = sum(tensor.nbytes + 200 + len(name) for name, tensor in self.tensors.items())
        size += len(self.header.model_dump_json(indent=4)) * 2
        require(
            size <= MAX_BYTES, f"The network is too large for a weights file, which holds {MAX_BYTES:,} bytes"
        )

    def save(self, path: Path) -> None:
        self.require_storable()
        header = self.header.model_dump()
        checksum = _checksum(header, self.tensors)
        write_tensors(
            path, self.tensors, {"format": FORMAT, "version": VERSION, **header, "sha256": checksum}
        )

    @classmethod
    def load(cls, path: Path) -> "Weights":
        require(path.stat().st_size <= MAX_BYTES, f"the file is larger than the limit of {MAX_BYTES:,} bytes")
        tensors, header = read_tensors(path, FORMAT, VERSION)
        if "encoding" in header or "sha256" in header:
            checksum = header.pop("sha256", None)
            require(
                checksum == _checksum(header, tensors), "the file is damaged: its checksum does not match"
            )
        return cls(Header.checked(header), tensors)

    def require_fit(self, rules: BaseRules, name: str) -> None:
        """Refuse another game or table size, and warn of options that training never had."""
        version, trained = spec_of(rules).version, [make_rules(**values) for values in self.header.rules]
        hint = "" if trained[0].game == rules.game else f": their rules have game={trained[0].game}"
        require(
            self.header.environment == version, f"they are for {self.header.environment}, not {version}{hint}"
        )
        sizes = sorted({known.players for known in trained})
        require(
            rules.players in sizes,
            f"they are for {' or '.join(map(str, sizes))} players, not {rules.players}",
        )
        new = [
            f"{option}={value}"
            for option, value in asdict(rules).items()
            if all(getattr(known, option, None) != value for known in trained)
        ]
        if new:
            warnings.warn(f"{name} was not trained with {', '.join(new)}", stacklevel=4)


def digest_of(tensors: dict[str, Any]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(f"{name}{tensors[name].shape}{tensors[name].dtype}".encode() + tensors[name].tobytes())
    return digest.hexdigest()


def _checksum(header: dict[str, Any], tensors: Tensors) -> str:
    return hashlib.sha256((json.dumps(header, sort_keys=True) + digest_of(tensors)).encode()).hexdigest()


def write_tensors(path: Path, tensors: dict[str, Any], header: dict[str, Any]) -> None:
    write_atomically(path, safetensors.numpy.save(tensors, {_HEADER_KEY: json.dumps(header)}))


def read_tensors(path: Path, form: str, newest: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tensors of one of our files, and its header less the format and version."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            text = (file.metadata() or {}).get(_HEADER_KEY)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - it is no dict
    except (safetensors.SafetensorError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"the file is damaged, or is not safetensors ({error})") from None
    require(text is not None, "the file was not written by rummy-env, so it names no rules")
    header = parse_document(text or "", form, newest, _MAX_HEADER)
    return tensors, {key: value for key, value in header.items() if key not in ("format", "version")}
