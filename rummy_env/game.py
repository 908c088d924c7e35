"""One table, for people: cards and moves as text, copies, saved games and resampling."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rummy_env import _saved_games
from rummy_env._engine import kernels
from rummy_env._engine.kernels import REFUSED
from rummy_env._engine.log import MAX_LAST_MOVES, MOVE, last_moves_one
from rummy_env._engine.table import copy_tables
from rummy_env._games.episode import Episode
from rummy_env._games.spec import Meld, Position, TypedCards, record
from rummy_env._support.checks import (
    IllegalMoveError,
    prefixed,
    require,
    short_repr,
    whole_number,
)
from rummy_env._support.seeds import key_of
from rummy_env._text.moves import read_move
from rummy_env.actions import ActionTable
from rummy_env.cards import Card
from rummy_env.games import encoding_of, rules_or_default, spec_of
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
        self._episode = Episode(rules, spec_of(rules).dealt(rules, key_of(seed)))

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
        with prefixed("Impossible position"):
            is_list = isinstance(hands, list | tuple)
            require(is_list and len(hands) == rules.players, f"hands must be a list of {rules.players} hands")
            require(isinstance(melds, list | tuple), "melds must be a list of (owner, cards)")
            tables = spec.typed_table(rules, Position(hands, melds, discards, stock, player), key)
            spec.make_ready(rules, tables)
        return cls._around(Episode(rules, tables))

    @classmethod
    def _around(cls, episode: Episode) -> Self:
        game = cls.__new__(cls)
        game._episode = episode
        return game

    # What is on the table

    @property
    def rules(self) -> BaseRules:
        """The rules of this game."""
        return self._episode.rules

    @property
    def actions(self) -> ActionTable:
        """What each action number of this game means."""
        return self._episode.spec.actions

    @property
    def player(self) -> int:
        """The player to move; once the game is over, the one who moved last."""
        return self._episode.player

    @property
    def phase(self) -> str:
        """The part of the turn, such as `"draw"` or `"play"`."""
        return self._episode.spec.phases[self._episode.table["phase"]]

    @property
    def turn(self) -> int:
        """How many turns this hand has had, over all players."""
        return int(self._episode.table["turn"])

    @property
    def hands_played(self) -> int:
        """How many hands of the episode have ended."""
        return self._episode.deal

    @property
    def is_over(self) -> bool:
        """Whether the episode has ended."""
        return self._episode.over

    @property
    def is_blocked(self) -> bool:
        """Whether the hand on the table has ended blocked: with no winner, except in Manipulation."""
        return bool(self._episode.table["blocked"])

    @property
    def scores(self) -> list[int]:
        """Each player's total so far."""
        return self._episode.table["scores"][: self.rules.players].tolist()

    @property
    def hand_points(self) -> list[int]:
        """What each player won or paid in the hand on the table: all 0 until it ends."""
        return self._episode.table["hand_net"][: self.rules.players].tolist()

    @property
    def last_hand(self) -> "Game | None":
        """The latest finished hand, as a game that is over. In a match, look here for a hand's result."""
        if self._episode.last_hand is None:
            return None
        tables = copy_tables(self._episode.last_hand)
        tables["over"] = True
        return game_of(Episode(self.rules, tables))

    @property
    def stock(self) -> list[Card]:
        """The cards of the stock. The next one to be drawn comes first."""
        return self._episode.spec.stock(self._episode.table)

    @property
    def discards(self) -> list[Card]:
        """The discard pile. The top card comes last."""
        return self._episode.spec.discards(self._episode.table)

    @property
    def melds(self) -> list[Meld]:
        """The melds on the table, the oldest first."""
        return self._episode.spec.melds(self._episode.table)

    @property
    def details(self) -> dict[str, str]:
        """Public facts that the cards do not show, such as how a hand was scored, as labels and texts."""
        return self._episode.spec.details(record(self._episode.tables))

    def hand(self, player: int) -> list[Card]:
        """This player's cards, in the deck's order."""
        return self._episode.spec.hand(self._episode.table, self._seat(player))

    def shown(self, player: int) -> list[Card]:
        """The cards of this hand that everyone has seen."""
        return self._episode.spec.shown(self._episode.table, self._seat(player))

    def history(self, player: int) -> list[Move]:
        """The episode's moves in order, with the drawn cards that `player` saw."""
        episode, player = self._episode, self._seat(player)
        return [
            Move(*entry[:3], str(self.actions[entry[2]]), episode.card_seen(entry, player))
            for entry in episode.entries()
        ]

    def last_moves(self, count: int, player: int | None = None) -> NDArray[np.int16]:
        """The last `count` moves as `player` saw them, by default the mover: a row of `Batch.last_moves`."""
        count = whole_number("count", count, 1, MAX_LAST_MOVES)
        seat, entries = self.player if player is None else self._seat(player), self._episode.entries(count)
        out = np.empty((count, 4), np.int16)
        self._episode.spec.kernel(last_moves_one)(self._episode.tables, np.array(entries, MOVE), seat, out)
        return out

    def observe(self, player: int, encoding: str = "plain") -> NDArray[np.float32]:
        """What `player` may know: see `observation_slices`."""
        return self._episode.encoded_view(self._seat(player), encoding_of(self.rules, encoding))[0]

    def action_mask(self, encoding: str = "plain") -> NDArray[np.bool_]:
        """Which actions the player to move may take."""
        return self._episode.encoded_view(self.player, encoding_of(self.rules, encoding))[1].view(np.bool_)

    def state(self) -> NDArray[np.float32]:
        """An array that shows every card, for critics and labels: see `state_slices`."""
        out = np.empty((1, self._episode.spec.state_size(self.rules.players)), np.float32)
        self._episode.spec.kernel(kernels.states)(self._episode.tables, out)
        return out[0]

    # Moves

    def legal_actions(self, encoding: str = "plain") -> list[int]:
        """The numbers of the actions that the player to move may take."""
        return self.action_mask(encoding).nonzero()[0].tolist()

    def describe(self, action: int, encoding: str = "plain") -> str:
        """A move's text, such as `layoff 7c run`. For a legal ranked action, all the moves that it makes."""
        chosen = encoding_of(self.rules, encoding)
        action = action_number(action, chosen.action_count)
        moves = [] if chosen.has_true_actions else self._episode.true_moves(action, chosen)
        return ", ".join(str(self.actions[move]) for move in moves) or chosen.action_name(action)

    def play(self, action: int | str, encoding: str = "plain") -> None:
        """Make a move, given by its number or in words. An illegal one raises and changes nothing."""
        episode, chosen = self._episode, encoding_of(self.rules, encoding)
        if isinstance(action, str):
            action, chosen = read_move(episode, action), encoding_of(self.rules)
        action = action_number(action, chosen.action_count)
        moves = [action] if chosen.has_true_actions else episode.true_moves(action, chosen)
        if not moves or any(episode.try_move(move) == REFUSED for move in moves):
            raise episode.refusal(action, encoding=chosen)

    # Copies

    def copy(self) -> Self:
        """An exact, independent copy: it will see the same shuffles."""
        return self._around(self._episode.copy())

    def resample(self, player: int, seed: int | None = None) -> Self:
        """A copy in which the cards that `player` cannot know are dealt again. Later shuffles change too."""
        return self._around(self._episode.resampled(self._seat(player), key_of(seed, "resample")))

    def to_json(self) -> str:
        """The game as a versioned JSON document, with its history and its random streams."""
        return _saved_games.write(self._episode)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Open what `to_json` wrote. Its moves are replayed, and must lead to its position."""
        with prefixed("Cannot open the saved game"):
            return cls._around(_saved_games.read(text))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        status = "over" if self._episode.over else f"player {self._episode.player} to {self.phase}"
        return f"<Game of {self.rules.game}: turn {self.turn}, {status}, scores {self.scores}>"

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        from rummy_env.render._renderer import game_display

        return game_display(self)

    def _seat(self, player: int) -> int:
        return whole_number("player", player, 0, self.rules.players - 1)


def episode_of(game: Game) -> Episode:
    """The game's live insides. The rest of the package reaches them in no other way."""
    return game._episode


def game_of(episode: Episode) -> Game:
    """A game that owns this episode."""
    return Game._around(episode)


def action_number(action: Any, actions: int) -> int:
    """An action as a plain int in range. NumPy's integers count, and arrays that hold just one."""
    if type(action) is not int:
        if isinstance(action, np.integer):
            action = int(action)
        elif getattr(action, "shape", None) in ((), (1,)):
            action = action.item()
        if isinstance(action, bool) or not isinstance(action, int):
            raise IllegalMoveError(f"An action is a whole number, not {short_repr(action)}")
    if not 0 <= action < actions:
        raise IllegalMoveError(
            f"Action {short_repr(action)} is out of range: actions go from 0 to {actions - 1}"
        )
    return action
