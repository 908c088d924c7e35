"""The server behind `rummy play`. It listens on loopback, and answers only its own page."""

import asyncio
import json
import re
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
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

from rummy_agents._viewing.answers import COMMANDS, Answers
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.watching import Replay
from rummy_env._support.checks import InputError
from rummy_env.render._pages import play_page, to_json

MAX_BODY = 1024

_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # Any port, for SSH forwarding.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


@contextmanager
def serving(session: PlaySession, port: int, speed: float) -> Iterator[tuple[str, threading.Event]]:
    """The page's address, and an event for its Quit button. A thread serves, since a notebook has a loop."""
    listener, stopped, dealer = _listen(port), threading.Event(), ThreadPoolExecutor(1)
    answers = Answers(session, speed)
    app = _make_app(play_page(session.game.rules), answers, dealer, stopped)
    settings = uvicorn.Config(app, log_config=None, ws="none", lifespan="off", timeout_graceful_shutdown=2)
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener, dealer:
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", stopped
        finally:
            session.close()
            dealer.submit(answers.end_review).result()  # An agent may be in the middle of a move.
            server.should_exit = True
            thread.join()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}") from None
    # Connections inherit this. Without it an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _make_app(page: str, answers: Answers, dealer: Executor, stopped: threading.Event) -> Starlette:
    """Only the dealer's one thread touches the game, so Quit is heard while an opponent thinks."""

    async def dealt(work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(dealer.submit(work, *arguments))

    async def finished() -> Replay:
        if (played := await dealt(answers.finished)) is None:
            raise HTTPException(403, "A record shows every card, so it is given once the game is over")
        return played

    async def home(request: Request) -> Response:
        return Response(page, headers=_HEADERS, media_type="text/html")

    async def state(request: Request) -> Response:
        return _json(await dealt(answers.state))

    async def act(request: Request) -> Response:
        command, body = request.path_params["command"], await _body(request)
        if command == "quit" and not answers.is_for_another_server(body):
            stopped.set()
            return _json({})
        if command not in (*COMMANDS, "quit") or (
            command == "move" and not isinstance(body.get("move"), str)
        ):
            raise HTTPException(400, "Unknown command, or a move that is not a text")
        return _json(await dealt(answers.to, command, body))

    async def record(request: Request) -> Response:
        headers = _HEADERS | {"Content-Disposition": 'attachment; filename="rummy-record.json"'}
        return Response((await finished()).to_json(), headers=headers, media_type="application/json")

    async def replay(request: Request) -> Response:
        return Response((await finished()).to_html(), headers=_HEADERS, media_type="text/html")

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


def _json(value: Any) -> Response:
    return Response(to_json(value), headers=_HEADERS, media_type="application/json")
