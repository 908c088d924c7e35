"""A probability for each choice of a tree, as a policy that any table can seat."""

from collections.abc import Sequence

import numpy as np

from rummy_env._games.one_deck.cardsets import CARD_AT
from rummy_env._public_tree.tables import card_ids
from rummy_env._public_tree.tree import ACTION_LIMIT, PublicTree, Values
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError
from rummy_env._support.sampling import draw_actions
from rummy_env._support.seeds import derive_seed
from rummy_env.actions import DISCARD, DRAW_DISCARD
from rummy_env.game import Game
from rummy_env.games import observation_slices

_ACTION, _DRAWN = 1, 2  # Columns of `last_moves`.


class TreePolicy:
    """It finds its node from `last_moves`, and draws its move from its probabilities."""

    def __init__(self, tree: PublicTree, policies: Sequence[Values], name: str, seed: int = 0) -> None:
        self.name, self.rules = name, tree.rules
        self.history_length = sum(len(seat.levels) for seat in tree.seats)
        self._node_keys, self._movers = tree.node_keys, tree.tables["player"].copy()
        self._upcards = card_ids(tree.tables["pile"][tree.node_keys < 0])
        self._hands = np.unique(np.concatenate([seat.afterstate_hands for seat in tree.seats]))
        self._choice_keys = [
            self._key(seat.nodes, np.searchsorted(self._hands, seat.hands))[seat.choice_keys // ACTION_LIMIT]
            + seat.choice_keys % ACTION_LIMIT
            for seat in tree.seats
        ]
        self._policies = [policy.astype(np.float32) for policy in policies]
        self._random = np.random.default_rng(derive_seed(seed, "agent"))
        self._slices = observation_slices(tree.rules)
        self._options = slice(self._slices["ace_high"].start, None)
        self._own_options = Game(tree.rules, 0).observe(0)[self._options]

    def __call__(self, observations: Floats, masks: Flags, last_moves: Numbers) -> Numbers:
        return draw_actions(self.probabilities(observations, masks, last_moves), self._random)

    def probabilities(self, observations: Floats, masks: Flags, last_moves: Numbers) -> Floats:
        if observations.shape[1] != self._options.start + len(self._own_options):
            raise self._other_game()
        if (observations[:, self._options] != self._own_options).any():
            raise self._other_game()
        nodes = self._nodes(observations, last_moves)
        hands = self._places(self._hands, (observations[:, self._slices["hand"]] > 0.5) @ CARD_AT)
        rows, actions = np.nonzero(masks)
        keys, out = self._key(nodes, hands)[rows] + actions, np.zeros(masks.shape, np.float32)
        for seat, policy in enumerate(self._policies):
            own = self._movers[nodes[rows]] == seat
            out[rows[own], actions[own]] = policy[self._places(self._choice_keys[seat], keys[own])]
        return out

    def __repr__(self) -> str:
        return f"<{self.name} in {self.rules}>"

    def _nodes(self, observations: Floats, last_moves: Numbers) -> Numbers:
        """The first upcard is drawn by the first move, or else stays under the pile: no move discards it."""
        rows, actions = np.arange(len(last_moves)), last_moves[:, :, _ACTION].astype(np.int64)
        pile = observations[:, self._slices["pile"]] > 0.5
        row, place = np.nonzero(actions >= DISCARD.start)
        pile[row, actions[row, place] - DISCARD.start] = False
        first = last_moves[rows, (actions >= 0).argmax(axis=1)]
        upcards = np.where(first[:, _ACTION] == DRAW_DISCARD, first[:, _DRAWN], pile.argmax(axis=1))
        nodes = self._places(self._upcards, upcards)
        for action in actions.T:
            made = action >= 0
            nodes[made] = self._places(self._node_keys, nodes[made] * ACTION_LIMIT + action[made])
        return nodes

    def _key(self, nodes: Numbers, hands: Numbers) -> Numbers:
        return (nodes * len(self._hands) + hands) * ACTION_LIMIT

    def _places(self, known: Numbers, keys: Numbers) -> Numbers:
        places = np.searchsorted(known, keys).clip(max=len(known) - 1)
        if (known[places] != keys).any():
            raise self._other_game()
        return places

    def _other_game(self) -> InputError:
        return InputError(f"This player plays only {self.rules}, and only games that start with a deal")
