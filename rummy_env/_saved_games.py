"""The format of saved games: a position, the moves from there, and the position that they reach."""

import json
from typing import Any

from rummy_env._engine.interface import NOTHING_DRAWN
from rummy_env._engine.kernels import REFUSED
from rummy_env._games.episode import Entry, Episode
from rummy_env._games.saved_tables import table_from_values, table_to_values
from rummy_env._support.checks import flag, require, short_repr, whole_number
from rummy_env._support.files import parse_document, require_keys
from rummy_env.games import make_rules, spec_of

FORMAT = "rummy-env/game"
VERSION = 1
MAX_BYTES = 2**27

_KEYS = ["format", "version", "environment", "rules", "earlier_moves", "start", "moves", "position"]


def write(episode: Episode) -> str:
    spec = episode.spec
    texts = [str(action) for action in spec.actions]
    earlier = [  # Only a resampled game has any.
        [deal, player, texts[action], "" if drawn == NOTHING_DRAWN else spec.deck[drawn], public]
        for deal, player, action, drawn, public in episode.entries()[: episode.start_at]
    ]
    return json.dumps(
        {
            "format": FORMAT,
            "version": VERSION,
            "environment": spec.version,
            "rules": episode.rules.to_dict(),
            "earlier_moves": earlier,
            "start": table_to_values(spec, episode.start[0]),
            "moves": [texts[action] for action in episode.actions()],
            "position": table_to_values(spec, episode.table),
        }
    )


def read(text: str | bytes) -> Episode:
    """The moves are replayed, and must lead to the position."""
    document = parse_document(text, FORMAT, VERSION, MAX_BYTES)
    require_keys(document, _KEYS, "it")
    require(isinstance(document["rules"], dict), "its rules are not a mapping")
    rules = make_rules(**document["rules"])
    spec = spec_of(rules)
    require(document["environment"] == spec.version, f"its environment is not {spec.version}")
    episode = Episode(rules, table_from_values(spec, rules, document["start"]))
    earlier, moves = document["earlier_moves"], document["moves"]
    require(isinstance(earlier, list), "its earlier_moves are not a list")
    require(isinstance(moves, list) and all(isinstance(m, str) for m in moves), "its moves are not texts")
    episode.set_earlier([_entry(episode, move) for move in earlier])
    numbers = {move: spec.actions.parse(move) for move in dict.fromkeys(moves)}
    for move in moves:
        if episode.try_move(numbers[move]) == REFUSED:
            raise episode.refusal(numbers[move])
    _require_position(episode, document["position"])
    return episode


def _require_position(episode: Episode, position: Any) -> None:
    reached = table_to_values(episode.spec, episode.table)
    require_keys(position, list(reached), "the position")
    differences = [name for name, value in reached.items() if position[name] != value]
    require(
        not differences, f"its moves do not lead to its position, which differs in {', '.join(differences)}"
    )


def _entry(episode: Episode, move: Any) -> Entry:
    require(
        isinstance(move, list) and len(move) == 5 and isinstance(move[2], str), "an earlier move is damaged"
    )
    deal, player, text, card, public = move
    return (
        whole_number("an earlier move's deal", deal, 0),
        whole_number("an earlier move's player", player, 0, episode.rules.players - 1),
        episode.spec.actions.parse(text),
        NOTHING_DRAWN if card == "" else _card_number(episode, card),
        flag("whether an earlier draw was seen", public),
    )


def _card_number(episode: Episode, text: Any) -> int:
    (card,) = episode.spec.parse_cards([text])
    require(card in episode.spec.deck, f"{short_repr(text)} cannot be drawn: it is not in the deck")
    return episode.spec.deck.index(card)
