"""`course serve`: the page on loopback, with each tick written straight into the curriculum.

Addresses mirror the repository below a secret first part, so the page's links work unchanged.
"""

from __future__ import annotations

import errno
import hmac
import os
import secrets
import socketserver
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import orjson

from learner import textfile
from learner.course import curriculum as curricula
from learner.course.curriculum import Curriculum
from learner.course.folder import CURRICULUM, PAGE, Course, read_source
from learner.course.map.ranking import Map
from learner.course.web import excerpts, page, state, ticks
from learner.course.web.links import IMAGE_TYPES
from learner.errors import LearnerError, log_failure

HOST = "127.0.0.1"
BODY_LIMIT = 4096
_TEXT = "text/plain; charset=utf-8"
_JSON = "application/json"
_HTML = "text/html; charset=utf-8"


class Reply(NamedTuple):
    status: HTTPStatus
    body: bytes
    kind: str = _TEXT


_FORBIDDEN = Reply(HTTPStatus.FORBIDDEN, b"Open the address that `learner course serve` printed.")
_MISSING = Reply(HTTPStatus.NOT_FOUND, b"That is not a file that this course links to.")
_NOT_A_TICK = Reply(HTTPStatus.BAD_REQUEST, b'A tick is {"step": "1.2:slug", "done": true}.')


class Site:
    """What the server answers, whoever asks. The map is made once; the rest is read afresh."""

    def __init__(self, course: Course, found: Map) -> None:
        self._course = course
        self._curriculum = curricula.load(course)
        self._map = found
        self._modules = {course.from_top(found.files[index].path) for index in found.ranked}
        self._rendering = threading.Lock()
        self._linked: set[str] = set()
        self.page_path = course.shown(PAGE)
        self.progress_path = f"{self.page_path}/progress"

    def get(self, path: str) -> Reply:
        if path == self.page_path:
            with self._rendering:
                rendered = page.render(self._course, self._current(), self._map, served=True)
                self._linked = rendered.files
            return Reply(HTTPStatus.OK, rendered.html.encode(), _HTML)
        if path == self.progress_path:
            return _progress(self._current())
        _, is_source, file = path.partition(f"{self.page_path}/source/")
        if is_source and file in self._modules:
            return Reply(HTTPStatus.OK, orjson.dumps(excerpts.source(self._course, file)), _JSON)
        data = read_source(self._course, path) if path in self._linked else None
        if data is None:
            return _MISSING
        return Reply(HTTPStatus.OK, data, IMAGE_TYPES.get(os.path.splitext(path)[1].lower(), _TEXT))

    def tick(self, body: bytes) -> Reply:
        try:
            asked = orjson.loads(body)
        except orjson.JSONDecodeError:
            return _NOT_A_TICK
        match asked:
            case {"step": str(step), "done": bool(done)}:
                return _progress(ticks.tick(self._course, step, done=done))
        return _NOT_A_TICK

    def _current(self) -> Curriculum:
        if self._course.is_shared or self._course.read(CURRICULUM) != self._curriculum.data:
            self._curriculum = curricula.load(self._course)
        return self._curriculum


def _progress(curriculum: Curriculum) -> Reply:
    done = [step.id for step in curriculum.tasks if step.done]
    body = orjson.dumps({"edition": state.edition(curriculum), "done": done})
    return Reply(HTTPStatus.OK, body, _JSON)


# `HTTPServer` itself would look up this machine's name, which can stall or reach the network.
class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, course: Course, found: Map, port: int) -> None:
        self.site = Site(course, found)
        self.token = secrets.token_urlsafe(18)
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise LearnerError(
                f"Cannot serve on port {port}: {cause}.\n"
                "Choose another with --port, or leave that out to get a free one."
            ) from error
        self.port = self.server_address[1]
        path = quote(os.fsencode(self.site.page_path))
        self.url = f"http://{HOST}:{self.port}/{self.token}/{path}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            log_failure("learner course serve")


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        self._answer(writing=False)

    def do_POST(self) -> None:
        self._answer(writing=True)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the page asks every second, and each address holds the token."""

    def _answer(self, *, writing: bool) -> None:
        try:
            reply = self._reply(writing=writing)
        except LearnerError as error:
            reply = Reply(HTTPStatus.CONFLICT, textfile.storable(str(error)).encode())
        self.send_response(reply.status)
        # A file of the repository must never run as part of this origin.
        policy = "frame-ancestors 'none'" if reply.kind == _HTML else "default-src 'none'; sandbox"
        for name, value in {
            "Content-Type": reply.kind,
            "Content-Length": str(len(reply.body)),
            "Content-Security-Policy": policy,
            "Cache-Control": "no-store",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def _reply(self, *, writing: bool) -> Reply:
        token, _, written = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not self._is_own_page(token, writing=writing):
            return _FORBIDDEN
        site, path = self.server.site, unquote(written, errors="surrogateescape")
        if not writing:
            return site.get(path)
        length = self.headers.get("Content-Length", "")
        if path != site.progress_path:
            return _MISSING
        if not (length.isascii() and length.isdigit() and int(length[:9]) <= BODY_LIMIT):
            return _NOT_A_TICK
        return site.tick(self.rfile.read(int(length[:9])))

    def _is_own_page(self, token: str, *, writing: bool) -> bool:
        host = self.headers.get("Host", "")
        # A browser names its origin whenever it writes, and whenever another site asks.
        origin = self.headers.get("Origin", None if writing else f"http://{host}")
        return (
            host in (f"{HOST}:{self.server.port}", f"localhost:{self.server.port}")
            and origin == f"http://{host}"
            and hmac.compare_digest(token.encode(), self.server.token.encode())
        )
