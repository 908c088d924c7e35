"""What there is to see at a table. Pictures, pages and texts are all made from a `View`, never from a game.

So this is the one place that decides which cards a seat is shown.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rummy_env._games.episode import Entry
from rummy_env._games.spec import record as table_record
from rummy_env._games.words import Standings
from rummy_env._support.checks import printable, require, short_repr, whole_number
from rummy_env.actions import Action
from rummy_env.cards import JOKER, Card
from rummy_env.game import Game, Meld, episode_of
from rummy_env.games import spec_of
from rummy_env.records import Opinion, Record, checked_names
from rummy_env.render._names import short_names
from rummy_env.render._rearranging import rearrangement
from rummy_env.rules import BaseRules

CARD_IN_TEXT = re.compile(r"\b([A2-9TJQK][cdhs])\b")
LOOSE = "loose"  # The kind of the cards that were played in this turn, and are in no meld yet.
LAST_HAND = "Last hand"  # The label of that detail.

_LAID_DOWN = "finished laying down"  # What a pass means after a knock.
_RECENT_MOVES = 24
_PAST_TENSE = {
    "meld": "melded",
    "layoff": "laid off",
    "discard": "discarded",
    "knock": "knocked",
    "pass": "passed",
    "play": "played",
    "name": "named the joker",
    "end": "ended the turn",
}


@dataclass(frozen=True)
class Seat:
    name: str  # Short, and unlike the others.
    whole_name: str
    score: int
    points: int  # Won or paid in this hand.
    groups: tuple[tuple[Card, ...], ...]  # The cards that show: melds that they would make, then the others.
    hidden: int
    deadwood: int | None  # Of an open hand, in a game with a knock.


@dataclass(frozen=True)
class TableMeld:
    kind: str  # "set" or "run", as a lay-off names it; or LOOSE.
    owner: int
    cards: tuple[Card, ...]
    played_by: tuple[int, ...]
    keys: tuple[str, ...] = ()  # Each follows its card from view to view: 7h, 7h#2, or Jo whatever its name.


@dataclass(frozen=True)
class Played:
    seat: int
    text: str  # Such as "laid off 7c".
    cards: tuple[Card, ...]  # Those that moved, if they show.
    from_stock: bool


@dataclass(frozen=True)
class Choice:
    """An agent's opinion, beside the move that it made."""

    seat: int
    move: str
    probabilities: list[tuple[str, float]]
    value: float | None


@dataclass(frozen=True)
class View:
    title: str
    deal: int  # From 1, as is `turn`.
    turn: int
    viewer: int | None
    mover: int | None  # Nobody, once the hand has ended.
    seats: list[Seat]
    stock: int
    recycles: int  # How often the discards have become the stock in this hand.
    discards: list[Card] | None  # None in a game with no pile.
    melds: list[TableMeld]
    moves: list[Played]  # The latest of this hand.
    details: list[tuple[str, str]]
    standings: Standings  # Of each game, where several are scored at once.
    result: str  # Of this hand, once it has ended.
    match_result: str
    choice: Choice | None
    fresh: tuple[str, ...] = ()  # In a game with no pile, the keys of the cards just played or named.
    moved: tuple[str, ...] = ()  # And of those that went to another meld, which `following` finds.


def view_of(
    game: Game,
    seat: int | None = None,
    names: Sequence[str] | None = None,
    choice: Choice | None = None,
    *,
    linger: bool = True,
    turn_up: bool = False,
) -> View:
    """With `linger`, a finished hand of a match stays in view until the next one has had a move.

    With `turn_up`, its scored cards show to every seat. That is for people: no agent may know them.
    """
    require(isinstance(game, Game), f"Expected a Game, not {short_repr(game)}")
    seat, spec = checked_seat(seat, game), spec_of(game.rules)
    whole_names = checked_names(names, game.rules.players)
    names = short_names(whole_names)
    earlier = game.last_hand if game.rules.is_match and not game.is_over else None
    table = earlier if earlier and linger and between_hands(game) else game
    deal = table.hands_played - table.is_over
    details = [(label, _with_names(text, names)) for label, text in table.details.items()]
    if recycles := spec.recycles(episode_of(table).table):
        details.append(("Discards recycled", {1: "once", 2: "twice"}.get(recycles, f"{recycles:,} times")))
    all_open = seat is None or (
        turn_up and table.is_over and (any(table.hand_points) or not table.is_blocked)
    )
    if earlier and table is game:
        details.append((LAST_HAND, _result(earlier, names)))
    latest = [entry for entry in episode_of(game).entries(_RECENT_MOVES) if entry[0] == deal]
    melds, moves = _melds(table), _told(game, latest, seat)
    laid_down = {move.seat for move in moves if move.text == _LAID_DOWN}
    return View(
        title=game.rules.game.capitalize(),
        deal=deal + 1,
        turn=min(table.turn + 1, table.turn if table.is_blocked else game.rules.max_turns),
        viewer=seat,
        mover=None if table.is_over else table.player,
        seats=[
            _seat(table, player, whole_names, all_open or seat == player, player in laid_down)
            for player in range(len(names))
        ],
        stock=len(table.stock),
        recycles=recycles,
        discards=table.discards if spec.has_discard_pile else None,
        melds=melds,
        moves=moves,
        details=details,
        standings=standings_of(table),
        result=_result(table, names) if table.is_over else "",
        match_result=_match_result(game, names) if game.is_over and game.rules.is_match else "",
        choice=choice if choice and seat in (None, choice.seat) else None,
        fresh=_fresh(game, deal, melds),
    )


def views_of(record: Record, seat: int | None = None, *, turn_up: bool = False) -> Iterator[View]:
    """Each deal, and the table after each move. An agent's last choice stays in view until the next."""
    game, choice = record.start(), None
    yield (view := view_of(game, seat, record.names))
    for number, action in enumerate(record.actions):
        if number in record.opinions and seat in (None, game.player):
            choice = _choice(game, action, record.opinions[number])
        game.play(action)
        yield (view := following(view, view_of(game, seat, record.names, choice, turn_up=turn_up)))
        if between_hands(game):
            choice = None
            yield view_of(game, seat, record.names, linger=False)


def following(before: View, after: View) -> View:
    """`after` for whoever last saw `before`: the melds keep their places, and what changed is marked."""
    if after.discards is not None or after.deal != before.deal:
        return after
    old, new = ([meld for meld in view.melds if meld.kind != LOOSE] for view in (before, after))
    order, moved = rearrangement([meld.keys for meld in old], [meld.keys for meld in new])
    seen = {key for meld in before.melds for key in meld.keys}
    played = [key for meld in after.melds for key in meld.keys if key not in seen or key in after.fresh]
    melds = [*(new[place] for place in order), *after.melds[len(new) :]]
    return replace(after, melds=melds, fresh=tuple(played), moved=tuple(moved))


def standings_of(game: Game) -> Standings:
    episode = episode_of(game)
    return list(episode.spec.words.standings(game.rules, table_record(episode.tables)))


def moves_of_hand(game: Game, seat: int | None) -> list[Played]:
    """Every move of the hand on the table. The cost does not grow with the hands before it."""
    episode, deal, latest = episode_of(game), game.hands_played - game.is_over, _RECENT_MOVES
    while len(entries := episode.entries(latest)) == latest and entries[0][0] == deal:
        latest *= 2
    return _told(game, [entry for entry in entries if entry[0] == deal], seat)


def count_views(record: Record) -> int:
    end = record.end()
    return 1 + len(record.actions) + max(end.hands_played - record.start().hands_played - end.is_over, 0)


def between_hands(game: Game) -> bool:
    """Whether the last move ended a hand, and the match goes on."""
    return not game.is_over and any(entry[0] < game.hands_played for entry in episode_of(game).entries(1))


def checked_seat(seat: int | None, game: Game) -> int | None:
    return None if seat is None else whole_number("seat", seat, 0, game.rules.players - 1)


def _choice(game: Game, action: int, opinion: Opinion) -> Choice:
    return Choice(game.player, game.describe(action), list(opinion.probabilities.items()), opinion.value)


def _seat(game: Game, player: int, names: tuple[str, ...], is_open: bool, has_laid_down: bool) -> Seat:
    spec, hand = spec_of(game.rules), game.hand(player)
    visible = hand if is_open else game.shown(player)
    hidden, deadwood = len(hand) - len(visible), None
    if not hidden and _has_knock(game.rules):
        deadwood = (spec.points if has_laid_down else spec.deadwood)(hand, game.rules)
    groups = spec.grouped(visible, game.rules)
    return Seat(
        short_names(names)[player],
        printable(names[player]),
        game.scores[player],
        game.hand_points[player],
        groups,
        hidden,
        deadwood,
    )


@functools.lru_cache(maxsize=8)
def _has_knock(rules: BaseRules) -> bool:
    return Action("knock") in spec_of(rules).actions


def _melds(game: Game) -> list[TableMeld]:
    spec, table = episode_of(game).spec, episode_of(game).table
    melds, loose = game.melds, tuple(spec.loose(table))
    kinds = ["set" if meld.cards[0].rank == meld.cards[1].rank else "run" for meld in melds]
    rows = zip([*kinds, LOOSE], [*melds, Meld(game.player, loose, (game.player,) * len(loose))], strict=True)
    return [
        TableMeld(kind, *meld, tuple(map(_key, meld.cards, copies)))
        for (kind, meld), copies in zip(rows, spec.copies(table), strict=True)
        if meld.cards
    ]


def _key(card: Card, copy: int) -> str:
    return card.partition("=")[0] + (f"#{copy + 1}" if copy else "")


def _fresh(game: Game, deal: int, melds: Sequence[TableMeld]) -> tuple[str, ...]:
    """Of two like cards, the one that was just played has the later key."""
    keys = []
    for hand, _, action, *_ in episode_of(game).entries(1):
        verb, cards, _ = game.actions[action]
        if hand == deal and verb in ("play", "name"):
            on_table = [pair for meld in melds for pair in zip(meld.keys, meld.cards, strict=True)]
            if verb == "play":
                keys = [key for key, card in on_table if card.id == cards[0].id]
            else:
                keys = [key for key, card in on_table if card == f"{JOKER}={cards[0]}"]
    return tuple(sorted(keys)[-1:])


def _told(game: Game, entries: Sequence[Entry], seat: int | None) -> list[Played]:
    """Moves of one hand, in words. What a pass or an end means depends on the moves before it."""
    moves: list[Played] = []
    knocked = False
    for entry in entries:
        move, verb = _played(game, entry, seat), game.actions[entry[2]].verb
        if verb == "pass" and knocked:
            move = replace(move, text=_LAID_DOWN)
        elif verb == "end" and moves and moves[-1].seat != move.seat:
            move = replace(move, text=_PAST_TENSE["pass"])
        moves.append(move)
        knocked |= verb == "knock"
    return moves


def _played(game: Game, entry: Entry, seat: int | None) -> Played:
    mover, action, drawn = entry[1], game.actions[entry[2]], episode_of(game).card_seen(entry, seat)
    cards = (drawn,) if drawn else action.cards
    return Played(
        mover, _past_tense(action, " ".join(cards).replace(JOKER, "a joker")), cards, action.place == "stock"
    )


def _past_tense(action: Action, cards: str) -> str:
    if action.verb == "draw":
        return f"drew {cards or 'a card'}" if action.place == "stock" else f"picked up {cards}"
    return f"{_PAST_TENSE.get(action.verb, action.verb)} {cards}".rstrip()


def _result(hand: Game, names: Sequence[str]) -> str:
    best = max(hand.hand_points)
    if best == 0:
        return "Blocked: nobody scored" if hand.is_blocked else "Nobody scored"
    return (
        "Blocked: " * hand.is_blocked
        + f"{names[hand.hand_points.index(best)]} won {best:,} point{'s' * (best > 1)}"
    )


def _match_result(game: Game, names: Sequence[str]) -> str:
    leaders = [name for name, score in zip(names, game.scores, strict=True) if score == max(game.scores)]
    if len(leaders) > 2 or len(leaders) == len(names):
        return "The match was shared"
    return f"{' and '.join(leaders)} {'won' if len(leaders) == 1 else 'shared'} the match"


def _with_names(text: str, names: Sequence[str]) -> str:
    return re.sub(r"\bplayer (\d)\b", lambda found: names[int(found[1])], text)
