"""Information-state strings: all that one seat has seen, in order."""

from weakref import WeakKeyDictionary

from rummy_env._engine.table import Table, copy_tables
from rummy_env._games.episode import Entry, Episode


class _Recalled:
    """A seat's string, and the episode as far as that string has followed it."""

    def __init__(self, episode: Episode, seat: int, before: str | None) -> None:
        self.again = Episode(episode.rules, copy_tables(episode.start))
        if before is None:
            earlier = episode.entries()[: episode.start_at] if episode.start_at else []
            moves = (_move(episode, entry, seat) for entry in earlier)
            before = "\n".join([f"player {seat}", *moves, _cards(self.again, seat)])
        self.text = before


# By episode and seat. An episode only grows, so each question costs only the moves since the last.
_RECALLED: WeakKeyDictionary[Episode, dict[int, _Recalled]] = WeakKeyDictionary()


def recall(episode: Episode, seat: int, before: str | None = None) -> str:
    """A line for each deal, move and result. `before` is the string as it was at the episode's `start`.

    A resampled episode starts in the middle. Without `before`, its seat recalls the earlier moves and
    then finds its present cards, for nothing says which it was dealt.
    """
    by_seat = _RECALLED.setdefault(episode, {})
    known = by_seat.pop(seat, None) or _Recalled(episode, seat, before)
    again, lines = known.again, [known.text]
    for entry in episode.entries(episode.length - episode.start_at - again.length):
        deal, mover, action, *_ = entry
        again.try_move(action)
        ended = again.last_hand if again.deal > deal else None
        lines.append(_move(episode, entry, seat))
        if not episode.spec.actions[action].cards and episode.spec.actions[action].verb != "draw":
            # Such a move can turn a hand face up, as the last passes of Gin do.
            shown = episode.spec.shown(again.table if ended is None else ended[0], mover)
            lines[-1] += f", showing {' '.join(shown)}" * bool(shown)
        if ended is not None:
            lines += _counted_hands(again, ended[0])
            lines.append(f"points {' '.join(map(str, ended['hand_net'][0, : episode.rules.players]))}")
            lines += [] if again.over else [_cards(again, seat)]
    known.text, by_seat[seat] = "\n".join(lines), known
    return known.text


def _move(episode: Episode, entry: Entry, seat: int) -> str:
    _, mover, action, *_ = entry
    return f"{mover} {episode.spec.actions[action]} {episode.card_seen(entry, seat) or ''}".rstrip()


def _cards(episode: Episode, seat: int) -> str:
    hand, pile = episode.spec.hand(episode.table, seat), episode.spec.discards(episode.table)
    return f"deal {episode.deal + 1}, hand {' '.join(hand)}, discards {' '.join(pile)}"


def _counted_hands(episode: Episode, ended: Table) -> list[str]:
    """The hands that lie wholly face up at the end."""
    hands = [episode.spec.hand(ended, seat) for seat in range(episode.rules.players)]
    return [
        f"{seat} held {' '.join(hand)}"
        for seat, hand in enumerate(hands)
        if hand and hand == episode.spec.shown(ended, seat)
    ]
