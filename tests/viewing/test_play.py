import io
import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from rummy_agents import load, play
from rummy_agents._viewing.answers import COMMANDS, Answers
from rummy_agents._viewing.server import MAX_BODY, _listen, serving
from rummy_agents._viewing.session import PlaySession
from rummy_env import Game, GinRules, InputError, ManipulationRules, Rules
from rummy_env.records import Record
from tables_to_show import Leaning, gin_knock

CARD = re.compile(r"\b[A2-9TJQK][cdhs]\b")


def sitting_at(rules, opponent="greedy", seat=0, hint="greedy", out=None):
    return PlaySession([opponent] * (rules.players - 1), rules, seat, 4, hint, out)


@contextmanager
def client_of(session):
    with serving(session, 0, 25) as site:
        root, _, query = site.address.partition("?")
        with httpx.Client(base_url=root, params=query, trust_env=False, timeout=120, verify=False) as client:
            client.do = lambda name, **body: client.post(f"/do/{name}", json={"step": session.step} | body)
            client.site = site
            yield client


def cards_seen(session):
    """All that the person has seen in a single deal, from the game's own history."""
    start, moves = session.record().start(), session.game.history(session.seat)
    seen = {*start.hand(session.seat), *start.discards, *(move.card for move in moves)}
    shown = [card for seat in range(start.rules.players) for card in session.game.shown(seat)]
    return {*seen, *shown, *CARD.findall(" ".join(move.text for move in moves))}


@pytest.mark.parametrize(
    ("rules", "seat"),
    [(Rules(), 0), pytest.param(Rules(players=6), 4, marks=pytest.mark.long), (GinRules(), 1)],
)
def test_the_server_never_sends_a_hidden_card(rules, seat):
    session = sitting_at(rules, Leaning(), seat)
    with client_of(session) as client:
        while not session.game.is_over:
            answers = [client.get(path) for path in ("/state", "/record", "/replay")]
            assert [answer.status_code for answer in answers] == [200, 403, 403]
            answers.append(hint := client.do("hint"))
            before = cards_seen(session)
            assert set(CARD.findall("".join(answer.text for answer in answers))) <= before
            answer = client.do("move", move=hint.json()["hint"]["move"])
            assert "problem" not in answer.json() and "probabilities" not in answer.text
            sent = answer.json()
            if any(session.game.scores):  # The result turns the scored cards up, and nothing else does.
                scored = {card for other in range(rules.players) for card in session.game.hand(other)}
                result = json.dumps([sent["views"].pop()["seats"], sent.pop("sheet")])
                assert set(CARD.findall(result)) == scored
                assert set(CARD.findall(answer.text)) <= cards_seen(session) | scored
            else:
                assert set(session.game.hand(seat)) <= set(CARD.findall(answer.text))
            assert set(CARD.findall(json.dumps(sent))) <= cards_seen(session)
        assert len(cards_seen(session)) < 52
        assert Record.from_json(client.get("/record").text).end().to_json() == session.game.to_json()


def test_the_server_checks_host_origin_and_body():
    session, move = sitting_at(Rules()), {"step": 1, "move": "draw stock"}
    with client_of(session) as client:
        assert client.base_url.host == "127.0.0.1"
        for host in ("rummy.example", "localhost.example", "127.0.0.1.example:80", ""):
            assert client.get("/state", headers={"Host": host}).status_code == 403
        for origin in ("http://rummy.example", "null", "http://127.0.0.1:1"):
            assert client.post("/do/move", json=move, headers={"Origin": origin}).status_code == 403
        assert client.post("/do/move", data=move).status_code == 415
        assert client.do("move", move="draw stock" + " " * MAX_BODY).status_code == 413
        as_json = {"Content-Type": "application/json"}
        assert client.post("/do/move", content=iter([b" " * 600] * 3), headers=as_json).status_code == 413
        for body in (b"", b"[]", b"\xff", b"[" * 1000, b'{"step": 1, "move": 0}'):
            assert client.post("/do/move", content=body, headers=as_json).status_code == 400
        assert client.do("cheat").status_code == 400
        assert client.get("/do/move").status_code == 405
        assert "another tab" in client.do("move", step=0, move="draw stock").json()["problem"]
        assert session.game.history(0) == []
        own = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
        assert client.post("/do/move", json=move, headers=own).json()["step"] == 2


def test_a_failing_opponent_gives_no_card_away(capsys):
    def failing(observations, masks):
        raise RuntimeError("holding Kd")

    session = sitting_at(Rules(), failing)
    with client_of(session) as client:
        client.do("move", move="draw stock")
        answer = client.do("move", move=f"discard {session.game.hand(0)[0]}").json()
        for told in (answer, client.get("/state").json()):
            assert (
                told["problem"] == "player 1 failed to move, so this game cannot go on: the terminal says why"
            )
        assert len(Record.from_json(client.get("/record").text).actions) == 2
    assert "holding Kd" in capsys.readouterr().err


def test_a_failing_adviser_ends_nothing(capsys):
    with client_of(sitting_at(Rules(), hint=lambda observations, masks: 1 / 0)) as client:
        assert client.do("hint").json()["problem"].startswith("The agent failed to give a hint")
        assert "problem" not in client.do("move", move="draw stock").json()
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_every_route_needs_the_token():
    session = sitting_at(Rules())
    with client_of(session) as client, client_of(sitting_at(Rules())) as other:
        token = client.params["token"]
        for wrong in ("", token[:-1], token + "0", "\u00e9", other.params["token"]):
            client.params = {"token": wrong} if wrong else {}
            answers = [client.get(path) for path in ("/", "/state", "/record", "/replay", "/nowhere")]
            answers += [client.do(command, move="draw stock") for command in (*COMMANDS, "quit")]
            assert all(one.status_code == 403 and "with its token" in one.text for one in answers)
        assert session.step == 1 and not client.site.stopped.is_set()


def test_the_address_that_starts_a_browser_works_once():
    with client_of(sitting_at(Rules())) as client:
        token = client.params["token"]
        client.params = client.site.launch_address.partition("?")[2]
        assert token not in client.site.launch_address
        assert client.get("/").headers["location"] == f"/?token={token}"
        assert client.get("/").status_code == 403


def test_answers_do_not_wait_for_an_acknowledgement():
    with (
        _listen(0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as ours,
    ):
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize(
    ("moves", "refused", "reason"),
    [
        ([], "meld", "You cannot meld now: a turn starts with a draw"),
        ([], "layoff 7c on 4c", "You cannot lay off now: a turn starts with a draw"),
        (["draw stock"], "draw discard", "You cannot draw now: the player has already drawn in this turn"),
        (["draw stock"], "meld 7c", "Select 3 to 11 cards to meld"),
        (["draw stock"], "discard 7c 8c", "Select one card to discard"),
        (["draw stock"], "layoff on 4c", "Select one card to lay off"),
        (["draw stock"], "layoff 8c on 4c", "You cannot lay off 8c on the run: 8c fits no run on the table"),
        (["draw stock"], "layoff 7c on 4c", "the house rule 'meld before layoff', a player must meld"),
        (["draw stock"], "meld 7c 8c Kd", "You cannot meld 7c 8c Kd: these cards are neither"),
        (["draw discard"], "discard Kh", "You cannot discard Kh: Kh was taken from the discard pile"),
    ],
)
def test_the_page_is_refused_in_plain_words(moves, refused, reason):
    session = sitting_at(rules := Rules(meld_before_layoff=True))
    session.game = Game.from_position(rules, ["7c 8c Kd 2d", 4], [(1, "4c 5c 6c")], "3c Kh")
    answers = Answers(session, 1)
    *_, answer = (answers.to("move", {"step": session.step, "move": move}) for move in [*moves, refused])
    assert reason in answer["problem"] and len(session.record().actions) == len(moves)


@pytest.mark.parametrize(("moves", "seat", "leaves"), [(2, 0, 5), (4, 0, 5), (7, 1, 33), (9, 1, 33)])
def test_one_press_makes_the_best_arrangement_after_a_knock(moves, seat, leaves):
    session = sitting_at(GinRules(), seat=seat)
    session.game = gin_knock(moves)
    answers = Answers(session, 1)
    assert answers.state()["guidance"].best.leaves == leaves
    assert "problem" not in answers.to("arrange", {"step": session.step})
    assert session.game.scores == [28, 0]
    assert "only after a knock" in answers.to("arrange", {"step": session.step})["problem"]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("draw stock", "You cannot draw stock: the player has already drawn in this turn"),
        ("discard Kh", "Kh was taken from the discard pile"),
        ("discard", "That move takes one card, not 0"),
        ("meld 7c 8c", "That move takes 3 to 11 cards, not 2"),
        ("meld 7c 8c Kd", "neither a set nor a run"),
        ("layoff 7c", "7c fits both a set and a run"),
        ("layoff Kd", "Kd fits no set on the table, and Kd fits no run on the table"),
        ("layoff 8c run", "8c fits no run"),
        ("knock", "Unknown move 'knock'"),
        ("", "Unknown move"),
    ],
)
def test_an_illegal_move_says_why(move, reason):
    session, melds = sitting_at(Rules()), [(1, "4c 5c 6c"), (1, "7s 7h 7d")]
    session.game = Game.from_position(Rules(), ["7c 8c Kd 2d", 4], melds, "3c Kh")
    session.play("draw discard")
    with pytest.raises(InputError, match=reason):
        session.play(move)
    session.play("layoff 7C run")
    assert session.play("layoff 8c")[0].melds[0].cards[-1] == "8c"


def test_several_cards_are_played_all_or_none_and_can_be_taken_back():
    session = sitting_at(rules := ManipulationRules())
    session.game = Game.from_position(rules, ["8s 9s Kd", 5], [(1, "7s 7h 7d 7c")], stock="2c")
    session.play("draw stock")
    drawn = session.game.to_json()
    for move, reason in [("play 8s 9s Kd", "Kd fits no meld"), ("play 8s 8s", "does not hold 8s")]:
        with pytest.raises(InputError, match=reason):
            session.play(move)
    assert session.game.to_json() == drawn and not session.can_take_back
    (view,) = session.play("play 9s, 8S")
    assert (sorted(view.fresh), view.moved) == (["8s", "9s"], ("7s",))
    session.take_back()
    assert session.game.to_json() == drawn
    for move in ("play 8s", "play 9s", "end"):
        session.play(move)
    with pytest.raises(InputError, match="none to take back"):
        session.take_back()


def test_the_best_arrangement_takes_back_a_meld_that_was_too_short():
    session = sitting_at(GinRules())
    session.game = Game.from_position(GinRules(), ["4c 5c 6c 7c 8d 8h 8s Th Jh Qh", 10], [], "2s 9s", "Kd")
    for move in ("draw stock", "knock", "discard Kd", "meld 4c 5c 6c"):
        session.play(move)
    assert "problem" not in Answers(session, 1).to("arrange", {"step": session.step})
    assert session.game.is_over and session.game.hand(0) == []


def test_manipulation_is_played_against_its_champion(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
    status, output, _ = rummy("play", "--terminal", "--rules", "game=manipulation", "--rules", "players=3")
    assert status == 0 and "champion 2" in output and "champion-v0 prefers" in output


def test_one_opponent_fills_the_other_seats(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    assert rummy("play", "greedy", "--rules", "players=4", "--terminal", "--out", "g.json")[0] == 0
    assert Record.load("g.json").names == ("You", *["greedy-v0"] * 3)


def finish_hand(session):
    while session.waits_for == "move":
        session.play(session.hint().moves[0].move)


def test_a_match_waits_at_each_finished_hand():
    session = sitting_at(Rules(deals=2))
    with pytest.raises(InputError, match="has not ended"):
        session.deal()
    finish_hand(session)
    assert (session.waits_for, session.view().deal, session.legal()) == ("deal", 1, [])
    assert session.view().result
    with pytest.raises(InputError, match="not your turn"):
        session.play("draw stock")
    views = session.deal()
    assert (views[0].deal, views[0].moves, views[0].mover, views[-1].mover) == (2, [], 1, 0)
    finish_hand(session)
    assert session.waits_for == "game" and session.view().match_result


def test_each_game_is_kept_as_it_goes_and_no_file_is_written_over():
    Path("game.json").write_text("older")
    session = sitting_at(Rules(), out=Path("game.json"))
    session.play("draw discard")
    session.new_game()
    assert session.last_played().actions == (1,)
    session.play("draw stock")
    first, second = Record.load("game-2.json"), Record.load("game-3.json")
    assert (first.actions, second.actions, Path("game.json").read_text()) == ((1,), (0,), "older")
    assert first.start().hand(0) != second.start().hand(0)


@pytest.mark.parametrize("rules", [Rules(players=3, deals=2), GinRules()])
def test_a_whole_game_in_the_terminal(rules, monkeypatch, capsys):
    said = []

    def person(prompt):
        """Asks for a hint, and follows it."""
        said.append(capsys.readouterr().out)
        if hint := re.search(r"names one move.*\n +1  (.*)", said[-1]):
            return hint[1]
        return {"Your": "hint", "Ente": "", "new ": "quit" if "Wrote" in said[-1] else "save g.json"}[
            prompt[:4]
        ]

    monkeypatch.setattr("builtins.input", person)
    result = play(["greedy"] * (rules.players - 1), rules=rules, seed=1, hint="greedy", terminal=True)
    assert result.end().is_over and Record.load("g.json").actions == result.actions
    assert set(CARD.findall(said[0])) == {*result.start().hand(0), *result.start().discards}


def test_the_terminal_takes_numbers_forgives_mistakes_and_asks_the_champion(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n9\ndiscard zz\nsave no/g.json\n2\n"))
    status, output, _ = rummy("play", "--terminal", "--seed", "1", "--out", "g.json")
    assert status == 0 and f"{load('champion').name} prefers" in output
    assert all(text in output for text in ("from 1 to 2, not 9", "'zz' is not a card", "no folder no"))
    assert (Record.load("g.json").actions, Record.load("g.json").names) == (
        (1,),
        ("You", load("champion").name),
    )


@pytest.mark.long  # The next test is its quick form.
def test_the_command_starts_its_own_server_and_stops_cleanly():
    command = [sys.executable, "-m", "rummy_agents", "play", "greedy", "--hint", "greedy", "--no-browser"]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, before)
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+/\?token=\w{32}", process.stdout.readline())[0]
        assert "<title>Rummy</title>" in httpx.get(address, trust_env=False, timeout=120).text
        if sys.platform == "win32":
            httpx.post(address.replace("?", "do/quit?"), json={}, trust_env=False, timeout=120)
        else:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1] and process.returncode == 0
    finally:
        process.kill()


def test_play_opens_a_browser_and_ends_when_the_page_quits(monkeypatch, capsys):
    def visit(address):
        page = httpx.get(address, follow_redirects=True, trust_env=False, verify=False, timeout=120)
        assert str(page.url) in capsys.readouterr().out
        httpx.post(page.url.copy_with(path="/do/quit"), json={}, trust_env=False, verify=False, timeout=120)

    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("webbrowser.open", visit)
    assert play("greedy", hint="greedy").actions == ()


def test_mistakes_are_refused_before_the_game(refusal):
    assert "end it in .json" in refusal("play", "greedy", "--out", "g.gif")
    assert "seat must be" in refusal("play", "greedy", "--seat", "2")
    assert "port must be" in refusal("play", "greedy", "--port", "70000")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Cannot listen on port {port}" in refusal(
            "play", "greedy", "--hint", "greedy", "--port", port
        )
