"""Records: small JSON files that replay an episode exactly."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from rummy_env import _saved_games
from rummy_env._engine.table import copy_tables
from rummy_env._games.episode import Episode
from rummy_env._support.checks import InputError, real_number, require, short_repr, whole_number
from rummy_env._support.files import (
    PathLike,
    parse_document,
    read_text,
    require_keys,
    write_atomically,
)
from rummy_env.game import Game, episode_of, game_of

__all__ = ["MAX_BYTES", "MAX_MOVES", "Opinion", "Record"]

MAX_BYTES = 2**25
MAX_MOVES = 100_000

_FORMAT = "rummy-env/record"
_VERSION = 2
_KEYS = {  # By version. A record that has no value notes is written as version 1.
    1: ["format", "version", "names", "game", "opinions", "checksum"],
    2: ["format", "version", "names", "value_notes", "game", "opinions", "checksum"],
}
_LONGEST_TEXT = 200
_MOST_PROBABILITIES = 8
_LARGEST_VALUE = 1e12
# No JSON goes under these names. Those that we cannot write are refused.
_PICTURES = re.compile(r"\.(gif|mp4|html?|png|jpe?g|svg|webp|pdf|avi|mkv|mov|webm)", re.IGNORECASE)


class Opinion(NamedTuple):
    """What an agent thought before a move: its likeliest moves, by their texts, and what it expected."""

    probabilities: dict[str, float]
    value: float | None = None


class Record:
    """An episode as far as it has been played, with its players' names. It holds every card.

    `opinions` has an `Opinion` for some of the moves, by the move's place in `actions`.
    `value_notes` has a text for each seat, which says how its values differ from card points, if they do.
    """

    value_notes: tuple[str, ...] = ()

    def __init__(
        self,
        game: Game,
        names: Sequence[str] | None = None,
        opinions: Mapping[int, Opinion] | None = None,
        value_notes: Sequence[str] = (),
    ) -> None:
        require(isinstance(game, Game), f"A record is made of a Game, not {short_repr(game)}")
        self._game = game.copy()
        self.actions = tuple(episode_of(game).actions())
        require_length(len(self.actions))
        self.names = checked_names(names, game.rules.players)
        self.opinions = {
            whole_number("an opinion's move", move, 0, len(self.actions) - 1): _checked(opinion, game)
            for move, opinion in (opinions or {}).items()
        }
        if value_notes != ():
            notes = _checked_texts("value_notes", value_notes, game.rules.players)
            self.value_notes = notes if any(notes) else ()

    def start(self) -> Game:
        """The game before the first of `actions`."""
        return game_of(Episode(self._game.rules, copy_tables(episode_of(self._game).start)))

    def end(self) -> Game:
        """The game after the last of `actions`."""
        return self._game.copy()

    def to_json(self) -> str:
        """The text of the record's file."""
        game = json.loads(self._game.to_json())
        opinions = [{"move": move, **opinion._asdict()} for move, opinion in sorted(self.opinions.items())]
        version, notes = (2, [self.value_notes]) if self.value_notes else (1, [])
        values = (_FORMAT, version, self.names, *notes, game, opinions, _checksum(game, opinions))
        lines = (f'"{key}": {json.dumps(value)}' for key, value in zip(_KEYS[version], values, strict=True))
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        require(len(text) <= MAX_BYTES, f"The record would be larger than the limit of {MAX_BYTES:,} bytes")
        return text

    def save(self, path: PathLike) -> None:
        """Write a `.gif`, an `.mp4` or an `.html` page with all cards; under any other name, the JSON."""
        if _PICTURES.fullmatch(Path(path).suffix):
            from rummy_env.render._saving import save_record

            save_record(self, path)
        else:
            write_atomically(path, self.to_json(), follow_links=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Open what `to_json` wrote, or what `Game.to_json` wrote. Every move is checked by the rules."""
        return cls._open(text, "the record")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a record's file, or a saved game. Every move is checked against the rules."""
        return cls._open(read_text(path, "record", MAX_BYTES), f"the record {path}")

    @classmethod
    def _open(cls, text: str | bytes, what: str) -> Self:
        try:
            if _is_saved_game(text):
                return cls(_game_from(json.loads(text)))
            document = parse_document(text, _FORMAT, _VERSION, MAX_BYTES)
            require_keys(document, _KEYS[document["version"]], "it")
            game, opinions = document["game"], document["opinions"]
            notes = document.get("value_notes", ())
            record = cls(_game_from(game), document["names"], _opinions_from(opinions), notes)
            require(document["checksum"] == _checksum(game, opinions), "it was edited: its checksum is wrong")
        except InputError as error:
            raise InputError(f"Cannot open {what}: {error}") from None
        return record

    def _repr_html_(self) -> str:
        from rummy_env.render._pages import inline, replay_page

        return inline(replay_page(self))

    def __repr__(self) -> str:
        scores = ", ".join(f"{n!r} {score}" for n, score in zip(self.names, self._game.scores, strict=True))
        return f"<{type(self).__name__} of {self._game.rules.game}: {len(self.actions):,} moves; {scores}>"


def as_record(source: Record | Game | PathLike, function: str) -> Record:
    if isinstance(source, str | os.PathLike):
        return Record.load(source)
    if not isinstance(source, Record | Game):
        raise InputError(f"{function} takes a record, its path or a Game, not {short_repr(source)}")
    return source if isinstance(source, Record) else Record(source)


def single_hand(game: Game) -> Game:
    """A copy that ends with the hand on the table, and pays no bonus for winning a game."""
    game = game.copy()
    episode_of(game).tables["deals"], episode_of(game).tables["target_score"] = game.hands_played + 1, 0
    return game


def require_length(moves: int) -> None:
    require(moves <= MAX_MOVES, f"The episode is longer than a record's limit of {MAX_MOVES:,} moves")


def checked_names(names: Sequence[str] | None, players: int) -> tuple[str, ...]:
    if names is None:
        return tuple(f"Player {seat}" for seat in range(players))
    return _checked_texts("names", names, players)


def _checked_texts(what: str, texts: Sequence[str], players: int) -> tuple[str, ...]:
    usable = isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)
    if not usable or len(texts) != players:
        raise InputError(f"{what} must be a list of {players} texts, not {short_repr(texts)}")
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    return tuple(text if len(text) <= _LONGEST_TEXT else f"...{text[3 - _LONGEST_TEXT :]}" for text in texts)


def _checked(opinion: Opinion, game: Game) -> Opinion:
    require(isinstance(opinion, Opinion), f"{short_repr(opinion)} is not an Opinion")
    moves, value = opinion
    usable = isinstance(moves, dict) and all(isinstance(move, str) for move in moves)
    require(
        usable and len(moves) <= _MOST_PROBABILITIES,
        f"an opinion must map at most {_MOST_PROBABILITIES} moves, as text, to probabilities",
    )
    odds = {
        game.describe(game.actions.parse(m)): real_number("a probability", p, 0, 1) for m, p in moves.items()
    }
    return Opinion(
        dict(sorted(odds.items(), key=lambda item: (-item[1], item[0]))),
        None if value is None else real_number("a value", value, -_LARGEST_VALUE, _LARGEST_VALUE),
    )


def _is_saved_game(text: str | bytes) -> bool:
    with suppress(InputError):
        return bool(parse_document(text, _saved_games.FORMAT, newest=2**63, limit=MAX_BYTES))
    return False


def _game_from(document: Any) -> Game:
    if isinstance(document, dict) and isinstance(moves := document.get("moves"), list):
        require_length(len(moves))
    try:
        return game_of(_saved_games.read(json.dumps(document)))
    except RecursionError:
        raise InputError("it is nested too deeply") from None


def _opinions_from(entries: Any) -> dict[int, Opinion]:
    require(isinstance(entries, list), "its opinions are not a list")
    opinions = {}
    for entry in entries:
        require_keys(entry, ["move", *Opinion._fields], "an opinion")
        move = whole_number("an opinion's move", entry["move"], 0)
        opinions[move] = Opinion(entry["probabilities"], entry["value"])
    return opinions


def _checksum(*parts: Any) -> str:
    """Of the content, however a JSON tool lays it out or spells its numbers. Names and notes are left out."""
    plain = json.loads(json.dumps(parts), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]
