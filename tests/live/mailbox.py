"""A real SMTP server on loopback."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller


class Mailbox:
    """`messages` are those that it accepted. It accepts none while `refusing` is true."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.messages, self.refusing = [], False
        self.address = f"mailto://127.0.0.1:{port}?from=feedstill@example.org&to=reader@example.org"
        self._server = Controller(self, hostname="127.0.0.1", port=port, server_hostname="localhost")

    async def handle_DATA(self, server, session, envelope):
        if self.refusing:
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()
