"""One table and the moves that led to it. `Game` is its public face, and adds the text and the checks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import kernels
from rummy_env._engine.interface import NOTHING_DRAWN
from rummy_env._engine.kernels import HAND_ENDED, REFUSED
from rummy_env._engine.table import NO_MOVE, Tables, copy_tables
from rummy_env._games.encoding import Encoding
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GAMES, record
from rummy_env._support.arrays import Floats
from rummy_env._support.checks import IllegalMoveError
from rummy_env.cards import Card

# A move: its deal, its player, its action, the number of the card drawn, and whether all saw that card.
Entry = tuple[int, int, int, int, bool]

# A history is a linked list, `(earlier history, last entry)` or None. Copies of an episode share it,
# so a copy costs the same however long the match has been.
_History = tuple[Any, Entry] | None

_ONLY_ROW = np.zeros(1, np.int64)


class Episode:
    """It owns `tables`, an array of one table. Its methods trust their arguments."""

    def __init__(self, rules: BaseRules, tables: Tables) -> None:
        self.rules, self.spec = rules, GAMES[rules.game]
        self.tables, self.table = tables, tables[0]
        # Python reads these three at every move, and an attribute is much quicker than a record's field.
        self.player = int(self.table["player"])
        self.deal = int(self.table["hands_played"])
        self.over = bool(self.table["over"])
        self.start = copy_tables(tables)  # With the entries from `start_at` on, it replays the episode.
        self.start_at = self.length = 0
        self.last_hand: Tables | None = tables if self.over else None
        self.action_count = len(self.spec.actions)
        self._history: _History = None
        self._seen: dict[int, tuple[int, _History]] = {}  # By seat: a length, and so much history as it saw.
        self._observation_size = self.spec.observation_size(rules.players)
        self._play_one = self.spec.kernel(kernels.play_one)
        self._view_one = self.spec.kernel(kernels.view_one)

    def try_move(self, action: int) -> int:
        """Make the move if it is legal. Gives REFUSED, PLAYED or HAND_ENDED."""
        try:
            outcome, player, drawn, public = self._play_one(self.tables, action)
            if outcome != REFUSED:
                self._history = self._history, (self.deal, self.player, action, drawn, public)
                self.length += 1
                self.player = player
                if outcome == HAND_ENDED:
                    self._leave_hand()
        except KeyboardInterrupt:
            self._replay()  # The table may have moved before the history did.
            raise
        return outcome

    def true_moves(self, action: int, encoding: Encoding) -> list[int]:
        """The moves that an encoding's action stands for here: none if it is illegal."""
        moves, wrong = encoding.true_moves(self.tables, _ONLY_ROW, np.array([action], np.int64))
        return [] if wrong >= 0 or self.over else [move for move in moves[0].tolist() if move != NO_MOVE]

    def encoded_view(self, player: int, encoding: Encoding) -> tuple[Floats, NDArray[np.int8]]:
        if encoding.is_plain:
            return self.view(player)
        observations, masks = encoding.view(self.tables, _ONLY_ROW, np.array([player], np.int64))
        return observations[0], masks[0].view(np.int8)

    def view(self, player: int) -> tuple[Floats, NDArray[np.int8]]:
        """A player's observation and mask. The mask allows nothing while they wait."""
        observation, mask = np.empty(self._observation_size, np.float32), np.empty(self.action_count, np.int8)
        self._view_one(self.tables, player, observation, mask)
        return observation, mask

    def why_illegal(self, action: int) -> str:
        return "the game is over" if self.over else self.spec.why_illegal(record(self.tables), action)

    def refusal(self, action: int, where: str = "", encoding: Encoding | None = None) -> IllegalMoveError:
        if encoding is None or encoding.has_true_actions:
            move, why = f"'{self.spec.actions[action]}' (action {action})", self.why_illegal(action)
        else:
            legal = self.encoded_view(self.player, encoding)[1].nonzero()[0].tolist()
            move = f"'{encoding.action_name(action)}' ({encoding.name} action {action})"
            why = "the game is over" if self.over else f"the mask allows only {legal}"
        return IllegalMoveError(f"Player {self.player}{where} cannot play {move}: {why}")

    def entries(self, latest: int | None = None) -> list[Entry]:
        """The moves in order, with every drawn card: all of them, or only the `latest` so many."""
        entries: list[Entry] = []
        history = self._history
        while history is not None and len(entries) != latest:
            history, entry = history
            entries.append(entry)
        return entries[::-1]

    def actions(self) -> list[int]:
        """The actions that lead from `start` to the table as it stands."""
        return [entry[2] for entry in self.entries(self.length - self.start_at)]

    def card_seen(self, entry: Entry, player: int | None) -> Card | None:
        """The card that a move drew, if this player saw it. With no player, every card shows."""
        _, mover, _, drawn, public = entry
        return (
            self.spec.deck[drawn] if drawn != NOTHING_DRAWN and (public or player in (None, mover)) else None
        )

    def set_earlier(self, entries: list[Entry]) -> None:
        """Give a new episode the moves that led up to its start."""
        for entry in entries:
            self._history = self._history, entry
        self.start_at = self.length = len(entries)

    def copy(self) -> "Episode":
        other = Episode(self.rules, copy_tables(self.tables))
        other.start, other.last_hand = self.start, self.last_hand  # Neither is ever written again.
        other.start_at, other.length = self.start_at, self.length
        other._history, other._seen = self._history, self._seen.copy()
        return other

    def resampled(self, player: int, key: int) -> "Episode":
        """A copy that holds nothing that `player` cannot know, neither on its table nor in its history."""
        tables = copy_tables(self.tables)
        self.spec.kernel(kernels.resample_one)(tables, player, key)
        other = Episode(self.rules, tables)
        other._history = self._history_seen_by(player)
        other.start_at = other.length = self.length
        other._seen[player] = other.length, other._history
        return other

    def _history_seen_by(self, player: int) -> _History:
        length, history = self._seen.get(player, (0, None))
        for deal, mover, action, drawn, public in self.entries(self.length - length):
            history = (
                history,
                (deal, mover, action, drawn if public or mover == player else NOTHING_DRAWN, public),
            )
        self._seen[player] = self.length, history
        return history

    def _replay(self) -> None:
        """Make the table the one that the history leads to."""
        again = Episode(self.rules, copy_tables(self.start))
        again.set_earlier(self.entries()[: self.start_at])
        for action in self.actions():
            again.try_move(action)
        vars(self).update(vars(again))

    def _leave_hand(self) -> None:
        self.deal += 1
        self.over = bool(self.table["over"])
        self.last_hand = self.tables if self.over else copy_tables(self.tables)
        if not self.over:
            self.spec.kernel(kernels.resume)(self.tables)
            self.player = int(self.table["player"])
