"""A person's games against agents, whether in the browser or in the terminal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve
from rummy_agents._players.seeding import seeded_for
from rummy_agents._reviewing.whole_turns import play_in_turn
from rummy_agents._viewing.advice import Advice, advice_of, rest_of
from rummy_agents._viewing.opinions import AgentSeats
from rummy_agents._viewing.watching import Replay
from rummy_env._support.checks import InputError, require
from rummy_env._support.seeds import derive_seed
from rummy_env._text.moves import read_legal_move
from rummy_env.actions import Action
from rummy_env.cards import parse_cards
from rummy_env.game import Game, episode_of
from rummy_env.render._view import View, between_hands, following, view_of
from rummy_env.rules import BaseRules


class PlaySession:
    """Each method that changes the game gives the person's view of every move that followed."""

    def __init__(
        self,
        opponents: Sequence[AgentLike],
        rules: BaseRules,
        seat: int,
        seed: int,
        adviser: AgentLike,
        out: Path | None = None,
        turn_up: bool = True,
    ) -> None:
        seats = [other for other in range(rules.players) if other != seat]
        self._seated = AgentSeats(dict(zip(seats, opponents, strict=True)), rules, seed)
        self._adviser = resolve(adviser, rules, seed).member_at(None)
        self.seat, self._seed, self._out = seat, seed, out
        self.step = 0  # Counts changes, so that a page which has fallen behind can be told.
        self._turn_up = turn_up  # Whether views show the cards that a finished hand scored.
        self._closed = False
        self.game_number = 0  # Counts the games, from 0.
        self._file: Path | None = None
        self._earlier_game: Replay | None = None
        self._hint: Advice | None = None  # For the position as it stands.
        self._last_view: View | None = None  # Rearranged melds keep their places from view to view.
        self._seen: View | None = None  # At the end of the person's last turn.
        self._viewed: object = None  # The position that `_last_view` shows.
        self._earlier_positions: list[Game] = []  # One for each move that can be taken back.
        self.game: Game
        self._begin(Game(rules, seed))

    @property
    def waits_for(self) -> str:
        """`"move"`, `"deal"` after a hand of a match, or `"game"` once nothing is left to play."""
        if self._hand_ended:
            return "deal"
        return "move" if self.game.player == self.seat and not self.game.is_over else "game"

    def view(self) -> View:
        """The table as it stands. Until the person plays, it marks all that changed since their last turn."""
        view = view_of(
            self.game, self.seat, self._seated.names, linger=self._hand_ended, turn_up=self._turn_up
        )
        last = self._last_view or view
        is_unchanged = self._last_view is not None and self._viewed == (self.game, self.step, view.moves)
        view = last if is_unchanged else following(last, view)
        self._last_view, self._viewed = view, (self.game, self.step, view.moves)
        if view.mover != self.seat or self.can_take_back or self._seen is None:
            return view
        changes = following(self._seen, view)
        return replace(view, fresh=changes.fresh, moved=changes.moved)

    def legal(self) -> list[Action]:
        moves = self.game.legal_actions() if self.waits_for == "move" else []
        return [self.game.actions[action] for action in moves]

    def hint(self) -> Advice:
        self._require_turn()
        with seeded_for([self._adviser], self._seed_of_move()):
            self._hint = self._hint or advice_of(self._adviser, self.game)
        return self._hint

    def record(self) -> Replay:
        return Replay(self.game, self._seated.names, self._seated.opinions, self._seated.value_notes)

    def last_played(self) -> Replay:
        """The last game in which the person made a move."""
        return self.record() if self._has_moved or self._earlier_game is None else self._earlier_game

    def play(self, move: str) -> list[View]:
        """One move, or several cards as in `play 7h 8h 9h`: then all of them, or none."""
        self._require_turn()
        for action in _legal_moves(self.game, move):
            hint, before = self._hint, self.game.copy()
            goes_on = play_in_turn(self.game, action) and self.game.actions[action].verb != "draw"
            self._earlier_positions = [*self._earlier_positions, before] if goes_on else []
            self._hint = rest_of(hint, self.game.actions[action], self.game) if hint and goes_on else None
        self._has_moved, self._hand_ended = True, between_hands(self.game)
        return self._go_on()

    def is_legal(self, move: str) -> bool:
        with suppress(InputError):
            return bool(_legal_moves(self.game, move))
        return False

    @property
    def positions(self) -> list[Game]:
        """This turn's, from the last draw up to the one on the table."""
        return [*self._earlier_positions, self.game]

    @property
    def can_take_back(self) -> bool:
        """Moves since the last draw have told the person nothing new, and no agent has seen them."""
        return bool(self._earlier_positions)

    def take_back(self, moves: int | None = None) -> list[View]:
        """So many moves, or else all that can be."""
        require(self.can_take_back, "No card was played in this turn, so there is none to take back")
        *self._earlier_positions, self.game = self.positions[: -moves if moves else 1]
        self._hint = None
        return self._go_on()

    def close(self) -> None:
        """No agent starts on another move. Any thread may call it."""
        self._closed = True

    def deal(self) -> list[View]:
        require(self.waits_for == "deal", "This hand has not ended")
        self._hand_ended = False
        return self._go_on()

    def new_game(self) -> list[View]:
        self.game_number += 1
        self._earlier_game = self.last_played()
        return self._begin(Game(self.game.rules, derive_seed(self._seed, f"game {self.game_number}")))

    def _begin(self, game: Game) -> list[View]:
        self.game, self._file, self._hint = game, None, None
        self._last_view = self._seen = None
        self._earlier_positions = []
        self._has_moved = self._hand_ended = False
        self._seated.start_episode()
        return self._go_on()

    def _go_on(self) -> list[View]:
        self.step += 1
        views = [self.view()]
        self._seen = self._seen if views[0].mover == self.seat else views[0]
        try:
            while not (
                self._closed or self.game.is_over or self._hand_ended or self.game.player == self.seat
            ):
                with seeded_for(self._seated.agents.values(), self._seed_of_move()):
                    self._seated.move(self.game)
                self._hand_ended = between_hands(self.game)
                views.append(self.view())
        finally:
            self._keep()
        return views

    def _seed_of_move(self) -> int:
        return derive_seed(self._seed, f"game {self.game_number}, move {episode_of(self.game).length}")

    def _keep(self) -> None:
        """Each game gets a file of its own, and no file from before is written over."""
        if self._out is None or not self._has_moved:
            return
        later = (self._out.with_stem(f"{self._out.stem}-{number}") for number in count(2))
        self._file = self._file or next(file for file in chain([self._out], later) if not file.exists())
        self.record().save(self._file)

    def _require_turn(self) -> None:
        require(self.waits_for == "move", "It is not your turn: this hand is over")


def _legal_moves(game: Game, text: str) -> list[int]:
    verb, _, rest = text.strip().partition(" ")
    moves = [text]
    if verb.lower() == "play":
        with suppress(InputError):  # It may be one card in words.
            moves = [f"play {card}" for card in parse_cards(rest, jokers=True)] or moves
    trial, actions = game.copy(), []
    for move in moves:
        require(trial.hands_played == game.hands_played, "That is more cards than you hold")
        actions.append(read_legal_move(episode_of(trial), move))
        trial.play(actions[-1])
    return actions
