"""The server behind `rummy play`. It listens on loopback, and sends only what the person's seat may see."""

import json
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rummy_agents._viewing.advice import figure
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.watching import Replay
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError
from rummy_env._support.stderr import tell
from rummy_env.render._pages import play_page, to_json
from rummy_env.render._view import View

MAX_BODY = 1024

_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # Any port, for SSH forwarding.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
_HINTED_MOVES = 3


@contextmanager
def serving(session: PlaySession, port: int, speed: float) -> Iterator[tuple[str, threading.Event]]:
    """The page's address, and an event for its Quit button. A thread serves, since a notebook has a loop."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}") from None
    stopped = threading.Event()
    app = make_app(session, speed, stopped)
    settings = uvicorn.Config(app, log_config=None, ws="none", lifespan="off", timeout_graceful_shutdown=2)
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", stopped
        finally:
            server.should_exit = True
            thread.join()


def make_app(session: PlaySession, speed: float, stopped: threading.Event) -> Starlette:
    """No handler waits once it has its request, so each sees and leaves the game whole."""
    page = play_page()

    async def home(request: Request) -> Response:
        return Response(page, headers=_HEADERS, media_type="text/html")

    async def state(request: Request) -> Response:
        return _json(_state(session, speed))

    async def act(request: Request) -> Response:
        command, body = request.path_params["command"], await _body(request)
        if command == "quit":
            stopped.set()
            return _json({})
        if body.get("step") != session.step:
            return _json(_state(session, speed) | {"problem": "The game has moved on in another tab"})
        return _json(_outcome(session, speed, command, body))

    async def record(request: Request) -> Response:
        headers = _HEADERS | {"Content-Disposition": 'attachment; filename="rummy-record.json"'}
        return Response(_finished(session).to_json(), headers=headers, media_type="application/json")

    async def replay(request: Request) -> Response:
        return Response(_finished(session).to_html(), headers=_HEADERS, media_type="text/html")

    routes = [Route("/", home), Route("/state", state), Route("/record", record), Route("/replay", replay)]
    routes.append(Route("/do/{command}", act, methods=["POST"]))
    return Starlette(routes=routes, middleware=[Middleware(_OwnPageOnly)])


class _OwnPageOnly:
    """Another site can reach loopback through a visitor's browser, but not with our Host and Origin."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, app = headers.get("host", ""), self.app
        if not _HOST.fullmatch(host):
            app = Response("The Host is not this machine", 403, media_type="text/plain")
        elif headers.get("origin", f"http://{host}") != f"http://{host}":
            app = Response("The Origin is not this page", 403, media_type="text/plain")
        await app(scope, receive, send)


async def _body(request: Request) -> dict[str, Any]:
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "The body must be application/json")
    data = b""
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY:
            raise HTTPException(413, f"The body is larger than the limit of {MAX_BODY:,} bytes")
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise HTTPException(400, "The body is not a JSON object")
    return body


def _outcome(session: PlaySession, speed: float, command: str, body: dict[str, Any]) -> dict[str, Any]:
    """A move that the rules refuse is an ordinary answer, with the reason in `problem`."""
    try:
        if command == "hint":
            return _state(session, speed) | {"hint": _hint(session)}
        if command == "move" and isinstance(body.get("move"), str):
            return _state(session, speed, session.play(body["move"]))
        if command in ("deal", "new"):
            return _state(session, speed, session.deal() if command == "deal" else session.new_game())
    except PlayerError as error:  # Its message may name an opponent's cards.
        tell(str(error))
        problem = "An agent failed to move: the terminal says why"
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"The record was not saved: {error.strerror}"
    else:
        raise HTTPException(400, "Unknown command, or a move that is not a text")
    return _state(session, speed) | {"problem": problem}


def _state(session: PlaySession, speed: float, views: Sequence[View] = ()) -> dict[str, Any]:
    return {
        "step": session.step,
        "speed": speed,
        "views": views or [session.view()],
        "waits_for": session.waits_for,
        "verbs": {action.verb: bool(action.cards) for action in session.game.actions},
        "legal": [action._asdict() for action in session.legal()],
    }


def _hint(session: PlaySession) -> dict[str, Any]:
    advice, actions = session.hint(), session.game.actions
    ranked = [option for option in advice.moves[:_HINTED_MOVES] if figure(option)] or advice.moves[:1]
    return {
        "agent": advice.agent,
        "best": actions[actions.parse(advice.moves[0].move)]._asdict(),
        "moves": [(option.move, figure(option)) for option in ranked],
    }


def _finished(session: PlaySession) -> Replay:
    if not session.game.is_over:
        raise HTTPException(403, "A record shows every card, so it is given once the game is over")
    return session.record()


def _json(value: Any) -> Response:
    return Response(to_json(value), headers=_HEADERS, media_type="application/json")
