"""What the play page is told, and what its commands do. It learns only what the person's seat may see."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rummy_agents._viewing.advice import Option, figure
from rummy_agents._viewing.guidance import Guidance, guidance, refusal
from rummy_agents._viewing.reviews import ReviewInProgress, remark_of
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.watching import Replay
from rummy_env._support.checks import InputError, printable, require
from rummy_env._text.turns import turn_in_words
from rummy_env.actions import Action
from rummy_env.game import Game, episode_of
from rummy_env.players import PlayerError
from rummy_env.render._pages import for_page
from rummy_env.render._sheet import Sheet, sheet_of
from rummy_env.render._view import View

Answer = dict[str, Any]

COMMANDS = ("move", "try", "extend", "arrange", "take-back", "hint", "deal", "new", "review")
_HINTED_MOVES = 3


class Answers:
    """One thread at a time may call it."""

    def __init__(self, session: PlaySession, speed: float) -> None:
        self._session, self._speed = session, speed
        self._review: ReviewInProgress | None = None
        self._earlier_games: dict[str | None, Replay] = {}  # The finished ones, by number.
        self._sheet: tuple[Game, int, Sheet] | None = None  # With the game and the hands that it is of.

    def state(self, views: Sequence[View] = ()) -> Answer:
        session, game = self._session, self._session.game
        *views, last = views or [session.view()]
        help_ = guidance(session.positions) if session.waits_for == "move" else None
        if help_ and help_.deadwood is not None:  # It counts lay-offs too, as the prompt does.
            last = replace(last, seats=[*last.seats])
            last.seats[session.seat] = replace(last.seats[session.seat], deadwood=help_.deadwood)
        longer = [
            {"verb": "extend", "cards": [one.card], "meld": one.meld}
            for one in (help_.extensions if help_ else ())
        ]
        state = {
            "step": session.step,
            "game": session.game_number,
            "speed": self._speed,
            "views": list(map(for_page, [*views, last])),
            "sheet": self._current_sheet(),
            "can_take_back": session.can_take_back,
            "waits_for": session.waits_for,
            "verbs": {action.verb: bool(action.cards) for action in game.actions} | {"extend": True},
            "legal": [*map(self._described, session.legal()), *longer],
            "guidance": help_,
        }
        if session.waits_for == "game" and not game.is_over:
            cause = f"player {game.player} failed to move, so this game cannot go on: the terminal says why"
            return state | {"problem": cause}
        return state

    def to(self, command: str, body: dict[str, Any]) -> Answer:
        """A command that is refused gets an ordinary answer, with the reason in `problem`."""
        if body.get("step") != self._session.step:
            return self.state() | {"problem": "The game has moved on in another tab"}
        try:
            return self._carry_out(command, body)
        except PlayerError as error:  # Its message may name an opponent's cards.
            print(printable(str(error)), file=sys.stderr)
            return {"problem": "The agent failed to give a hint: the terminal says why"} | self.state()
        except InputError as error:
            problem = str(error)
        except OSError as error:
            problem = f"The record was not saved: {error.strerror}"
        return self.state() | {"problem": problem}

    def finished(self, number: str | None = None) -> Replay | None:
        """The record of this game or an earlier one, with every card, once nothing is left to play in it."""
        if number not in (None, str(self._session.game_number)):
            return self._earlier_games.get(number)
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
                return self.state(self._play(body.get("move", "")))
            case "try":
                return {"fits": self._session.is_legal(body.get("move", ""))}
            case "extend":
                return self.state(self._extend(body.get("move", ""), body.get("meld")))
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
        if played := self.finished():  # A tab may still show its replay.
            self._earlier_games[str(self._session.game_number)] = played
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
        best = self._guidance().best
        if best is None:
            raise InputError("You can arrange your cards this way only after a knock")
        return self._play_anew(best.takes_back, best.moves)

    def _extend(self, card: str, meld: object) -> list[View]:
        for one in self._guidance().extensions:
            if (one.card, one.meld) == (card, meld):
                return self._play_anew(one.takes_back, one.moves)[-1:]
        raise InputError("Select one card that fits a meld of yours")

    def _guidance(self) -> Guidance:
        require(self._session.waits_for == "move", "Cards are laid down only after a knock, in your turn")
        return guidance(self._session.positions)

    def _play_anew(self, takes_back: int, moves: list[str]) -> list[View]:
        views = self._session.take_back(takes_back) if takes_back else []
        return views + [view for move in moves for view in self._session.play(move)]

    def _hint(self) -> Answer:
        """The best move with those that belong to it, and the next best. `cards` are to be selected."""
        advice, game = self._session.hint(), self._session.game
        best, *others = advice.moves[:_HINTED_MOVES]
        actions = [game.actions[game.actions.parse(move)] for move in (best.move, *advice.then)]
        words = [_hinted(game, best, advice.then)]
        words += [_hinted(game, one, None) for one in others if figure(one) not in ("", "0.0%")]
        together = [one for one in actions if one.verb == "play"] or actions[:1]
        cards = [card for one in together if one.verb != "name" for card in one.cards]
        return {"agent": printable(advice.agent), "move": best.move, "cards": cards, "words": words}

    def _findings(self) -> Answer:
        """How far the review is, or what it found. The first call starts it."""
        require(self._session.waits_for == "game", "You can review the game once it is over")
        played = self._session.record()
        self._review = self._review or ReviewInProgress(played, self._session.seat)
        if (findings := self._review.result()) is None:
            return {"done": self._review.done}
        mistakes = [
            vars(remark_of(one)) | {"when": f"Deal {one.hand}, turn {one.turn}, move {one.move + 1}"}
            for one in findings.mistakes
        ]
        return {"reviewer": findings.reviewer, "moves": len(findings.moves), "mistakes": mistakes}

    def _described(self, action: Action) -> Answer:
        """With the place of the meld that a lay-off would join, or whether a cardless move ends the turn."""
        before, described = self._session.game, action._asdict()
        if action.cards and action.verb != "layoff":
            return described
        after = before.copy()
        after.play(str(action))
        ended = after.last_hand if after.hands_played > before.hands_played else None
        if not action.cards:
            return described | {
                "ends_turn": bool(ended) or after.player != before.player or action.verb == "end"
            }
        joined = next(meld.cards for meld in (ended or after).melds if action.cards[0] in meld.cards)
        return described | {"meld": next(n for n, meld in enumerate(before.melds) if meld.cards[0] in joined)}


def _hinted(game: Game, option: Option, then: Sequence[str] | None) -> str:
    """The figure is of all turns that start with this move. `then` is None if the rest is not known."""
    words = turn_in_words(episode_of(game), [game.actions.parse(one) for one in (option.move, *(then or ()))])
    if then is None and option.move.startswith("play"):
        words = words.replace("play", "start with", 1)
    return f"{words} ({figure(option)})" if figure(option) and not then else words
