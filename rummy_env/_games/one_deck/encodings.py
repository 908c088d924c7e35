"""The `cards` and `ranked` encodings. Each starts from the plain observation, so neither can show more."""

from typing import Any

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.outputs import slices, write_mask
from rummy_env._engine.table import Tables, is_legal
from rummy_env._games.encoding import Encoding, RankedActions
from rummy_env._games.one_deck import features, ranked
from rummy_env._games.one_deck.actions import DRAW_DISCARD
from rummy_env._games.one_deck.features import CARD_INPUTS, OUTLOOK_INPUTS, SLOTS, Layout, encode_row
from rummy_env._games.one_deck.observation import BRIEF_ROW, MAX_HAND
from rummy_env._jit.compiling import kernel
from rummy_env._jit.intrinsics import prefetch, stack_array
from rummy_env._jit.row_claims import Progress, all_done, take_rows
from rummy_env._jit.threads import run_shared
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import require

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
        self._layout = Layout(
            features.offsets_of(parts),
            players,
            spec.card_cost,
            np.array([parts[name].start for name in _BY_SEAT if name in parts], np.int64),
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
        require(
            observations.min() >= 0 and observations.max() <= 1,
            "Every entry of an observation must be between 0 and 1",
        )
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


class RankedEncoding(RankedActions, CardsEncoding):
    most_moves = ranked.MOST_MOVES

    def action_name(self, action: int) -> str:
        names = ("leave the upcard", "take the upcard", "meld", "lay off")
        return names[action] if action < len(names) else f"discard the card ranked {action - len(names) + 1}"

    def _write_moves(self, threads: int, *arguments: Tables | Numbers) -> None:
        run_shared(self.spec.kernel(ranked.write_moves), threads, *arguments)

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
    plain, scratch = stack_array(BRIEF_ROW, _ROOM), stack_array(ranking, _ROOM)
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            prefetch(tables, rows[min(i + 1, len(rows) - 1)], tables.itemsize)
            prefetch(observations, i + 1, observations.strides[0])
            prefetch(masks, i + 1, masks.strides[0])
            table, mask = tables[rows[i]], masks[i]
            is_mover = players[i] == table.player and not table.over
            inputs = scratch if is_ranked else observations[i]
            interface.observe(table, players[i], plain)
            size = encode_row(plain, is_mover and is_legal(table, DRAW_DISCARD), layout, inputs)
            if is_ranked:
                order = ranked.discard_order(inputs, ranking)
                ranked.write_observation(inputs, size, order, observations[i])
                if is_mover:
                    ranked.remember(table, order)
            if is_mover and not is_ranked:
                write_mask(table, mask)
            else:
                legal = table.memo & ranked.LEGAL_BITS if is_mover else 0
                for action in range(len(mask)):
                    mask[action] = legal & 1
                    legal >>= 1
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))
