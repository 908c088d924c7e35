"""What the play page tells a person: what to do now, what they may overlook, and why a move is refused.

In these texts, `player 0` stands for that seat's name.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rummy_agents._viewing.laying_down import Arrangement, Extension, best_arrangement, extensions
from rummy_env._support.checks import InputError
from rummy_env._text.turns import in_words, legal_verbs, prompt_of
from rummy_env.actions import Action
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of

_CARD = re.compile(r"\b(?:[A2-9TJQK][cdhs]|Jo)\b")


@dataclass(frozen=True)
class Guidance:
    prompt: str
    buttons: dict[str, str]  # The label of each verb that has one now.
    warnings: dict[str, str]  # By verb: what the person would give up if that move ended their turn.
    best: Arrangement | None = None  # These three are for the time after a knock.
    deadwood: int | None = None  # The least that is in reach with no move taken back.
    extensions: list[Extension] = field(default_factory=list)


def guidance(positions: Sequence[Game]) -> Guidance:
    """For the player to move in the last of these, which are the positions of this turn."""
    game, prompt = positions[-1], prompt_of(episode_of(positions[-1]))
    if not prompt.lays_down:
        return Guidance(prompt.text, prompt.buttons, _missed_plays(game))
    best, deadwood = best_arrangement(positions), best_arrangement([game]).leaves
    if best.moves == ["pass"]:
        return Guidance(
            f"{prompt.text} Nothing more fits, so press Done.", prompt.buttons, {}, None, deadwood
        )
    longer = list(extensions(positions))
    buttons = prompt.buttons | ({"extend": "Add to meld"} if longer else {})
    text = f"{prompt.text} The best arrangement leaves you deadwood {best.leaves}."
    warnings = {"pass": f"You can still get down to deadwood {best.leaves}: Arrange best does that."}
    return Guidance(text, buttons, warnings if best.leaves < _points(game) else {}, best, deadwood, longer)


def _missed_plays(game: Game) -> dict[str, str]:
    fewest = spec_of(game.rules).fewest_points(episode_of(game).table)
    if fewest == 0:
        return dict.fromkeys(["knock", "end", "draw"], "You can play all your cards and go out.")
    if fewest is not None and fewest < _points(game):
        return {"knock": f"You can play more cards, and knock with {fewest} in place of {_points(game)}."}
    return {}


def _points(game: Game) -> int:
    return spec_of(game.rules).points(game.hand(game.player), game.rules)


def refusal(game: Game, move: str, error: InputError) -> str:
    """Why the page's `move` was refused, for someone who clicked and never saw its command."""
    verb, cards = move.partition(" ")[0], _CARD.findall(move.partition(" on ")[0])
    forms = [number for number, action in enumerate(game.actions) if action.verb == verb]
    if not forms or game.is_over:
        return str(error)
    episode, sizes = episode_of(game), {len(game.actions[form].cards) for form in forms}
    prompt, reasons = prompt_of(episode), {episode.why_illegal(form) for form in (forms[0], forms[-1])}
    deed = prompt.own_words.get(verb) or in_words(Action(verb))
    if verb not in legal_verbs(episode) and len(reasons) == 1:  # It is so whichever cards are selected.
        text = f"You cannot {deed} now: {reasons.pop()}"
    elif verb == "play" and not cards:
        text = "Select the cards to play"
    elif verb != "play" and max(sizes) and len(cards) not in sizes:
        needed = f"{min(sizes)} to {max(sizes)} cards" if len(sizes) > 1 else "one card"
        text = f"Select {needed} to {deed}"
    elif found := re.fullmatch(r"You cannot [^:]*?(stock|discard|set|run|)(: .*)", str(error)):
        text = f"You cannot {in_words(Action(verb, tuple(cards), found[1]))}{found[2]}"
    else:
        text = str(error)
    if prompt.lays_down:
        text = re.sub(r"\bpasses\b", "presses Done", text)
    return re.sub(r"\b[a-z]+(_[a-z]+)+\b", lambda name: f"the house rule '{name[0].replace('_', ' ')}'", text)
