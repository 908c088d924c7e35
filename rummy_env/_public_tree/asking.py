"""Asking a player at each decision that it can reach, to find its reach."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rummy_env._engine.table import NO_MOVE, copy_tables
from rummy_env._games.episode import Episode
from rummy_env._public_tree import tables as engine
from rummy_env._public_tree.tree import ACTION_LIMIT, Decisions, PublicTree, Sparse, Values
from rummy_env._support.arrays import Numbers
from rummy_env._tables.draws import rows_of
from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK
from rummy_env.game import Game, game_of

# The cards that a player has drawn from the stock are the digits of one number, with the latest lowest.
_BASE = 64
_MOST_DRAWS = 10


class Positions:
    """Tables at some decisions: as much of a `TableArray` as a player needs."""

    def __init__(self, tree: PublicTree, nodes: Numbers, hands: Numbers, draws: Numbers) -> None:
        self.rules, self.size, self.tables = tree.rules, len(nodes), rows_of(tree.tables, nodes)
        self._tree, self._nodes, self._draws = tree, nodes, draws
        engine.give_hands(self.rules, self.tables, tree.deck, hands, None)

    def game(self, row: int) -> Game:
        return game_of(Episode(self.rules, copy_tables(self.tables[row : row + 1])))

    def legal_moves(self) -> tuple[Numbers, Numbers]:
        return engine.legal_moves(self.tables)

    def last_moves(self, count: int, viewers: Numbers, rows: Numbers) -> NDArray[np.int16]:
        """As `Batch.last_moves`, read from each node up to its root."""
        movers, piles, keys = self._tree.tables["player"], self._tree.tables["pile"], self._tree.node_keys
        nodes, draws = self._nodes[rows], self._draws[rows]
        seen = np.full((len(rows), count, 4), -1, np.int16)
        for place in reversed(range(count)):
            if not len(live := np.flatnonzero(keys[nodes] >= 0)):
                break
            parents, actions = np.divmod(keys[nodes[live]], ACTION_LIMIT)
            is_other = movers[parents] != viewers[live]
            is_own_draw = (actions == DRAW_STOCK) & ~is_other
            drawn = np.where(
                actions == DRAW_DISCARD, engine.card_ids(piles[parents] ^ piles[nodes[live]]), -1
            )
            drawn[is_own_draw] = draws[live[is_own_draw]] % _BASE
            draws[live[is_own_draw]] //= _BASE
            seen[live, place] = np.column_stack([is_other, actions, drawn, np.zeros_like(drawn)])
            nodes[live] = parents
        return seen


# For each step that a player may take: its row of the positions, its moves, and its probability.
Answer = tuple[Numbers, Numbers, Values]


def reach_of(
    tree: PublicTree, seat: int, ask: Callable[[Positions], Answer], remembers_draws: bool = False
) -> Values:
    """A player that `remembers_draws` is asked once for each order in which it may have got its hand."""
    own = tree.seats[seat]
    shape = len(own.afterstate_hands), _BASE**_MOST_DRAWS
    dealt = np.arange(own.deals)
    reach = sparse.csr_array((np.ones(own.deals), (dealt, np.zeros_like(dealt))), shape)  # And by the draws.
    for depth, level in enumerate(own.levels):
        asked = level.decisions.start + np.flatnonzero(tree.matters[seat][level.decisions])
        arriving = reach[own.parents[asked]].tocoo()
        decisions, draws = asked[arriving.row], arriving.col.astype(np.int64)
        answers = []
        for part in engine.parts(len(decisions)):
            here = decisions[part]
            rows, steps, probabilities = ask(Positions(tree, own.nodes[here], own.hands[here], draws[part]))
            answers.append((part.start + rows, steps, probabilities))
        if answers:
            rows, steps, probabilities = map(np.concatenate, zip(*answers, strict=True))
            taken, afterstates = _follow(own, depth, decisions[rows], steps)
            rows, draws = rows[taken], draws[rows[taken]]
            if remembers_draws:
                cards = engine.card_ids(own.afterstate_hands[afterstates] ^ own.hands[decisions[rows]])
                draws = np.where(steps[taken, 0] == DRAW_STOCK, draws * _BASE + cards, draws)
            reach += sparse.csr_array(
                (arriving.data[rows] * probabilities[taken], (afterstates, draws)), shape
            )
    return _row_sums(reach)


def _follow(own: Decisions, depth: int, decisions: Numbers, steps: Numbers) -> tuple[Numbers, Numbers]:
    """Each pair of a step and an afterstate that it may end in. A step stays within its player's turn."""
    origins, taken, afterstates = np.arange(len(steps)), [], []
    steps = np.column_stack([steps, np.full(len(steps), NO_MOVE)])
    for place, level in enumerate(own.levels[depth:]):
        choices = np.searchsorted(own.choice_keys, decisions * ACTION_LIMIT + steps[origins, place])
        links = level.leads_to[choices - level.choices.start].tocoo()
        origins, reached = origins[links.row], level.afterstates.start + links.col
        goes_on = steps[origins, place + 1] != NO_MOVE
        taken.append(origins[~goes_on])
        afterstates.append(reached[~goes_on])
        if not goes_on.any():
            break
        origins, decisions = origins[goes_on], own.next_decisions[reached[goes_on]]
    return np.concatenate(taken), np.concatenate(afterstates)


def _row_sums(matrix: Sparse) -> Any:
    entries = matrix.tocoo()
    return np.bincount(entries.row, entries.data, matrix.shape[0])
