"""A language model as a player: what is read from its replies, and what happens when that fails."""

import threading
import time
import zlib
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest

from rummy_agents import TextPlayer, evaluate
from rummy_env import Game, GinRules, IllegalMoveError, InputError, ManipulationRules, PlayerError, Rules

HAND = "4c 5c 6c 7d 7h 7s Th Jh Qh 5d"


def after_drawing(card, rules=None, hand=HAND):
    game = Game.from_position(rules or Rules(), [hand, 10], discards="Kd", stock=card)
    while "draw stock" not in map(game.describe, game.legal_actions()):
        game.play("pass")
    game.play("draw stock")
    return game


def turn_from(reply, game):
    """The moves that are made after one reply, which is the only one that is asked for."""
    replies, seat, before = [reply], game.player, len(game.history(0))
    player = TextPlayer(lambda prompt: replies.pop(), tries=1)
    while game.player == seat and not game.is_over:
        game.play(player.act(game.resample(seat)))
    return [move.text for move in game.history(0)[before:]]


@pytest.mark.parametrize(
    "reply",
    [
        "discard Ks",
        "I could discard 5d, or meld 4c 5c 6c.\n\nFinal answer: discard Ks",
        "Final answer: discard 5d\nNo, wait.\n**Final Answer:** `Discard K♠`.\r\n",
        "Why not discard 5d? So the final answer is: throw the king of spades!",
        "Final answer:\n```\ndiscard Ks\n```",
        "Final answer: discard Ks\nGood luck!",
        "Move: discard 5d is bad.\nMove: discard Ks",
        "<think>Final answer: discard 5d</think>discard Ks",
        "Not <move>discard 5d</move>, but <move>discard Ks</move>",
        "Final answer: <answer>\ndiscard Ks\n</answer>",
        "So \\boxed{\\text{discard Ks}}",
        '```json\n{"move": "discard Ks", "reason": "Final answer: discard 5d is worse"}\n```',
        'Here it is: {"Moves": ["discard Ks"]}',
        "\\boxed{\\texttt{discard Ks}}",
        '{"move": "discard Ks", "knock": false, "confidence": 0.9, "discard_reason": "dear"}',
        "Final answer: discard K ♠",
        "Final answer: dis\N{SOFT HYPHEN}card K of ♠",
        "Final answer: discard Ks\nAs I said, it is dear.",
        "## Final Answer\n\n**discard Ks**",
        "<reasoning>Not <move>discard 5d</move></reasoning>\n<answer>discard Ks</answer>",
        'Final answer: Discard Ks.\n{"move": "discard Ks"}',
        "I do not want to meld\nFinal answer: discard Ks",
        '```json\n{"move": "discard Ks"}\n```\nThe king is dear, and it fits with nothing that I hold.',
        "To discard 5d would be a pity.\ndiscard Ks",
        "Final answer: discard 5d\nFinal answer: discard Ks",
    ],
)
def test_the_final_answer_is_played(reply):
    assert turn_from(reply, after_drawing("Ks")) == ["discard Ks"]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        None,
        "I think that I will discard Ks, because it is dear.",
        "The worst move would be:\ndiscard Ks",
        "I have two options.\n- discard Ks",
        "discard 5d\ndiscard Ks",
        "Hmm.\nDiscard Ks?",
        "Move: discard Ks\nThat costs ten points, however",
        "<think>Final answer: discard Ks",
        "<think>\nFinal answer: discard Ks\n</think>",
        "I might say <move>discard Ks</move> but I am not sure.",
        "Final answer: discard Ks\nOr rather, throw the five.",
        "Final answer: discard Ks or discard 5d",
        "Final answer: do not discard Ks",
        "Final answer: discard Ks; draw stock",
        "Final answer: meld 4c 5c 6c; discard 4c",
        "Meld 4c 5c 6c.\nDiscard Ks.",
        "Move: meld 4c 5c 6c\nMove: discard Ks",
        "<move>meld 4c 5c 6c</move>\n<move>discard Ks</move>",
        '[{"move": "meld 4c 5c 6c"}, {"move": "discard Ks"}]',
        '{"rejected": {"move": "discard Ks"}',
        '{"reason": "discard Ks"}',
        "Final answer: discard 5d\n\nAn alternative is this.\n<move>discard Ks</move>",
        'Final answer: discard 5d\n\nOr else {"move": "discard Ks"}',
        'One option:\n{"move": "discard Ks"}\nThat would be a blunder, since the opponent collects kings.',
        "The format is\n<answer>discard Ks</answer>\nNow let me think about my hand",
        "Final answer: discard Ks\n\nWait, no.",
        "Let me consider the options.\n\n### Discard Ks",
        "Let me consider the options.\n\n**Discard Ks:**",
        '{"reasoning": "x", "rejected": [{"move": "discard Ks"}',
        "I should not say \\boxed{discard Ks}.",
        "The worst move would be:\n<move>discard Ks</move>",
        "<reasoning>Maybe\n<move>discard Ks</move>\n</reasoning>",
        "[THINK]\nFinal answer: discard Ks\n[/THINK]",
        '{"answer": "discard Ks", "meld": "4c 5c 6c"}',
        '{"move": "discard Ks", "meld": "4c 5c 6c"}',
        '{"move": "meld 4c 5c 6c", "card": "7c"}',
        "Final answer: meld Th Jh Qh,\nKh",
        "\\boxed{\\text{meld Th Jh Qh } Kh}",
        '{"a":' * 30_000,
    ],
    ids=lambda reply: repr(reply)[:40],
)
def test_a_move_that_is_only_mentioned_is_never_played(reply):
    with pytest.raises(IllegalMoveError, match="was refused"):
        TextPlayer(lambda prompt: reply).act(after_drawing("Ks"))


MELDS = ["meld 4c 5c 6c", "meld 7d 7h 7s", "meld Th Jh Qh"]


def test_a_whole_turn_is_asked_for_once():
    reply = "Final answer: meld 4c, 5c and 6c; lay down 7d 7h 7s, and then discard Ks."
    assert turn_from(reply, after_drawing("Ks")) == [*MELDS[:2], "discard Ks"]


def test_an_earlier_answer_is_not_played_again_in_the_same_position():
    replies = ["discard 5d", "meld 4c 5c 6c", "meld 4c 5c 6c; discard Ks"]
    player = TextPlayer(lambda prompt: replies.pop())
    for discard in ("discard Ks", "discard 5d"):
        game = after_drawing("Ks")
        game.play(player.act(game))
        assert game.describe(player.act(game)) == discard


def test_a_knock_or_a_pile_under_a_key_of_its_own_is_never_dropped():
    knock, draw = '{"action": "discard Ks", "knock": true}', '{"action": "draw", "source": "discard"}'
    passed = Game(GinRules(), 0)
    passed.play("pass")
    passed.play("pass")  # Only the stock may be drawn from now.
    for reply, game in ((knock, after_drawing("Ks", GinRules())), (draw, passed)):
        with pytest.raises(IllegalMoveError, match="several pieces"):
            turn_from(reply, game)


def test_a_function_cannot_keep_a_conversation():
    def ask(prompt):
        return prompt

    ask.has_memory = True
    with pytest.raises(InputError, match="the function ask cannot be copied"):
        TextPlayer(ask)


@pytest.mark.parametrize("wrap", [lambda method: method, partial])
def test_each_seat_has_its_own_copy_of_a_conversation(wrap):
    seats_by_chat = {}

    class Chat:
        has_memory = True

        def send(self, prompt):
            seats_by_chat.setdefault(self, set()).add(prompt.splitlines()[0])
            return prompt.splitlines()[-1]

    evaluate(TextPlayer(wrap(Chat().send)), "greedy", Rules(max_turns=4), deals=1)
    assert [len(seats) for seats in seats_by_chat.values()] == [1, 1]


@pytest.mark.parametrize(
    "reply", ["knock Ks", "I knock with the K♠!", "discard Ks and knock", "knock, discard Ks"]
)
def test_a_knock_with_its_card_lays_the_hand_down(reply):
    moves = turn_from(reply, after_drawing("Ks", GinRules()))
    assert (moves[:2], sorted(moves[2:-1]), moves[-1]) == (["knock", "discard Ks"], MELDS, "pass")


@pytest.mark.parametrize(
    "reply", ["Gin!", "Final answer: discard 5d. Gin!", "gin; discard 5d; meld 4c 5c 6c"]
)
def test_gin_is_played_out_and_a_false_gin_is_refused(reply):
    game = after_drawing("Kh", GinRules())
    seat = game.player
    assert turn_from(reply, game)[0] == "knock" and game.hand(seat) == []
    with pytest.raises(IllegalMoveError, match="not gin"):
        turn_from(reply, after_drawing("As", GinRules()))


def test_a_meld_of_manipulation_is_played_card_by_card():
    game = Game.from_position(ManipulationRules(), ["4c 5c 6c Jo As Ks 2d", 10], stock="9h")
    game.play("draw stock")
    assert turn_from("meld 4c, 5c and 6c; end", game.copy()) == ["play 4c", "play 5c", "play 6c", "end"]
    with pytest.raises(IllegalMoveError, match="one card"):
        turn_from("play Jo as Ks", game)


def test_its_version_tells_its_options():
    players = (TextPlayer(str), TextPlayer(str, tries=1), TextPlayer(str, legal_moves=False))
    assert [player.version for player in players] == [None, "tries=1", "without legal moves"]


def test_nothing_may_follow_a_draw_from_the_stock_whatever_the_card():
    for card in ("Ks", "2s"):
        game = Game.from_position(Rules(), [HAND, 10], discards="Kd", stock=card)
        with pytest.raises(IllegalMoveError, match="no move after a draw from the stock"):
            turn_from("draw stock, then discard Ks", game)
    assert turn_from("take the discard and discard 5d", game) == ["draw discard", "discard 5d"]


def test_a_refused_answer_is_asked_for_again_with_the_reason():
    replies, prompts = ["discard Ks", "discard 2h", "Hello"], []
    player = TextPlayer(lambda prompt: prompts.append(prompt) or replies.pop())
    game = after_drawing("Ks")
    assert game.describe(player.act(game)) == "discard Ks" and player.retries == 2
    assert "Unknown move 'hello'" in prompts[1] and "You cannot discard 2h" in prompts[2]
    assert all(prompt.endswith(prompts[0]) for prompt in prompts)


@pytest.mark.parametrize("rules", [Rules(), GinRules(), ManipulationRules()], ids=lambda rules: rules.game)
def test_the_legal_moves_end_the_prompt_or_are_left_out(rules):
    requests = []
    for legal_moves in (True, False):
        for seed in (0, 1):
            game = Game(rules, seed)
            legal = [game.describe(action) for action in game.legal_actions()]
            TextPlayer(lambda p, move=legal[0]: requests.append(p) or move, legal_moves=legal_moves).act(game)
            assert (requests[-1].rpartition(":\n")[2].splitlines() == legal) == legal_moves
    assert requests[2].splitlines()[-1] == requests[3].splitlines()[-1]


class StandIn(BaseHTTPRequestHandler):
    """It is slow, rambles, often gives no answer at first, and fails when its calls run out."""

    def do_POST(self):
        prompt = self.rfile.read(int(self.headers["Content-Length"])).decode()
        time.sleep(0.002)
        self.server.calls_left -= 1
        if self.server.calls_left < 0:
            return self.send_error(503)
        first, *_, last = prompt.rpartition(":\n")[2].splitlines() * 2
        rambles = zlib.crc32(prompt.encode()) % 4 == 0 and "was refused" not in prompt
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            f"I could {last}, but well...{'' if rambles else f' Final answer: {first}'}".encode()
        )

    def log_message(self, *_):
        pass


def test_a_model_behind_a_server_that_is_slow_rambles_and_fails():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        client, address = build_opener(ProxyHandler({})), f"http://127.0.0.1:{server.server_port}"

        def score(calls, **options):
            server.calls_left = calls
            player = TextPlayer(
                lambda prompt: client.open(address, prompt.encode()).read().decode(), name="model"
            )
            return evaluate(player, "greedy", Rules(max_turns=12), deals=6, adjust_luck=True, **options)

        whole = score(10_000, workers=8)
        calls = 10_000 - server.calls_left
        with pytest.raises(PlayerError, match="503") as failure:
            score(calls // 2, rows="rows.csv")
        assert 0 < failure.value.result.deals < 6 and whole.retries > 10
        assert score(calls - 1, rows="rows.csv", workers=3) == whole
        server.shutdown()


def test_after_the_last_try_the_move_is_illegal_and_never_replaced():
    player = TextPlayer(lambda prompt: "I would rather not.", tries=2)
    with pytest.raises(PlayerError, match=r"gave no legal move.*would rather not"):
        evaluate(player, "greedy", deals=1)
    result = evaluate(player, "greedy", deals=2, forfeit=True)
    assert (result.forfeits, result.retries, result.points_per_hand) == (4, 4, -300)
