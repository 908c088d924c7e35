"""What a learner sees of a table, and how its actions become moves. This class is the `plain` encoding."""

import functools
from typing import Any

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.table import ILLEGAL_MOVE, NO_MOVE, Tables
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GAMES
from rummy_env._jit.threads import run_shared
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError, one_of, require

ENCODINGS = ("plain", "cards", "ranked")


class Encoding:
    """It depends on the game and the table size alone. Its methods trust their arguments."""

    name = "plain"
    bounds = (0, 1)  # Of every entry of an observation.
    has_true_actions = True  # Whether its actions are the game's own, so that a step is one move.

    def __init__(self, game: str, players: int) -> None:
        self.spec, self.players = GAMES[game], players
        self.is_plain = self.name == "plain"
        self.observation_slices = self._observation_slices()
        self.action_slices = self._action_slices()
        self.observation_size = max(part.stop for part in self.observation_slices.values())
        self.action_count = max(part.stop for part in self.action_slices.values())

    def view(self, tables: Tables, rows: Numbers, players: Numbers) -> tuple[Floats, Flags]:
        """What these players see in these rows. A mask is of use only for a player who is to move."""
        observations = np.empty((len(rows), self.observation_size), np.float32)
        masks = np.empty((len(rows), self.action_count), np.bool_)
        self.write_view(tables, rows, players, observations, masks)
        return observations, masks

    def write_view(
        self,
        tables: Tables,
        rows: Numbers,
        players: Numbers,
        observations: Floats,
        masks: Flags,
        threads: int = 1,
    ) -> None:
        self.spec.kernel(kernels.view)(tables, rows, players, observations, masks)

    def true_moves(
        self, tables: Tables, rows: Numbers, actions: Numbers, forgive_illegal: bool = False, threads: int = 1
    ) -> tuple[Numbers, int]:
        """For each action a row of the game's moves, filled up with NO_MOVE; and the first wrong one, or -1.

        With `forgive_illegal`, only an action out of range is wrong. At a finished table none is.
        """
        excused = self.action_count if forgive_illegal else 0
        return actions.reshape(-1, 1), self.spec.kernel(kernels.first_illegal)(tables, rows, actions, excused)

    def sample(self, tables: Tables, key: int, calls: int, threads: int) -> Numbers:
        """A random legal action for each table."""
        actions = np.empty(len(tables), np.int64)
        run_shared(self.spec.kernel(kernels.sample), threads, tables, key, calls, actions)
        return actions

    def from_plain(self, observations: Floats, masks: Flags) -> Floats:
        """This encoding's observations, from plain ones that may come from anywhere."""
        return observations

    def action_name(self, action: int) -> str:
        """What an action means, whatever the position."""
        return str(self.spec.actions[action])

    def __reduce__(self) -> tuple[Any, ...]:
        return _encoding, (self.spec.rules_type.game, self.players, self.name)

    def _observation_slices(self) -> dict[str, slice]:
        return self.spec.observation_slices(self.players)

    def _action_slices(self) -> dict[str, slice]:
        verbs = [action.verb for action in self.spec.actions]
        return {
            verb: slice(verbs.index(verb), verbs.index(verb) + verbs.count(verb))
            for verb in dict.fromkeys(verbs)
        }


class RankedActions(Encoding):
    """A few actions, each of which may stand for several moves.

    The mover's view leaves a bit for each legal action at the low end of the table's `memo`.
    """

    name = "ranked"
    bounds = (-256, 256)
    has_true_actions = False
    most_moves: int  # In one step.

    def true_moves(
        self, tables: Tables, rows: Numbers, actions: Numbers, forgive_illegal: bool = False, threads: int = 1
    ) -> tuple[Numbers, int]:
        moves = np.full((len(rows), self.most_moves), NO_MOVE, np.int64)
        self._view_where_new(tables, rows)
        self._write_moves(threads, tables, rows, actions, moves)
        wrong = moves[:, 0] == ILLEGAL_MOVE
        if forgive_illegal:
            wrong &= (actions < 0) | (actions >= self.action_count)
        return moves, int(wrong.argmax()) if wrong.any() else -1

    def sample(self, tables: Tables, key: int, calls: int, threads: int) -> Numbers:
        self._view_where_new(tables, np.arange(len(tables)))
        actions = tables["memo"] & (1 << self.action_count) - 1
        self.spec.kernel(kernels.sample_bits)(actions, key, calls)
        return actions

    def from_plain(self, observations: Floats, masks: Flags) -> Floats:
        raise InputError(
            "This player uses ranked actions. Make the batch or environment with encoding='ranked'"
        )

    def _write_moves(self, threads: int, *arguments: Tables | Numbers) -> None:
        """Run the game's kernel on the tables, rows, actions and moves."""
        raise NotImplementedError

    def _view_where_new(self, tables: Tables, rows: Numbers) -> None:
        """A loop has seen most positions already."""
        new = rows[(tables["memo"][rows] == 0) & ~tables["over"][rows]]
        if len(new):
            self.view(tables, new, tables["player"][new].astype(np.int64))


def encoding_of(rules: BaseRules, name: str = "plain") -> Encoding:
    return _encoding(
        rules.game, rules.players, name if name == "plain" else one_of("encoding", name, ENCODINGS)
    )


def encoding_fitting(rules: BaseRules, shape: Any, actions: Any, who: str = "It") -> Encoding:
    """The encoding with this shape of observation and so many actions. `who` has them, for the message."""
    known = [encoding_of(rules, name) for name in ("plain", *GAMES[rules.game].encodings)]
    for encoding in known:
        if (shape, actions) == ((encoding.observation_size,), encoding.action_count):
            return encoding
    given = ", ".join(f"({one.observation_size},) and {one.action_count} with {one.name}" for one in known)
    raise InputError(
        f"{who} takes observations of shape {shape} and has {actions} actions; these rules give {given}"
    )


@functools.cache
def _encoding(game: str, players: int, name: str) -> Encoding:
    require(
        name == "plain" or name in GAMES[game].encodings,
        f"The encoding {name} and the card network are made for one deck, a pile and hands of up to 11 "
        f"cards. For {game}, use encoding='ranked' and network: {{kind: ranked}}",
    )
    return (Encoding if name == "plain" else GAMES[game].encodings[name])(game, players)
