"""Where the pages are served, and who can reach them there."""

import ipaddress
import socket
from contextlib import suppress
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI

from ner.errors import TroubletagError

_LONGEST_HEAD = 256 * 1024  # A pasted error travels in the URL, at up to 12 bytes a character.


class Address(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 8000
    proxy_name: str | None = None

    @property
    def is_private(self) -> bool:
        """Whether only this machine's own users can reach it."""
        return is_loopback(self.host) and not self.proxy_name

    def answers_to(self, name: str) -> bool:
        """On loopback, a strange name is a web page that has pointed its own DNS name at this machine."""
        return not is_loopback(self.host) or is_loopback(name) or name == (self.proxy_name or "?").lower()

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
            raise TroubletagError(
                f"cannot listen on {self.host} port {self.port}: {reason}; try another --host or --port"
            ) from error
        # Connections inherit this. Without it, each answer on a kept connection waits for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_of(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log, since URLs hold what people search for."""
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", http="h11", h11_max_incomplete_event_size=_LONGEST_HEAD)
    )
