"""A person's games against agents, whether in the browser or in the terminal."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve
from rummy_agents._viewing.advice import Advice, advice_of, rest_of
from rummy_agents._viewing.opinions import AgentSeats, seeded_for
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
    ) -> None:
        seats = [other for other in range(rules.players) if other != seat]
        self._seated = AgentSeats(dict(zip(seats, opponents, strict=True)), rules, seed)
        self._adviser = resolve(adviser, rules, seed)
        self.seat, self._seed, self._out = seat, seed, out
        self.step = 0  # Counts changes, so that a page which has fallen behind can be told.
        self.name = secrets.token_hex(8)  # And this tells a page that is left from an earlier server.
        self.turns_up = False  # Whether views show the cards that a finished hand scored.
        self._closed = False
        self._games = 0
        self._file: Path | None = None
        self._earlier: Replay | None = None
        self._hint: Advice | None = None  # For the position as it stands.
        self._last_view: View | None = None
        self._unplayed: Game | None = None  # The game before the cards of this turn were played.
        self.game: Game
        self._begin(Game(rules, seed))

    @property
    def waits_for(self) -> str:
        """`"move"`, `"deal"` after a hand of a match, or `"game"` once nothing is left to play."""
        if self._hand_ended:
            return "deal"
        return "move" if self.game.player == self.seat and not self.game.is_over else "game"

    def view(self) -> View:
        """The table as it stands. Melds that have been rearranged keep their places from view to view."""
        names, linger = self._seated.names, self._hand_ended
        view = view_of(self.game, self.seat, names, linger=linger, turn_up=self.turns_up)
        self._last_view = following(self._last_view, view) if self._last_view else view
        return self._last_view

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
        return self.record() if self._has_moved or self._earlier is None else self._earlier

    def play(self, move: str) -> list[View]:
        """One move, or several cards as in `play 7h 8h 9h`: then all of them, or none."""
        self._require_turn()
        before, actions, hint = self.game.copy(), _legal_moves(self.game, move), self._hint
        for action in actions:
            self.game.play(action)
        goes_on = hint and hint.then and [hint.moves[0].move] == list(map(self.game.describe, actions))
        self._hint = rest_of(hint, self.game) if hint and goes_on else None
        self._has_moved, self._hand_ended = True, between_hands(self.game)
        self._unplayed = (self._unplayed or before) if self.game.actions[actions[0]].verb == "play" else None
        return self._go_on()

    @property
    def can_take_back(self) -> bool:
        """Cards that were played to the table in this turn have told the person nothing new."""
        return self._unplayed is not None and self.waits_for == "move"

    def take_back(self) -> list[View]:
        require(self.can_take_back, "No card was played in this turn, so there is none to take back")
        self.game, self._unplayed, self._hint = self._unplayed or self.game, None, None
        return self._go_on()

    def close(self) -> None:
        """No agent starts on another move. Any thread may call it."""
        self._closed = True

    def deal(self) -> list[View]:
        require(self.waits_for == "deal", "This hand has not ended")
        self._hand_ended, self._unplayed = False, None
        return self._go_on()

    def new_game(self) -> list[View]:
        self._games += 1
        self._earlier = self.last_played()
        return self._begin(Game(self.game.rules, derive_seed(self._seed, f"game {self._games}")))

    def _begin(self, game: Game) -> list[View]:
        self.game, self._file, self._hint = game, None, None
        self._last_view = self._unplayed = None
        self._has_moved = self._hand_ended = False
        self._seated.start_episode()
        return self._go_on()

    def _go_on(self) -> list[View]:
        self.step += 1
        views = [self.view()]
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
        return derive_seed(self._seed, f"game {self._games}, move {episode_of(self.game).length}")

    def _keep(self) -> None:
        """Each game gets a file of its own, and no file from before is written over."""
        if self._out is None or not self._has_moved:
            return
        number = 1
        while self._file is None:
            file = self._out.with_stem(f"{self._out.stem}-{number}") if number > 1 else self._out
            self._file, number = None if file.exists() else file, number + 1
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
