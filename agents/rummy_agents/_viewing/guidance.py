"""What the play page tells a person: what to do now, and why a move is refused.

In these texts, `player 0` stands for that seat's name.
"""

import re
from dataclasses import dataclass
from functools import singledispatch

from rummy_env._games import encoding_of, spec_of
from rummy_env._support.checks import InputError
from rummy_env.actions import Action
from rummy_env.game import Game, episode_of
from rummy_env.render._pages import in_words
from rummy_env.rules import BaseRules, GinRules, ManipulationRules, Rules

_CARD = re.compile(r"\b(?:[A2-9TJQK][cdhs]|Jo)\b")
_DRAW = "Your turn: draw from the stock, or take the top discard."


@dataclass(frozen=True)
class Arrangement:
    """The rest of a turn after a knock, played so as to leave the least deadwood."""

    moves: list[str]
    leaves: int
    instead_of: int  # The deadwood of the hand as it stands.


@dataclass(frozen=True)
class Guidance:
    prompt: str
    buttons: dict[str, str]  # The label of each verb that has one now.
    best: Arrangement | None = None


@singledispatch
def guidance(rules: BaseRules, game: Game) -> Guidance:
    """For the player to move. Each game registers its own."""
    raise NotImplementedError(f"The play page has no words for {rules.game}")


@guidance.register
def _basic(rules: Rules, game: Game) -> Guidance:
    buttons = {"meld": "Meld", "layoff": "Lay off", "discard": "Discard"}
    if game.phase == "draw":
        return Guidance(_DRAW, buttons)
    ways = " or ".join(buttons[verb].lower() for verb in ("meld", "layoff") if verb in _legal_verbs(game))
    if not ways:
        return Guidance("Select a card and discard it to end your turn.", buttons)
    return Guidance(f"Select cards to {ways}, if you like. A discard ends your turn.", buttons)


@guidance.register
def _gin(rules: GinRules, game: Game) -> Guidance:
    buttons = {"discard": "Discard", "knock": "Knock"}
    match game.phase:
        case "offer":
            return Guidance("Your turn: take the first upcard, or pass.", {"pass": "Pass"})
        case "draw_stock":
            return Guidance("You have both passed the upcard: draw from the stock.", buttons)
        case "draw":
            return Guidance(_DRAW, buttons)
        case "discard":
            knock = ", or knock to end the hand" * ("knock" in _legal_verbs(game))
            return Guidance(f"Select a card and discard it{knock}.", buttons)
    best, knocker = _best_arrangement(game), 1 - game.player
    if game.phase == "knock":
        prompt, buttons = "You knocked. Discard, and then put your melds down", {"discard": "Discard"}
    elif game.phase == "meld":
        prompt, buttons = "Put your melds down", {"meld": "Meld", "pass": "Done"}
    elif left := spec_of(game.rules).points(game.hand(knocker), rules):
        prompt = f"player {knocker} knocked with deadwood {left}. Meld and lay off what you can"
        buttons = {"meld": "Meld", "layoff": "Lay off", "pass": "Done"}
    else:
        prompt = f"player {knocker} went gin, which allows no lay-offs. Meld what you can"
        buttons = {"meld": "Meld", "pass": "Done"}
    if best.moves == ["pass"]:
        return Guidance(f"{prompt}: nothing more fits, so press Done.", buttons)
    return Guidance(f"{prompt}: the best arrangement leaves you deadwood {best.leaves}.", buttons, best)


@guidance.register
def _manipulation(rules: ManipulationRules, game: Game) -> Guidance:
    verbs, table = _legal_verbs(game), episode_of(game).table
    if game.phase == "name":
        return Guidance("Choose the card that the joker stands for.", {})
    buttons = {
        "play": "Play",
        "end": "End turn" if table["plays"] or game.stock else "Pass",
        "knock": "Knock",
    }
    if game.phase == "draw":
        return Guidance("Your turn: draw from the stock.", {"draw": "Draw"} | buttons)
    if not verbs & {"draw", "end"}:
        return Guidance(
            "Some cards are in no meld yet. Play more of the bright ones, or take them back.", buttons
        )
    ways = {
        "play": "play more cards" if table["plays"] else "select bright cards and play them",
        "draw": "draw again" if table["draws"] == 1 else "draw a third card, which ends your turn",
        "end": "end your turn" if table["plays"] else "pass",
        "knock": "knock to end the hand",
    }
    prompt = ", or ".join(way for verb, way in ways.items() if verb in verbs).capitalize()
    no_play = "No card of yours fits the table. " * ("play" not in verbs and not table["plays"])
    return Guidance(f"{no_play}{prompt}.", buttons if table["plays"] else {"draw": "Draw"} | buttons)


def _best_arrangement(game: Game) -> Arrangement:
    """After a knock, the first legal action of the ranked encoding is just that."""
    action = game.legal_actions("ranked")[0]
    moves = [
        game.actions[move] for move in episode_of(game).true_moves(action, encoding_of(game.rules, "ranked"))
    ]
    hand = game.hand(game.player)
    kept = [card for card in hand if not any(card in move.cards for move in moves)]
    return Arrangement(
        list(map(str, moves)), *(spec_of(game.rules).points(cards, game.rules) for cards in (kept, hand))
    )


def refusal(game: Game, move: str, error: InputError) -> str:
    """Why the page's `move` was refused, for someone who clicked and never saw its command."""
    verb, cards = move.partition(" ")[0], _CARD.findall(move.partition(" on ")[0])
    forms = [number for number, action in enumerate(game.actions) if action.verb == verb]
    if not forms:
        return str(error)
    deed, sizes = in_words(Action(verb)).strip(), {len(game.actions[form].cards) for form in forms}
    reasons = {episode_of(game).why_illegal(form) for form in (forms[0], forms[-1])}
    if verb not in _legal_verbs(game) and len(reasons) == 1:  # It makes no odds which cards are selected.
        text = f"You cannot {deed} now: {reasons.pop()}"
    elif verb == "play" and not cards:
        text = "Select the cards to play"
    elif verb != "play" and max(sizes) and len(cards) not in sizes:
        needed = f"{min(sizes)} to {max(sizes)} cards" if len(sizes) > 1 else "one card"
        text = f"Select {needed} to {deed}"
    else:
        head, colon, reason = str(error).partition(": ")
        place = re.fullmatch(r"You cannot .*?(stock|discard|set|run|)", head)
        text = (
            f"You cannot {in_words(Action(verb, tuple(cards), place[1]))}{colon}{reason}"
            if place
            else str(error)
        )
    return re.sub(r"\b[a-z]+(_[a-z]+)+\b", lambda name: f"the house rule '{name[0].replace('_', ' ')}'", text)


def _legal_verbs(game: Game) -> set[str]:
    return {game.actions[action].verb for action in game.legal_actions()}
