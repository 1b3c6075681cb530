"""Runs the application on loopback."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from feedstill.support.errors import FeedstillError
from feedstill.web.guard import MAX_BODY_BYTES


def listen(port: int) -> socket.socket:
    """A socket on 127.0.0.1. Port 0 takes any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise FeedstillError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; choose another with --port"
        ) from error
    # Connections inherit this. Without it each response waits 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(app: ASGIApp) -> uvicorn.Server:
    """Start it with `.run([listener])`. It logs no requests, since they hold the user's queries."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            # An overlong query must get as far as the page that explains the limit.
            h11_max_incomplete_event_size=MAX_BODY_BYTES,
            timeout_graceful_shutdown=3,
        )
    )
