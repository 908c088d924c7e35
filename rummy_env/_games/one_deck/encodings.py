"""The `cards` and `ranked` encodings. Each starts from the plain observation, so neither can show more."""

from typing import Any

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.outputs import slices, write_mask
from rummy_env._engine.table import ILLEGAL_MOVE, NO_MOVE, Tables, is_legal
from rummy_env._games.encoding import Encoding
from rummy_env._games.one_deck import features, ranked
from rummy_env._games.one_deck.features import CARD_INPUTS, OUTLOOK_INPUTS, SLOTS, Layout, encode_row
from rummy_env._games.one_deck.observation import MAX_HAND
from rummy_env._jit.compiling import kernel
from rummy_env._jit.intrinsics import stack_array
from rummy_env._jit.row_claims import Progress, all_done, take_rows
from rummy_env._jit.threads import run_shared
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError, require
from rummy_env.actions import DRAW_DISCARD

_BY_SEAT = ("hand_sizes", "scores", "has_played", "has_melded")
_ROOM = 1536  # Entries of a scratch row: more than any plain observation, or any row of `cards`.


class CardsEncoding(Encoding):
    """The inputs of `features.py`. Their number is the same at every table size."""

    name = "cards"
    bounds = (-256, 256)  # Nearly all lie within a few units of 0. The widest is twice 41 outs of 165 points.

    def __init__(self, game: str, players: int) -> None:
        super().__init__(game, players)
        spec: Any = self.spec
        parts = spec.observation_slices(players)
        starts = {name: part.start for name, part in parts.items()}
        self._layout = Layout(
            features.Offsets(*(starts.get(name, features.ABSENT) for name in features.Offsets._fields)),
            players,
            spec.card_cost,
            np.array([starts[name] for name in _BY_SEAT if name in starts], np.int64),
            np.r_[tuple(parts[name] for name, _ in self._copied_parts())].astype(np.int64),
        )
        self._ranking = np.array([spec.ranking.get(name, 0) for name in features.CARD], np.float32)

    def write_view(
        self,
        tables: Tables,
        rows: Numbers,
        players: Numbers,
        observations: Floats,
        masks: Flags,
        threads: int = 1,
    ) -> None:
        settings = self._layout, self._ranking, not self.has_true_actions
        run_shared(self.spec.kernel(view), threads, *settings, tables, rows, players, observations, masks)

    def from_plain(self, observations: Floats, masks: Flags) -> Floats:
        require(observations.min() >= 0 and observations.max() <= 1, "An observation lies in [0, 1]")
        for name in ("hand", "opponents_known"):  # Arranging many more cards would take for ever.
            cards = observations[:, self.spec.observation_slices(self.players)[name]] > 0.5
            most = cards.reshape(len(cards), -1, 52).sum(axis=2).max()
            require(
                most <= MAX_HAND, f"A hand holds at most {MAX_HAND} cards, but `{name}` has one of {most}"
            )
        out = np.empty((len(observations), self.observation_size), np.float32)
        kernel(features.encode)(observations, masks[:, DRAW_DISCARD].copy(), self._layout, out)
        return out

    def _observation_slices(self) -> dict[str, slice]:
        return slices([("card_ids", SLOTS), ("cards", SLOTS * CARD_INPUTS), *self._context_parts()])

    def _context_parts(self) -> list[tuple[str, int]]:
        plain = self.spec.observation_slices(self.players)
        return [
            ("table", features.TABLE_INPUTS),
            *((name, OUTLOOK_INPUTS) for name in ("best_outlook", "outlook_without_upcard")),
            *((name, features.SEAT_INPUTS) for name in _BY_SEAT if name in plain),
            *self._copied_parts(),
        ]

    def _copied_parts(self) -> list[tuple[str, int]]:
        parts = self.spec.observation_parts(self.players)
        return [
            (name, length) for name, length in parts if length < 52 and name not in (*_BY_SEAT, "to_move")
        ]


class RankedEncoding(CardsEncoding):
    name = "ranked"
    has_true_actions = False

    def true_moves(
        self, tables: Tables, rows: Numbers, actions: Numbers, forgive_illegal: bool = False, threads: int = 1
    ) -> tuple[Numbers, int]:
        moves = np.full((len(rows), ranked.MOST_MOVES), NO_MOVE, np.int64)
        run_shared(
            self.spec.kernel(ranked_moves), threads, self._layout, self._ranking, tables, rows, actions, moves
        )
        wrong = moves[:, 0] == ILLEGAL_MOVE
        if forgive_illegal:
            wrong &= (actions < 0) | (actions >= self.action_count)
        return moves, int(wrong.argmax()) if wrong.any() else -1

    def from_plain(self, observations: Floats, masks: Flags) -> Floats:
        raise InputError("Its actions are ranked ones, so ask the batch or environment for encoding='ranked'")

    def action_name(self, action: int) -> str:
        names = ("leave the upcard", "take the upcard", "meld", "lay off")
        return names[action] if action < len(names) else f"discard the card ranked {action - len(names) + 1}"

    def _observation_slices(self) -> dict[str, slice]:
        return slices([*self._context_parts(), ("discards", ranked.DISCARDS_SHOWN * CARD_INPUTS)])

    def _action_slices(self) -> dict[str, slice]:
        return slices([("draw", 2), ("meld", 1), ("layoff", 1), ("discard", SLOTS)])


def view(
    progress: Progress,
    layout: Layout,
    ranking: Floats,
    is_ranked: bool,
    tables: Tables,
    rows: Numbers,
    players: Numbers,
    observations: Floats,
    masks: Flags,
) -> bool:
    """The mask of a player who is not to move allows nothing."""
    plain, scratch = stack_array(ranking, _ROOM), stack_array(ranking, _ROOM)
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            table = tables[rows[i]]
            is_mover = players[i] == table.player and not table.over
            inputs = scratch if is_ranked else observations[i]
            interface.observe(table, players[i], plain)
            size = encode_row(plain, is_mover and is_legal(table, DRAW_DISCARD), layout, inputs)
            order = ranked.discard_order(inputs, ranking) if is_ranked else 0
            if is_ranked:
                ranked.write_observation(inputs, size, order, observations[i])
            if not is_mover:
                for action in range(masks.shape[1]):
                    masks[i, action] = False
            elif is_ranked:
                ranked.write_mask(table, inputs, order, masks[i])
            else:
                write_mask(table, masks[i])
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))


def ranked_moves(
    progress: Progress,
    layout: Layout,
    ranking: Floats,
    tables: Tables,
    rows: Numbers,
    actions: Numbers,
    moves: Numbers,
) -> bool:
    """`moves` comes filled with NO_MOVE, and stays so at a finished table."""
    plain, inputs = stack_array(ranking, _ROOM), stack_array(ranking, _ROOM)
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            table, order = tables[rows[i]], 0
            if table.over:
                continue
            if actions[i] >= ranked.BEST_DISCARD:
                interface.observe(table, table.player, plain)
                encode_row(plain, is_legal(table, DRAW_DISCARD), layout, inputs)
                order = ranked.discard_order(inputs, ranking)
            ranked.write_moves(tables, rows[i], inputs, order, actions[i], moves[i])
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))
