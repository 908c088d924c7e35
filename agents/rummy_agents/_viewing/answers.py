"""What the play page is told, and what its commands do. It learns only what the person's seat may see."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rummy_agents._viewing.advice import figure
from rummy_agents._viewing.guidance import guidance, refusal
from rummy_agents._viewing.reviews import ReviewInProgress, remarks_of
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.watching import Replay
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError, require
from rummy_env._support.stderr import tell
from rummy_env.actions import Action
from rummy_env.game import Game
from rummy_env.render._pages import for_page, in_words
from rummy_env.render._sheet import Sheet, sheet_of
from rummy_env.render._view import View

Answer = dict[str, Any]

COMMANDS = ("move", "arrange", "take-back", "hint", "deal", "new", "review")
_HINTED_MOVES = 3


class Answers:
    """One thread at a time may call it."""

    def __init__(self, session: PlaySession, speed: float) -> None:
        self._session, self._speed = session, speed
        self._review: ReviewInProgress | None = None
        self._sheet: tuple[Game, int, Sheet] | None = None  # With the game and the hands that it is of.
        session.turns_up = True

    def state(self, views: Sequence[View] = ()) -> Answer:
        session, game = self._session, self._session.game
        state = {
            "session": session.name,
            "step": session.step,
            "speed": self._speed,
            "views": [for_page(view, game.rules) for view in views or [session.view()]],
            "sheet": self._current_sheet(),
            "can_take_back": session.can_take_back,
            "waits_for": session.waits_for,
            "verbs": {action.verb: bool(action.cards) for action in game.actions},
            "legal": [action._asdict() | {"meld": self._meld_for(action)} for action in session.legal()],
            "guidance": guidance(game.rules, game) if session.waits_for == "move" else None,
        }
        if session.waits_for == "game" and not game.is_over:
            cause = f"player {game.player} failed to move, so this game cannot go on: the terminal says why"
            return state | {"problem": cause}
        return state

    def to(self, command: str, body: dict[str, Any]) -> Answer:
        """A command that is refused gets an ordinary answer, with the reason in `problem`."""
        if self.is_for_another_server(body) or body.get("step") != self._session.step:
            return self.state() | {"problem": "The game has moved on in another tab"}
        try:
            return self._carry_out(command, body)
        except PlayerError as error:  # Its message may name an opponent's cards.
            tell(str(error))
            return {"problem": "The agent failed to give a hint: the terminal says why"} | self.state()
        except InputError as error:
            problem = str(error)
        except OSError as error:
            problem = f"The record was not saved: {error.strerror}"
        return self.state() | {"problem": problem}

    def is_for_another_server(self, body: dict[str, Any]) -> bool:
        return body.get("session", self._session.name) != self._session.name

    def finished(self) -> Replay | None:
        """The record, with every card, once nothing is left to play."""
        if self._session.waits_for != "game":
            return None
        played = self._session.record()
        with suppress(InputError):  # The page has been told why the review failed.
            played.review = self._review.result() if self._review else None
        return played

    def end_review(self) -> None:
        if self._review:
            self._review.cancel()
        self._review = None

    def _current_sheet(self) -> Sheet:
        game = self._session.game
        if self._sheet is None or self._sheet[:2] != (game, game.hands_played):
            self._sheet = game, game.hands_played, sheet_of(self._session.record())
        return self._sheet[2]

    def _carry_out(self, command: str, body: dict[str, Any]) -> Answer:
        match command:
            case "move":
                return self.state(self._play(body["move"]))
            case "arrange":
                return self.state(self._arrange())
            case "take-back":
                return self.state(self._session.take_back())
            case "hint":
                return self.state() | {"hint": self._hint()}
            case "review":
                return {"review": self._findings()}
            case "deal":
                return self.state(self._session.deal())
        self.end_review()
        return self.state(self._session.new_game())

    def _play(self, move: str) -> list[View]:
        session, step = self._session, self._session.step
        try:
            views = session.play(move)
        except InputError as error:
            if session.step != step or session.waits_for != "move":  # The fault is not the move's.
                raise
            raise InputError(refusal(session.game, move, error)) from None
        while len(legal := session.legal()) == 1 and legal[0].verb == "name":  # There is nothing to choose.
            views += session.play(str(legal[0]))
        return views

    def _arrange(self) -> list[View]:
        session = self._session
        best = guidance(session.game.rules, session.game).best if session.waits_for == "move" else None
        require(best, "Cards are laid down at one press only after a knock")
        return [view for move in (best.moves if best else ()) for view in session.play(move)]

    def _hint(self) -> Answer:
        advice, actions = self._session.hint(), self._session.game.actions
        ranked = [option for option in advice.moves[:_HINTED_MOVES] if figure(option)] or advice.moves[:1]
        moves = [actions[actions.parse(option.move)] for option in ranked]
        return {
            "agent": advice.agent,
            "best": moves[0]._asdict(),
            "moves": [(option.move, figure(option)) for option in ranked],
            "words": list(map(in_words, moves)),
        }

    def _findings(self) -> Answer:
        """How far the review is, or what it found. The first call starts it."""
        require(self._session.waits_for == "game", "A game is reviewed once it is over")
        played = self._session.record()
        self._review = self._review or ReviewInProgress(played, self._session.seat)
        if (findings := self._review.result()) is None:
            return {"done": self._review.done}
        mistakes = [remark for remark in remarks_of(findings, played) if remark.mistake]
        return {"reviewer": findings.reviewer, "moves": len(findings.moves), "mistakes": mistakes}

    def _meld_for(self, action: Action) -> int | None:
        """The place of the meld that a lay-off would join."""
        if action.verb != "layoff":
            return None
        before = self._session.game
        after = before.copy()
        after.play(str(action))
        table = after.last_hand if after.hands_played > before.hands_played else None
        joined = next(meld.cards for meld in (table or after).melds if action.cards[0] in meld.cards)
        return next(place for place, meld in enumerate(before.melds) if meld.cards[0] in joined)
