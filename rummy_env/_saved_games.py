"""The format of saved games: a position, the moves from there, and the position that they reach."""

import json
from typing import Any, NamedTuple

from rummy_env._checks import flag, require, whole_number
from rummy_env._files import parse_document
from rummy_env._games import make_rules, spec_of
from rummy_env._games.saving import require_keys, table_from_values, table_to_values
from rummy_env._games.spec import GameSpec
from rummy_env.cards import Card
from rummy_env.engine.cardsets import card_set, cards_in
from rummy_env.engine.table import Tables
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/game"
VERSION = 1
MAX_BYTES = 2**27

_KEYS = ["format", "version", "environment", "rules", "earlier_moves", "start", "moves", "position"]

# A move in a history: deal, player, action, the card drawn as a card set, and whether all saw that card.
Entry = tuple[int, int, int, int, bool]


class SavedGame(NamedTuple):
    rules: BaseRules
    start: Tables
    entries: list[Entry]
    start_at: int  # The entries before this one led up to `start`. Only a resampled game has any.
    now: Tables


def write(game: SavedGame) -> str:
    spec = spec_of(game.rules)
    texts = [str(action) for action in spec.actions]
    earlier = [
        [deal, player, texts[action], "".join(cards_in(drawn)), public]
        for deal, player, action, drawn, public in game.entries[: game.start_at]
    ]
    return json.dumps(
        {
            "format": FORMAT,
            "version": VERSION,
            "environment": spec.version,
            "rules": game.rules.to_dict(),
            "earlier_moves": earlier,
            "start": table_to_values(spec, game.start[0]),
            "moves": [texts[entry[2]] for entry in game.entries[game.start_at :]],
            "position": table_to_values(spec, game.now[0]),
        }
    )


def read(text: str | bytes) -> tuple[SavedGame, list[int], Any]:
    """The game at its start, the actions to replay, and the position that they must reach."""
    document = parse_document(text, FORMAT, VERSION, MAX_BYTES)
    require_keys(document, _KEYS, "it")
    require(isinstance(document["rules"], dict), "its rules are not a mapping")
    rules = make_rules(**document["rules"])
    spec = spec_of(rules)
    require(document["environment"] == spec.version, f"its environment is not {spec.version}")
    start = table_from_values(spec, rules, document["start"])
    earlier, moves = document["earlier_moves"], document["moves"]
    require(isinstance(earlier, list), "its earlier_moves are not a list")
    require(isinstance(moves, list) and all(isinstance(m, str) for m in moves), "its moves are not texts")
    entries = [_entry(spec, rules, move) for move in earlier]
    numbers = {move: spec.actions.parse(move) for move in dict.fromkeys(moves)}
    actions = [numbers[move] for move in moves]
    return SavedGame(rules, start, entries, len(entries), start), actions, document["position"]


def require_position(spec: GameSpec, tables: Tables, position: Any) -> None:
    reached = table_to_values(spec, tables[0])
    require_keys(position, list(reached), "the position")
    differences = [name for name, value in reached.items() if position[name] != value]
    require(
        not differences, f"its moves do not lead to its position, which differs in {', '.join(differences)}"
    )


def _entry(spec: GameSpec, rules: BaseRules, move: Any) -> Entry:
    require(
        isinstance(move, list) and len(move) == 5 and isinstance(move[2], str), "an earlier move is damaged"
    )
    deal, player, text, card, public = move
    return (
        whole_number("an earlier move's deal", deal, 0),
        whole_number("an earlier move's player", player, 0, rules.players - 1),
        spec.actions.parse(text),
        0 if card == "" else card_set([Card(card)]),
        flag("whether an earlier draw was seen", public),
    )
