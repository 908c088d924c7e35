"""Building the public tree level by level."""

import math
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from rummy_env._engine.table import Tables
from rummy_env._public_tree import tables as engine
from rummy_env._public_tree.tree import ACTION_LIMIT, Decisions, Level, PublicTree, Values
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._tables.draws import rows_of
from rummy_env.actions import DRAW_STOCK
from rummy_env.games import spec_of


class _Holding(NamedTuple):
    """The hands that one player may hold at the nodes of a level, ordered by node and hand."""

    nodes: Numbers
    hands: Numbers
    afterstates: Numbers

    def where(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in self))

    def at(self, nodes: Numbers) -> Self:
        """The hands at each of these nodes, which are numbered anew by their places in `nodes`."""
        first, stop = np.searchsorted(self.nodes, nodes), np.searchsorted(self.nodes, nodes, "right")
        places = np.arange(len(nodes)).repeat(stop - first)
        rows = np.arange(len(places)) + (stop - np.cumsum(stop - first))[places]
        return self.where(rows)._replace(nodes=places)


class Builder:
    """Holds one level's nodes, numbered from 0, and collects what the levels above it gave."""

    def __init__(self, rules: Any, most_hands: float = math.inf) -> None:
        count, size = rules.ranks * rules.suits, spec_of(rules).hand_size(rules)
        self.rules, self.tables = rules, engine.first_tables(rules, count)
        self.cards = self.tables["pile"].copy()
        self.deck = int(self.cards.sum())
        self.roots_left_out = 1.0
        if count * math.comb(count - 1, size) > most_hands:
            self.tables, self.roots_left_out = self.tables[:1], count
        deals = count * math.comb(count - 1, size) * math.comb(count - 1 - size, size)
        self.chances: Values = np.full(len(self.tables), 1 / deals)
        hands = np.sort(np.fromiter(map(sum, combinations(self.cards.tolist(), size)), np.int64))
        nodes, rows = np.nonzero(self.tables["pile"][:, None] & hands == 0)
        self.holdings = [_Holding(nodes, hands[rows], np.arange(len(rows)))] * 2
        self.seats = [_SeatBuilder(hands[rows]) for _ in range(2)]
        self.first_node = 0
        self.all_tables, self.node_keys = [self.tables], [np.arange(-len(self.tables), 0)]
        self.payoffs: list[tuple[Values, Numbers, Numbers]] = []

    def to_move(self, seat: int) -> _Holding:
        return self.holdings[seat].where(self.tables["player"][self.holdings[seat].nodes] == seat)

    def keep_only(self, nodes: Flags) -> None:
        self.holdings = [holding.where(nodes[holding.nodes]) for holding in self.holdings]

    def descend(self) -> None:
        """Make every legal move of this level, and hold the level below."""
        branches = [_Branches(self, seat) for seat in (0, 1)]
        keys = np.sort(np.concatenate([one.keys[one.goes_on] for one in branches]))
        tables, chances = np.empty(len(keys), self.tables.dtype), np.empty(len(keys))
        holdings: list[list[_Holding]] = [[], []]
        for seat, one in enumerate(branches):
            numbers = np.searchsorted(keys, one.keys)
            tables[numbers[one.goes_on]] = rows_of(one.tables, np.flatnonzero(one.goes_on))
            chances[numbers[one.goes_on]] = one.chances[one.goes_on]
            movers, others = one.mover_holding(), one.other_holding()
            self.payoffs.append(one.payoffs(movers, others))
            for holder, holding in ((seat, movers), (1 - seat, others)):
                holding = holding.where(one.goes_on[holding.nodes])
                holdings[holder].append(holding._replace(nodes=numbers[holding.nodes]))
        joined = [_Holding(*map(np.concatenate, zip(*pair, strict=True))) for pair in holdings]
        self.holdings = [holding.where(holding.nodes.argsort(kind="stable")) for holding in joined]
        self.node_keys.append(keys + self.first_node * ACTION_LIMIT)
        self.first_node += len(self.tables)
        self.tables, self.chances = tables, chances
        self.all_tables.append(tables)

    def with_hands(self, nodes: Numbers, hands: Numbers, others: Numbers | None = None) -> Tables:
        tables = rows_of(self.tables, nodes)
        engine.give_hands(self.rules, tables, self.deck, hands, others)
        return tables

    def tree(self) -> PublicTree:
        first, second = (seat.decisions() for seat in self.seats)
        points, *afterstates = map(np.concatenate, zip(*self.payoffs, strict=True))
        shape = len(first.afterstate_hands), len(second.afterstate_hands)
        payoffs = sparse.csr_array((points, tuple(afterstates)), shape)
        tables = np.concatenate([level.view(np.uint8) for level in self.all_tables]).view(self.tables.dtype)
        return PublicTree(
            self.rules, self.deck, tables, np.concatenate(self.node_keys), (first, second), payoffs
        )


class _Branches:
    """The moves that one seat can make at a level. Each pair of a node and an action is a branch."""

    def __init__(self, level: Builder, seat: int) -> None:
        self.level, self.seat, self.deciding = level, seat, level.to_move(seat)
        self.decisions, self.actions = self._choices()
        keys = self.deciding.nodes[self.decisions] * ACTION_LIMIT + self.actions
        self.keys, examples, self.branch_of_choice = np.unique(keys, return_index=True, return_inverse=True)
        self.parents, self.branch_actions = np.divmod(self.keys, ACTION_LIMIT)

        self.example_hands = self.deciding.hands[self.decisions[examples]]
        self.tables = level.with_hands(self.parents, self.example_hands)
        self.is_secret = self.branch_actions == DRAW_STOCK
        self.chances = level.chances[self.parents] / np.where(self.is_secret, self.tables["stock_size"], 1)
        engine.play(level.rules, self.tables, self.branch_actions)
        self.goes_on, self.blocks = ~self.tables["over"], self.tables["blocked"]
        # The cards that everyone sees come into the mover's hand, or leave it.
        self.moved = np.where(self.is_secret, 0, self.example_hands ^ self.tables["hands"][:, seat])

    def mover_holding(self) -> _Holding:
        """The mover's hands after each branch. They are new afterstates, so the seat's level is added."""
        branches, hands = self.branch_of_choice, self.deciding.hands[self.decisions]
        public = np.flatnonzero(~(self.is_secret | self.blocks)[branches])
        secret = np.flatnonzero(self.is_secret[branches])
        drawable = engine.hidden_cards(self.tables, self.level.deck)[branches[secret]] & ~hands[secret]
        draws, cards = np.nonzero(drawable[:, None] & self.level.cards)
        choices = np.concatenate([public, secret[draws]])
        hands = hands[choices] ^ np.concatenate([self.moved[branches[public]], self.level.cards[cards]])

        known, ranks = np.unique(hands, return_inverse=True)
        keys, afterstates = np.unique(branches[choices] * len(known) + ranks, return_inverse=True)
        nodes, ranks = np.divmod(keys, max(len(known), 1))
        ones = np.ones(len(choices), np.int8), (choices.astype(np.int32), afterstates.astype(np.int32))
        leads_to = sparse.csr_array(ones, (len(branches), len(keys)))
        deciding = self.deciding._replace(nodes=self.deciding.nodes + self.level.first_node)
        first = self.level.seats[self.seat].add(
            deciding, self.decisions, self.actions, known[ranks], leads_to
        )
        return _Holding(nodes, known[ranks], first + np.arange(len(keys)))

    def other_holding(self) -> _Holding:
        """The waiting player's hands after each branch: those without the cards that the mover has shown."""
        branches = np.flatnonzero(~self.blocks)
        holding = self.level.holdings[1 - self.seat].at(self.parents[branches])
        holding = holding._replace(nodes=branches[holding.nodes])
        return holding.where(holding.hands & self.moved[holding.nodes] == 0)

    def payoffs(self, movers: _Holding, others: _Holding) -> tuple[Values, Numbers, Numbers]:
        """Going out is played against each hand that the loser may hold. Gives entries of the matrix."""
        losers = others.where(~self.goes_on[others.nodes])
        points = np.empty(len(losers.nodes))
        for part in engine.parts(len(points)):
            branches = losers.nodes[part]
            tables = self.level.with_hands(
                self.parents[branches], self.example_hands[branches], losers.hands[part]
            )
            engine.play(self.level.rules, tables, self.branch_actions[branches])
            points[part] = tables["hand_net"][:, 0] * self.chances[branches]
        winners = movers.afterstates[np.searchsorted(movers.nodes, losers.nodes)]
        return (
            (points, winners, losers.afterstates) if self.seat == 0 else (points, losers.afterstates, winners)
        )

    def _choices(self) -> tuple[Numbers, Numbers]:
        decisions, actions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for part in engine.parts(len(self.deciding.nodes)):
            rows, moves = engine.legal_moves(self.level.with_hands(*self.deciding.where(part)[:2]))
            decisions.append(part.start + rows)
            actions.append(moves)
        return np.concatenate(decisions), np.concatenate(actions)


class _SeatBuilder:
    """Collects one seat's `Decisions`."""

    def __init__(self, dealt: Numbers) -> None:
        self._deciding: list[_Holding] = []
        self._choice_keys: list[Numbers] = []
        self._hands = [dealt]
        self._levels: list[Level] = []

    def add(
        self, deciding: _Holding, decisions: Numbers, actions: Numbers, hands: Numbers, leads_to: Any
    ) -> int:
        """Add a level, with the decision and action of each choice. Gives its first afterstate."""
        decided = _following([holding.nodes for holding in self._deciding], deciding.nodes)
        chosen, afterstates = _following(self._choice_keys, actions), _following(self._hands, hands)
        self._deciding.append(deciding)
        self._choice_keys.append((decided.start + decisions) * ACTION_LIMIT + actions)
        self._hands.append(hands)
        if len(decisions):
            counts = np.bincount(decisions)
            self._levels.append(
                Level(decided, chosen, afterstates, counts.cumsum() - counts, counts, leads_to)
            )
        return afterstates.start

    def decisions(self) -> Decisions:
        nodes, hands, parents = map(np.concatenate, zip(*self._deciding, strict=True))
        keys, afterstate_hands = np.concatenate(self._choice_keys), np.concatenate(self._hands)
        return Decisions(nodes, hands, parents, keys, afterstate_hands, len(self._hands[0]), self._levels)


def _following(earlier: list[Numbers], new: Numbers) -> slice:
    start = sum(map(len, earlier))
    return slice(start, start + len(new))
