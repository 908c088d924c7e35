"""The server behind `rummy play`. It listens on loopback, and answers only its own page."""

import asyncio
import json
import re
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rummy_agents._viewing.answers import COMMANDS, Answers
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.watching import Replay
from rummy_env._support.checks import InputError
from rummy_env.render._pages import play_page, to_json

MAX_BODY = 1024

_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")  # Any port, for SSH forwarding.
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Site(NamedTuple):
    address: str  # With the token that every request needs.
    launch_address: str  # It leads there once. Other users can read the command that starts a browser.
    stopped: threading.Event  # The Quit button sets it.


@contextmanager
def serving(session: PlaySession, port: int, speed: float) -> Iterator[Site]:
    """A thread serves, since a notebook has an event loop already."""
    listener, stopped, game_thread = _listen(port), threading.Event(), ThreadPoolExecutor(1)
    answers, token, ticket = Answers(session, speed), secrets.token_hex(16), secrets.token_hex(16)
    app = _OwnPageOnly(_make_app(play_page(session.game.rules), answers, game_thread, stopped), token, ticket)
    settings = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", lifespan="off", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener, game_thread:
        thread.start()
        try:
            start = f"http://127.0.0.1:{listener.getsockname()[1]}/?token="
            yield Site(start + token, start + ticket, stopped)
        finally:
            session.close()
            game_thread.submit(answers.end_review).result()  # An agent may be in the middle of a move.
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


def _make_app(page: str, answers: Answers, game_thread: Executor, stopped: threading.Event) -> Starlette:
    """Only the game thread touches the game, so Quit is heard while an opponent thinks."""

    async def on_game_thread(work: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.wrap_future(game_thread.submit(work, *arguments))

    async def finished(request: Request) -> Replay:
        if (played := await on_game_thread(answers.finished, request.query_params.get("game"))) is None:
            raise HTTPException(403, "A record shows every card, so you get it only when the game is over")
        return played

    async def home(request: Request) -> Response:
        return Response(page, headers=_HEADERS, media_type="text/html")

    async def state(request: Request) -> Response:
        return _json(await on_game_thread(answers.state))

    async def act(request: Request) -> Response:
        command, body = request.path_params["command"], await _body(request)
        if command == "quit":
            stopped.set()
            return _json({})
        if command not in COMMANDS or not isinstance(body.get("move", ""), str):
            raise HTTPException(400, "Unknown command, or a move that is not a text")
        return _json(await on_game_thread(answers.to, command, body))

    async def record(request: Request) -> Response:
        headers = _HEADERS | {"Content-Disposition": 'attachment; filename="rummy-record.json"'}
        return Response((await finished(request)).to_json(), headers=headers, media_type="application/json")

    async def replay(request: Request) -> Response:
        return Response((await finished(request)).to_html(), headers=_HEADERS, media_type="text/html")

    routes = [Route("/", home), Route("/state", state), Route("/record", record), Route("/replay", replay)]
    routes.append(Route("/do/{command}", act, methods=["POST"]))
    return Starlette(routes=routes)


class _OwnPageOnly:
    """Other users of this machine lack the token, and other sites in the browser our Host and Origin too."""

    def __init__(self, app: ASGIApp, token: str, ticket: str) -> None:
        self.app, self._token, self._ticket = app, token, ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal_or_redirect(Request(scope)) or self.app)(scope, receive, send)

    def _refusal_or_redirect(self, request: Request) -> Response | None:
        host, given = request.headers.get("host", ""), request.query_params.get("token", "").encode()
        if not _HOST.fullmatch(host):
            return PlainTextResponse("The Host is not this machine", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The Origin is not this page", 403)
        if self._ticket and secrets.compare_digest(given, self._ticket.encode()):
            self._ticket = ""
            return RedirectResponse(f"/?token={self._token}", headers=_HEADERS)
        if not secrets.compare_digest(given, self._token.encode()):
            return PlainTextResponse("Open the whole address that rummy play printed, with its token", 403)
        return None


async def _body(request: Request) -> dict[str, Any]:
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "The body must be application/json")
    data = b""
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY:
            raise HTTPException(413, f"The body is larger than the limit of {MAX_BODY:,} bytes")
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(data), dict):
            return body
    raise HTTPException(400, "The body is not a JSON object")


def _json(value: Any) -> Response:
    return Response(to_json(value), headers=_HEADERS, media_type="application/json")
