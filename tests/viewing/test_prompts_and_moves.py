"""What an agent that reads is shown, and how its answers are read."""

import random
from dataclasses import fields, replace

import gymnasium
import pytest

from rummy_agents._viewing.session import PlaySession
from rummy_env import Batch, Game, GinRules, IllegalMoveError, InputError, ManipulationRules, Rules, rummy_v0
from rummy_env._text.moves import read_move
from rummy_env.cards import JOKER
from rummy_env.game import episode_of
from rummy_env.games import spec_of
from rummy_env.players import as_player
from rummy_env.render import render_prompt, render_text
from rummy_env.render._view import CARD_IN_TEXT
from sample_games import for_some_rules, played, positions


def before_the_draw():
    melds = [(1, "4h 5h 6h"), (1, "4c 5c 6c"), (1, "7s 7h 7d")]
    return Game.from_position(Rules(), ["3h 7c Td Jd Qd As Ad", 1], melds, "2c Kh", stock="Ah")


def read(text, drawn=True):
    game = before_the_draw()
    if drawn:
        game.play("draw stock")
    return game.describe(read_move(episode_of(game), text))


WAYS = {
    "draw stock": [
        "Draw from stock.",
        "I'll draw a card from the deck",
        "**take the top card of the draw pile**",
    ],
    "draw discard": ["Take the discard", "pick up K♥", "draw from the discard pile!", "Move: take upcard"],
    "layoff 3h run": ["lay off 3h", "Lay-off the three of hearts.", "add 3h to 4h 5h 6h", "`layoff 3h`"],
    "layoff 7c set": ["lay off 7c on the set", "lay off 7c onto 7s 7h 7d"],
    "layoff 7c run": ["lay off 7c on 4c-5c-6c", "lay off 7c (run)"],
    "meld Td Jd Qd": ["Meld 10d, Jd and Qd.", "lay down the run Qd-Jd-Td", "meld [Td, Jd, Qd]"],
    "meld Ad Ah As": ["I will meld As, Ah, and Ad"],
    "discard As": ["Discard the ace of spades", '"discard A♠"', "throw away As", "discard As to the pile"],
}


@pytest.mark.parametrize(("text", "move"), [(text, move) for move, ways in WAYS.items() for text in ways])
def test_a_move_as_people_write_it(text, move):
    assert read(text, drawn=not move.startswith("draw")) == move


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lay off 7c", "7c fits both a set and a run"),
        ("lay off 3h 7c", "one card, not 2"),
        ("lay off 3h on 4c 5c 6c", "3h does not fit 4c 5c 6c"),
        ("lay off 3h on 8h", "no meld with 8h"),
        ("lay off 7c on the set 4c 5c 6c", "is not a move like"),
        ("meld Td-Qd", "3 to 11 cards, not 2"),
        ("discard As or Ad", "'or' is not a card"),
        ("do not discard As", "Unknown move 'do'"),
        ("draw and discard", "'and' is not a card"),
        ("draw stock, discard", "is more than one move"),
        ("discard As to the stock", "is not a move like"),
        ("As", "Unknown move"),
        ("meld the set Td Jd Qd", "is not a move like"),
        ("meld the run As Ah Ad", "is not a move like"),
        ("~~discard As~~", "Unknown move"),
        ("discard " + "x" * 100_000, "is not a card"),
    ],
    ids=lambda value: value[:30],
)
def test_a_text_that_is_not_one_clear_move_is_refused(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text)
    assert len(str(caught.value)) < 200 and not isinstance(caught.value, IllegalMoveError)


def test_naming_a_card_to_draw_tells_nothing_of_the_stock():
    for card in ("Ah", "9s"):
        with pytest.raises(InputError, match="only if it is the top discard"):
            read(f"draw {card}", drawn=False)


@pytest.mark.parametrize("text", ["draw a card to discard", "Draw. Discard.", "draw; discard"])
def test_a_discard_after_the_draw_is_not_taken_for_the_pile(text):
    with pytest.raises(InputError, match="more than one move"):
        before_the_draw().play(text)


@pytest.mark.parametrize("text", ["draw a card", "Draw pile.", "take the top card of the pile", "draw-pile"])
def test_a_draw_that_could_mean_either_pile_is_refused(text):
    gin = Game(GinRules(), 0)  # Only the upcard is on offer here.
    for game in (before_the_draw(), gin):
        with pytest.raises(InputError, match="Say which card to draw"):
            game.play(text)


@pytest.mark.parametrize("hand", ["3h 7h Kc Kd", "3h"])
def test_a_card_joins_the_meld_that_was_named_or_is_refused(hand):
    melds = [(1, "4h 5h 6h"), (1, "8h 9h Th")]
    game = Game.from_position(Rules(deals=2), [hand, 1], melds, "2c", stock="Jh")
    game.play("draw stock")
    with pytest.raises(InputError, match="3h cannot go on 8h 9h Th: it would join 4h 5h 6h"):
        game.play("add 3h to 8h 9h Th")
    game.play("add Jh to 9h")
    if "7h" in hand:
        with pytest.raises(InputError, match="7h cannot go on 8h 9h Th Jh: it would join 4h 5h 6h"):
            game.play("add 7h to 8h")
    game.play("add 3h to 4h 5h 6h")
    assert [move.text for move in game.history(0)[1:]] == ["layoff Jh run", "layoff 3h run"]


def reworded(action, choose):
    """The move with a random opening, way to write each card, separator, case and ending."""
    cards = [
        choose([card, card[0] + "♣♦♥♠"[card.suit], card.replace("T", "10")]) if card != JOKER else "the joker"
        for card in action.cards
    ]
    between = choose(
        [" ", ", ", "-", "\N{EN DASH}", " \N{EM DASH} ", "/", "; ", " + ", "\N{FULLWIDTH COMMA}"]
    )
    words = f"{action.verb}{choose([' ', ': '])}{between.join(cards)} {action.place}".strip()
    before, after = choose([("", ""), ("**", "**"), ("<", ">"), ("«", "»"), ("_", "_"), ("{", "}")])
    opening, ending = choose(["", "I will ", "I'll ", "Final answer: "]), choose([*".;!?…。", "", "\u200b"])
    return choose([str, str.title, str.upper])(f"{opening}{before}{words}{after}{ending}")


@pytest.mark.parametrize("rules", [Rules(), GinRules(), ManipulationRules()], ids=lambda rules: rules.game)
def test_every_rewording_of_every_move_reads_as_that_move(rules):
    game, choose = Game(rules, 0), random.Random(0).choice
    for number, action in enumerate(game.actions):
        for text in (f"I will {action}.", *(reworded(action, choose) for _ in range(3))):
            assert read_move(episode_of(game), text) == number, text


def test_as_is_a_word_before_a_card_and_else_the_ace_of_spades():
    game = Game(ManipulationRules(), 0)
    for text in ("I will name As.", "name it as As", "call the joker As", "name it as the ace of spades"):
        assert game.describe(read_move(episode_of(game), text)) == "name As"


def test_a_game_an_agent_and_a_person_are_read_alike_and_a_saved_game_strictly():
    class Wordy:
        def act(self, game):
            return "Draw from stock." if game.phase == "draw" else "lay off 3h"

    games, session = [before_the_draw() for _ in range(2)], PlaySession(["greedy"], Rules(), 0, 0, "greedy")
    session.game, player = before_the_draw(), as_player(Wordy(), Rules())
    for text in ("Draw from stock.", "lay off 3h"):
        games[0].play(text)
        games[1].play(player.move(games[1], False))
        session.play(text)
    for game in (*games, session.game):
        assert [move.text for move in game.history(0)] == ["draw stock", "layoff 3h run"]
    with pytest.raises(IllegalMoveError, match="Td fits no set on the table, and Td fits no run"):
        game.play("lay off Td")
    with pytest.raises(InputError, match="Cannot open the saved game"):
        Game.from_json(game.to_json().replace("layoff 3h run", "layoff 3h"))


@for_some_rules
def test_a_prompt_holds_no_hidden_card(rules):
    for number, game in enumerate(positions(rules)):
        if number % 5 == 0 or game.phase in ("meld", "layoff") or game.turn == 0:
            seat = number % rules.players
            assert render_prompt(game, seat) == render_prompt(game.resample(seat, number), seat)


def test_a_prompt_holds_the_seats_view_its_moves_and_what_it_may_do():
    game = before_the_draw()
    game.play("draw stock")
    mover, waiting = render_prompt(game), render_prompt(game, 1)
    assert mover.startswith("You are Player 0") and "Player 0 drew Ah" in mover
    assert mover.split(":\n")[-1].splitlines() == [game.describe(action) for action in game.legal_actions()]
    assert "Player 0 drew a card" in waiting and waiting.endswith("It is not your move.")
    assert set(CARD_IN_TEXT.findall(waiting)) & {*game.hand(0), *game.hand(1)} == set(game.hand(1))
    assert render_prompt(played(Rules(), 9999)).endswith("The game is over.")
    with pytest.raises(InputError, match="seat must be from 0 to 1"):
        render_prompt(game, 2)
    with pytest.raises(InputError, match="Expected a Game"):
        render_prompt("game")


@pytest.mark.parametrize("history", [False, True])
def test_a_prompt_says_when_the_moves_so_far_were_not_recorded(history):
    batch = Batch(size=1, history=history)
    assert "so far:\nNone" in render_prompt(batch.game(0))
    for _ in range(5):
        batch.step(batch.sample())
    game = batch.game(0)
    for _ in range(2):
        assert "so far:\nNone" not in render_prompt(game)
        assert ("not recorded" in render_prompt(game)) != history
        game.play(game.legal_actions()[0])


def test_a_prompt_lists_every_move_of_this_hand_and_none_of_the_one_before():
    game = Game(Rules(deals=2, max_turns=40), 0)
    for _ in range(80 + 61):
        game.play(game.legal_actions()[-1])
    moves = render_prompt(game).split("so far:\n")[1].split("\n\n")[0].splitlines()
    assert len(moves) == sum(move.deal == 1 for move in game.history(0)) == 61


@pytest.mark.parametrize("rules", [Rules(target_score=50), GinRules(target_score=50)], ids=["rummy", "gin"])
def test_every_option_changes_the_rules_in_a_prompt(rules):
    others = {"players": 3, "recycle": "turn", "deals": 7, "knock_limit": 3}
    others |= {"ranks": 9, "suits": 3, "hand_size": 5}
    rules_in_words = spec_of(rules).words.rules_in_words
    for field in fields(rules):
        if (rules.game, field.name) != ("gin", "players"):
            value = getattr(rules, field.name)
            changed = others.get(field.name) or (not value if isinstance(value, bool) else value + 1)
            assert rules_in_words(replace(rules, **{field.name: changed})) != rules_in_words(rules), (
                field.name
            )
    assert all(rule in render_prompt(Game(rules)) for rule in rules_in_words(rules))


def test_an_environment_renders_the_learners_seat_whichever_it_drew(capsys):
    options, seats = {"players": 3, "render_seat": "learner"}, set()
    one, window = (gymnasium.make("rummy_env:Rummy-v0", render_mode=m, **options) for m in ("ansi", "human"))
    for seed in range(6):
        seat = one.reset(seed=seed)[1]["seat"]
        assert one.render() == render_text(one.unwrapped.game, seat)
        with pytest.warns(UserWarning, match="no display"):
            window.reset(seed=seed)
        assert capsys.readouterr().out.startswith(render_text(Game(Rules(3), seed), seat))
        seats.add(seat)
    many = gymnasium.make_vec("rummy_env:Rummy-v0", 6, render_mode="ansi", **options)
    drawn = many.reset(seed=0)[1]["seat"]
    assert many.render() == tuple(render_text(many.unwrapped.game(row), s) for row, s in enumerate(drawn))
    assert len(seats) > 1 and len(set(drawn)) > 1
    every_seat = rummy_v0.env(render_mode="ansi", **options)
    every_seat.reset()
    with pytest.raises(InputError, match="for one-seat environments"):
        every_seat.render()
