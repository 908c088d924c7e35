"""One table, for people: cards and moves as text, copies, saved games and resampling."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rummy_env import _saved_games
from rummy_env._checks import IllegalMoveError, InputError, shown, whole_number
from rummy_env._games import layout, rules_or_default, spec_of
from rummy_env._games.layout import Meld
from rummy_env._games.positions import TypedCards, typed_table
from rummy_env._games.spec import GameSpec
from rummy_env._saved_games import Entry
from rummy_env._seeds import key_of
from rummy_env.actions import ActionTable
from rummy_env.cards import Card
from rummy_env.engine import kernels
from rummy_env.engine.cardsets import cards_in
from rummy_env.engine.kernels import HAND_ENDED, REFUSED
from rummy_env.engine.table import Tables, copy_tables
from rummy_env.rules import BaseRules

__all__ = ["Game", "Meld", "Move"]


class Move(NamedTuple):
    """A move that was made. `card` is the card that it drew, if the asking player saw it."""

    deal: int
    player: int
    action: int
    text: str
    card: Card | None


class Game:
    """A whole episode at one table: a single deal, or a match.

    `Game(rules, seed)` has the same deals as table 0 of `Batch(rules, seed=seed)`.
    """

    def __init__(self, rules: BaseRules | None = None, seed: int | None = None) -> None:
        rules = rules_or_default(rules)
        self._attach(rules, _dealt(rules, key_of(seed), 0))

    @classmethod
    def from_position(
        cls,
        rules: BaseRules,
        hands: Sequence[TypedCards | int],
        melds: Sequence[tuple[int, TypedCards]] = (),
        discards: TypedCards = "",
        stock: TypedCards | None = None,
        player: int = 0,
        seed: int | None = 0,
    ) -> Self:
        """A game at the start of `player`'s turn.

        A hand is its cards, or a number of cards to deal from the rest. A meld is `(owner, cards)`.
        The top discard comes last, and the next card of the stock first. Cards that are not named
        go under the stock, shuffled.
        """
        spec, key = spec_of(rules), key_of(seed)
        try:
            return cls._at(rules, typed_table(spec, rules, hands, melds, discards, stock, player, key))
        except InputError as error:
            raise InputError(f"Impossible position: {error}") from None

    @classmethod
    def _at(cls, rules: BaseRules, tables: Tables) -> Self:
        """A game that owns this array of one table, and whose history starts here."""
        game = cls.__new__(cls)
        game._attach(rules, tables)
        return game

    def _attach(self, rules: BaseRules, tables: Tables) -> None:
        self._rules = rules
        self._spec: GameSpec = spec_of(rules)
        self._tables = tables
        self._table = tables[0]
        self._player = int(self._table["player"])
        self._deal = int(self._table["hands_played"])
        self._over = bool(self._table["over"])
        self._start = copy_tables(tables)  # With `_entries[_start_at:]`, it replays the game.
        self._start_at = 0
        self._entries: list[Entry] = []
        self._last_hand: Tables | None = tables if self._over else None
        self._play_one = self._spec.kernel(kernels.play_one)
        self._view_one = self._spec.kernel(kernels.view_one)
        self._observation_size = self._spec.observation_size(rules.players)
        self._action_count = len(self._spec.actions)

    # What is on the table

    @property
    def rules(self) -> BaseRules:
        return self._rules

    @property
    def actions(self) -> ActionTable:
        """What each action number of this game means."""
        return self._spec.actions

    @property
    def player(self) -> int:
        """The player to move; once the game is over, the one who moved last."""
        return self._player

    @property
    def phase(self) -> str:
        """The part of the turn, such as `"draw"` or `"play"`."""
        return self._spec.phases[self._table["phase"]]

    @property
    def turn(self) -> int:
        """How many turns this hand has had, over all players."""
        return int(self._table["turn"])

    @property
    def hands_played(self) -> int:
        """How many hands of the episode have ended."""
        return self._deal

    @property
    def is_over(self) -> bool:
        return self._over

    @property
    def is_blocked(self) -> bool:
        """Whether the hand on the table has ended with no winner."""
        return bool(self._table["blocked"])

    @property
    def scores(self) -> list[int]:
        """Each player's total so far."""
        return self._table["scores"][: self._rules.players].tolist()

    @property
    def hand_points(self) -> list[int]:
        """What each player won or paid in the hand on the table: all 0 until it ends."""
        return self._table["hand_net"][: self._rules.players].tolist()

    @property
    def last_hand(self) -> "Game | None":
        """The latest finished hand as it ended, as a game that is over. A match deals again at once."""
        if self._last_hand is None:
            return None
        tables = copy_tables(self._last_hand)
        tables["over"] = True
        return Game._at(self._rules, tables)

    @property
    def stock(self) -> list[Card]:
        """The next card comes first."""
        return layout.stock_of(self._table)

    @property
    def discards(self) -> list[Card]:
        """The top card comes last."""
        return layout.pile_of(self._table)

    @property
    def melds(self) -> list[Meld]:
        """The oldest comes first."""
        return layout.melds_of(self._table)

    @property
    def details(self) -> dict[str, str]:
        """Public facts that the cards do not show, as labels and texts: how a hand was scored, for one."""
        return self._spec.details(layout.record(self._tables))

    def hand(self, player: int) -> list[Card]:
        """In the deck's order."""
        return cards_in(self._table["hands"][self._seat(player)])

    def shown(self, player: int) -> list[Card]:
        """The cards of this hand that everyone has seen."""
        return cards_in(self._table["shown"][self._seat(player)])

    def history(self, player: int) -> list[Move]:
        """The episode's moves in order, with the drawn cards that `player` saw."""
        return [
            Move(deal, mover, action, str(self.actions[action]), cards_in(drawn)[0] if drawn else None)
            for deal, mover, action, drawn, _ in self._entries_seen_by(self._seat(player))
        ]

    def observe(self, player: int) -> NDArray[np.float32]:
        """What `player` may know: see `observation_slices`."""
        return self._view(self._seat(player))[0]

    def action_mask(self) -> NDArray[np.bool_]:
        """Which actions the player to move may take."""
        return self._view(self._player)[1].view(np.bool_)

    def state(self) -> NDArray[np.float32]:
        """Everything, for critics and labels: see `state_slices`."""
        out = np.empty((1, self._spec.state_size(self._rules.players)), np.float32)
        self._spec.kernel(kernels.states)(self._tables, out)
        return out[0]

    # Moves

    def legal_actions(self) -> list[int]:
        return self.action_mask().nonzero()[0].tolist()

    def describe(self, action: int) -> str:
        """A move's text, such as `layoff 7c run`."""
        return str(self.actions[action_number(action, self._action_count)])

    def play(self, action: int | str) -> None:
        """Make a move, given by its number or its text. An illegal one raises and changes nothing."""
        if isinstance(action, str):
            action = self.actions.parse(action)
        action = action_number(action, self._action_count)
        if self._try(action) == REFUSED:
            raise self._refusal(action)

    def _try(self, action: int) -> int:
        """Make the move if it is legal, and give the engine's word on it."""
        outcome, player, drawn, public = self._play_one(self._tables, action)
        if outcome != REFUSED:
            self._entries.append((self._deal, self._player, action, drawn, public))
            self._player = player
            if outcome == HAND_ENDED:
                self._leave_hand()
        return outcome

    def _leave_hand(self) -> None:
        self._deal += 1
        self._over = bool(self._table["over"])
        self._last_hand = self._tables if self._over else copy_tables(self._tables)
        if not self._over:
            self._spec.kernel(kernels.resume)(self._tables)
            self._player = int(self._table["player"])

    def _why_illegal(self, action: int) -> str:
        if self._over:
            return "the game is over"
        return self._spec.why_illegal(layout.record(self._tables), action)

    def _refusal(self, action: int, where: str = "") -> IllegalMoveError:
        move, why = f"'{self.actions[action]}' (action {action})", self._why_illegal(action)
        return IllegalMoveError(f"Player {self._player}{where} cannot play {move}: {why}")

    # Copies

    def copy(self) -> Self:
        """An exact, independent copy: it will see the same shuffles."""
        game = self._at(self._rules, copy_tables(self._tables))
        game._start, game._start_at, game._entries = self._start, self._start_at, self._entries.copy()
        game._last_hand = self._last_hand  # Neither this nor `_start` is ever written again.
        return game

    def resample(self, player: int, seed: int | None = None) -> Self:
        """A copy in which all that `player` cannot know is dealt afresh, later shuffles included."""
        player, tables = self._seat(player), copy_tables(self._tables)
        self._spec.kernel(kernels.redeal_hidden)(tables, player, key_of(seed, "resample"))
        game = self._at(self._rules, tables)
        game._entries = self._entries_seen_by(player)
        game._start_at = len(game._entries)
        return game

    def to_json(self) -> str:
        """The game as a versioned JSON document, with its history and its random streams."""
        saved = _saved_games.SavedGame(self._rules, self._start, self._entries, self._start_at, self._tables)
        return _saved_games.write(saved)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Open what `to_json` wrote. Its moves are replayed, and must lead to its position."""
        try:
            saved, actions, position = _saved_games.read(text)
            game = cls._at(saved.rules, saved.start)
            game._entries, game._start_at = saved.entries, saved.start_at
            for action in actions:
                game.play(action)
            _saved_games.require_position(game._spec, game._tables, position)
        except InputError as error:
            raise InputError(f"Cannot open the saved game: {error}") from None
        return game

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        status = "over" if self._over else f"player {self._player} to {self.phase}"
        return f"<Game of {self._rules.game}: turn {self.turn}, {status}, scores {self.scores}>"

    def _seat(self, player: int) -> int:
        return whole_number("player", player, 0, self._rules.players - 1)

    def _view(self, player: int) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        observation, mask = (
            np.empty(self._observation_size, np.float32),
            np.empty(self._action_count, np.int8),
        )
        self._view_one(self._tables, player, observation, mask)
        return observation, mask

    def _entries_seen_by(self, player: int) -> list[Entry]:
        return [
            (deal, mover, action, drawn if public or mover == player else 0, public)
            for deal, mover, action, drawn, public in self._entries
        ]


def action_number(action: Any, actions: int) -> int:
    """An action as a plain int in range. NumPy's integers count, and arrays that hold just one."""
    if type(action) is not int:
        if isinstance(action, np.integer):
            action = int(action)
        elif getattr(action, "shape", None) in ((), (1,)):
            action = action.item()
        if isinstance(action, bool) or not isinstance(action, int):
            raise IllegalMoveError(f"An action is a whole number, not {shown(action)}")
    if not 0 <= action < actions:
        raise IllegalMoveError(f"Action {shown(action)} is out of range: actions go from 0 to {actions - 1}")
    return action


def _dealt(rules: BaseRules, key: int, episode: int) -> Tables:
    """Table 0 of this key, at the start of an episode."""
    spec = spec_of(rules)
    tables = spec.new_tables(rules, 1)
    spec.kernel(kernels.start)(tables, key, np.zeros(1, np.int64), episode)
    return tables
