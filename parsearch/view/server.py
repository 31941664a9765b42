"""Serves the page's few files, and one WebSocket for each tab. It answers no other site or name."""

from __future__ import annotations

import asyncio
import contextlib
import ipaddress
import json
import socket
from importlib import resources
from typing import Any

from tornado import httpserver, netutil, web, websocket

from parsearch.errors import InputError
from parsearch.positions.journal import json_line
from parsearch.view.session import Session

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_MOST_BYTES = 4 << 20  # of a message
_PING_SECONDS = 20  # to notice a device that has left without a word
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def listen(host: str, port: int) -> list[socket.socket]:
    try:
        return netutil.bind_sockets(port, host)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen on {host:.60}:{port} ({reason}); change --port or --host") from None


def address_of(host: str, sockets: list[socket.socket]) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{sockets[0].getsockname()[1]}/"


async def serve(session: Session, host: str, sockets: list[socket.socket]) -> None:
    """Until it is cancelled."""
    files = {each.name: each.read_bytes() for each in (resources.files(__package__) / "page").iterdir()}
    is_private = all(ipaddress.ip_address(each.getsockname()[0]).is_loopback for each in sockets)
    application = web.Application(
        [("/socket", _Tab, {"session": session}), ("/(.*)", _File, {"files": files})],
        is_our_name=lambda name: _is_our_name(name, host, is_private),
        log_function=lambda handler: None,
        websocket_max_message_size=_MOST_BYTES,
        websocket_ping_interval=_PING_SECONDS,
    )
    server = httpserver.HTTPServer(application, max_body_size=1024)
    server.add_sockets(sockets)
    try:
        await asyncio.Event().wait()
    finally:
        server.stop()
        session.close()


def _is_our_name(name: str, host: str, is_private: bool) -> bool:
    """Another site can point a name of its own at this machine, but not an address in numbers."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(name.strip("[]")).is_loopback or not is_private
    return name in ("localhost", host.lower())


class _Guarded(web.RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request, is_our_name = self.request, self.settings["is_our_name"]
        own = f"http://{request.host}".lower()
        if not is_our_name(request.host_name) or request.headers.get("Origin", own).lower() != own:
            raise web.HTTPError(403)


class _File(_Guarded):
    def initialize(self, files: dict[str, bytes]) -> None:
        self._files = files

    def get(self, name: str) -> None:
        name = name or "index.html"
        if name not in self._files:
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[name.rpartition('.')[2]]}; charset=utf-8")
        self.write(self._files[name])


class _Tab(_Guarded, websocket.WebSocketHandler):
    def initialize(self, session: Session) -> None:
        self._session = session

    def open(self, *arguments: str, **named: str) -> None:
        self.set_nodelay(True)
        self._session.join(self._send)

    def on_message(self, message: str | bytes) -> None:
        try:
            request = json.loads(message)
        except (ValueError, RecursionError):
            request = None
        self._session.receive(self._send, request)

    def on_close(self) -> None:
        self._session.leave(self._send)

    def _send(self, kind: str, content: Any) -> None:
        with contextlib.suppress(websocket.WebSocketClosedError):
            sending = self.write_message(json_line({"kind": kind, "content": content}))
            sending.add_done_callback(lambda sent: sent.cancelled() or sent.exception())  # the tab may close
