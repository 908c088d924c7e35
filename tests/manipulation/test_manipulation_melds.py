"""The arrangement that people see stays as close to the last one as it can."""

from itertools import combinations

import pytest

from manipulation_games import after, arrangement, position, reopened
from manipulation_reference import solve
from rummy_env import Batch, ManipulationRules
from rummy_env.game import episode_of
from sample_games import positions


@pytest.mark.parametrize(
    ("table", "cards", "expected"),
    [
        ("Kc Kd Kh|5h 6h 7h", "8h 9h Th", "Kc Kd Kh | 5h 6h 7h 8h 9h Th"),
        ("4c 5c 6c|4d 5d 6d|4h 5h 6h", "7d", "4c 5c 6c | 4d 5d 6d 7d | 4h 5h 6h"),
        ("4c 5c 6c|4d 5d 6d|4h 5h 6h", "4s", "4c 4d 4h 4s | 6c 6d 6h | 5c 5d 5h"),
        ("7c 7d 7h 7s|2c 3c 4c", "8s 9s", "7c 7d 7h | 7s 8s 9s | 2c 3c 4c"),
        ("3h 4h 5h 6h 7h", "5h", "5h 6h 7h | 3h 4h 5h"),
        ("Js Qs Ks|9c 9d 9h 9s", "As Jo", "Jo=Ts Js Qs Ks As | 9c 9d 9h 9s"),
        ("5h 6h Jo=7h", "7h", "Jo=4h 5h 6h 7h"),
    ],
)
def test_known_arrangements(table, cards, expected):
    moves = ",".join(f"play {card}" for card in cards.split())
    found = arrangement(position(table, f"{cards} Qd", moves, players=3))
    assert sorted(found.split(" | ")) == sorted(expected.split(" | "))


def test_a_meld_keeps_its_place_and_a_card_its_player():
    game = position("Kc Kd Kh|7c 7d 7h 7s|2c 3c 4c", "8s 9s 5c Qd", "play 5c, play 8s, play 9s")
    assert arrangement(game) == "Kc Kd Kh | 7c 7d 7h | 7s 8s 9s | 2c 3c 4c 5c"
    assert game.melds[2] == (1, ("7s", "8s", "9s"), (1, 0, 0))


def test_a_typed_table_need_only_divide():
    assert arrangement(position("5h 6h Jo=7h 7s 7d 7c", "Qd Kd")).split(" | ") in (
        ["5h 6h Jo=7h", "7c 7d 7s"],
        ["7c 7d 7s", "5h 6h Jo=7h"],
    )


def test_cards_lie_loose_until_the_table_divides():
    game = position("4c 5c 6c 7c", "9c 8c Kd", "play 9c")
    spec, table = episode_of(game).spec, episode_of(game).table
    assert (arrangement(game), spec.loose(table)) == ("4c 5c 6c 7c", ["9c"])
    assert (arrangement(after(game, "play 8c")), spec.loose(table)) == ("4c 5c 6c 7c 8c 9c", [])


def test_no_arrangement_keeps_more_melds_whole():
    before, most_broken = [], 0
    for game in positions(ManipulationRules(), seed=2):
        now = [meld.cards for meld in game.melds]
        broken = len(set(before) - set(now))
        if broken > 1 and not any(card.id == 52 for meld in before for card in meld):
            cards = {card: card.face for meld in now for card in meld}
            for kept in combinations(before, len(before) - broken + 1):
                assert solve([face for card, face in cards.items() if card not in sum(kept, ())]) is None
            most_broken = max(most_broken, broken)
        before = now
    assert most_broken > 1


def test_every_copy_of_a_table_shows_the_same_melds():
    for number, game in enumerate(positions(ManipulationRules(players=3), seed=4)):
        if number % 6 == 0:
            for other in (game.resample(1, 0), Batch.from_games([game]).game(0), reopened(game)):
                assert other.melds == game.melds
    assert len(game.melds) > 8
