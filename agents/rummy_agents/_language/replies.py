"""Finding the final answer in a model's reply, and never a move that it only thought about."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rummy_env._games.episode import Episode
from rummy_env._support.checks import InputError, require
from rummy_env._text.moves import verb_and_rest
from rummy_env._text.said_turns import is_a_move, starts_a_move

_READ_AT_MOST = 100_000  # Characters, from the reply's end.
_LONGEST_ANSWER = 500
_MOST_OBJECTS = 100
_KEYS = ("final_answer", "final answer", "answer", "move", "moves", "action")
_MARKS = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        r"<(final_answer|answer|move|action)>(?P<answer>[^<]*)</\1>",
        r"\\boxed\{(\\(text|math)\w*\{)?(?P<answer>[^{}]*)\}+",
        r"\bfinal (answer|move)[*_ ]*( is\b:?|:)[*_\s]*(```\w*\n)?(?P<answer>.*)",
        r"^[*_# ]*final answer[*_ ]*\n[*_\s]*(```\w*\n)?(?P<answer>.*)",
        r"^[*_#> ]*(my )?(answer|move|action)[*_ ]*( is\b:?|:)[*_\s]*(```\w*\n)?(?P<answer>.*)\Z",
    )
]
_OVERRULES = re.compile(r"\W*(final|answer|boxed)", re.IGNORECASE)  # These marks outrank any move above them.
_THOUGHT = r"(?:think|thinking|thoughts?|reasoning|scratchpad)[>\]]"
_DISOWNS = re.compile(r"(?i)n['\u2019]t\b|\b(not|never|if|bad|wors[et]|wrong|mistake|avoid|reject\w*)\b")
_TAKES_BACK = re.compile(r"(?i)\b(wait|actually|instead|rather|however|wrong|blunder|better|reconsider)\b")
_WORDS_AFTER_A_TAG = 6  # With more words on both sides, a tag or JSON may be only an example.
_NO_ANSWER = "It does not end with a line such as 'Final answer: <your move>'"
_IN_PIECES = "It gives its moves in several pieces. Put them all on one line that starts with 'Final answer:'"


class _Marked(NamedTuple):
    end: int
    start: int
    answer: str
    is_whole: bool = True  # If not, other keys of its JSON object say more about the move.


def final_answer(episode: Episode, reply: str) -> str:
    """What the last label, tag or JSON object says; or else the last line, if that stands by itself."""
    reply = re.split(rf"(?i)[<\[]/{_THOUGHT}", reply)[-1]
    require(not re.search(rf"(?i)[<\[]{_THOUGHT}", reply), _NO_ANSWER)
    reply = reply[-_READ_AT_MOST:].replace("\r\n", "\n").rstrip().rstrip("`").rstrip()
    marked = list(_in_json(episode, reply))
    marked += _in_marks(reply, marked[-1].end if marked else 0)
    if not marked:
        return _checked(_last_line(episode, reply))
    last = max(marked)  # Of two that end together, this is the inner one.
    require(last.is_whole, _IN_PIECES)
    _require_meant(episode, reply, last, marked)
    _require_final(episode, reply, last)
    return _checked(last.answer)


def _require_meant(episode: Episode, reply: str, last: _Marked, marked: list[_Marked]) -> None:
    """By what comes before it."""
    before = reply[: last.start]
    if not _OVERRULES.match(reply, last.start):
        in_pieces = _ends_a_series(reply, last, marked) or _follows_a_move(episode, before)
        finals = [one.answer for one in _in_marks(before, 0) if _OVERRULES.match(before, one.start)]
        repeats = finals and verb_and_rest(episode, finals[-1]) == verb_and_rest(episode, last.answer)
        require(repeats or not (finals or in_pieces), _IN_PIECES)
        before = before.rstrip() if before.rstrip().endswith(":") else before  # That line leads up to it.
    require(not _DISOWNS.search(re.split(r"[.!?,;\n]", before)[-1]), _NO_ANSWER)


def _require_final(episode: Episode, reply: str, last: _Marked) -> None:
    """By what comes after it."""
    after = reply[last.end :]
    words = re.findall(r"\w+", after.lower())
    is_set_apart = not words or not re.search(r"\w", reply[: last.start].rpartition("\n")[2])
    is_amid_prose = reply[last.start] in "<{" and re.search(r"\w\W+\w", reply[: last.start])
    most = _WORDS_AFTER_A_TAG if is_amid_prose else _LONGEST_ANSWER
    require(is_set_apart and len(words) <= most and not _TAKES_BACK.search(after), _NO_ANSWER)
    later = (" ".join(words[place : place + 2]) for place in range(len(words)))
    require(not any(starts_a_move(episode, pair) for pair in later), "It names a move after its final answer")
    next_line = [word for word in after.strip().partition("\n")[0].split() if word != "and"]
    require(not next_line or not all(_is_a_card(episode, word) for word in next_line), _IN_PIECES)


def _ends_a_series(reply: str, last: _Marked, marked: list[_Marked]) -> bool:
    """Moves in a row may be one turn, or a list of options."""
    before = reply[: last.start].rstrip()
    is_inside_json = reply[last.start] == "{" and bool(re.search(r'":\s*\[?$', before[-100:]))
    return is_inside_json or any(
        other.end <= last.start and other.answer != last.answer and not re.search(r"\w", before[other.end :])
        for other in marked
    )


def _follows_a_move(episode: Episode, before: str) -> bool:
    line = before.rstrip().rpartition("\n")[2]
    return len(line) <= _LONGEST_ANSWER and is_a_move(episode, line)


def _in_marks(reply: str, start: int) -> Iterator[_Marked]:
    for mark in _MARKS:
        for found in mark.finditer(reply, start):
            if not re.search(r"</\w+>|\\boxed\{|\{\s*\"", found["answer"]):  # Or else the inner mark counts.
                yield _Marked(found.end(), found.start(), found["answer"])


def _in_json(episode: Episode, reply: str) -> Iterator[_Marked]:
    end = 0
    for opening in list(re.finditer(r'\{\s*"', reply))[-_MOST_OBJECTS:]:
        if opening.start() < end:
            continue
        with suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder().raw_decode(reply, opening.start())
            fields = {key.lower(): value for key, value in fields.items()}
            for answer in [fields[key] for key in _KEYS if key in fields][:1]:
                moves = answer if isinstance(answer, list) else [answer]
                is_whole = not any(_adds_to_a_move(episode, *pair) for pair in fields.items())
                yield _Marked(end, opening.start(), "; ".join(map(str, moves)), is_whole)


def _adds_to_a_move(episode: Episode, key: str, value: object) -> bool:
    """As `"knock": true` and `"source": "discard"` do."""
    is_part = str(value).lower() in ("stock", "discard", "set", "run") or _is_a_card(episode, str(value))
    return key not in _KEYS and bool(value) and (is_part or (key.isalpha() and starts_a_move(episode, key)))


def _is_a_card(episode: Episode, word: str) -> bool:
    with suppress(InputError):
        return bool(episode.spec.parse_cards([word.strip(",.;}*`")]))
    return False


def _last_line(episode: Episode, reply: str) -> str:
    """An item of a list, or a line that goes on from the one above, is still reasoning."""
    above, _, line = reply.rpartition("\n")
    above = re.sub(r"```\w*$", "", above).strip()
    require(
        not above or (above[-1] in ".!?" and not re.match(r"\s*([-*+\u2022]|\d+[.)])\s", line)), _NO_ANSWER
    )
    require(not re.search(r"^\s*#|:\W*$", line), _NO_ANSWER)  # A heading, in a reply that was cut off.
    require(not _follows_a_move(episode, above), _IN_PIECES)
    return line


def _checked(answer: str) -> str:
    require(answer.strip() and len(answer) <= _LONGEST_ANSWER and "?" not in answer, _NO_ANSWER)
    return answer
