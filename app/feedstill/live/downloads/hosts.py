"""Who may be called, and how many calls each host gets at once."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx

from feedstill.support.errors import FeedstillError

type Address = IPv4Address | IPv6Address

CALLS_PER_PUBLIC_HOST = 6
"""As many as a browser makes."""
CALLS_PER_PRIVATE_HOST = 16
"""A bridge or mirror on the user's own network often serves every one of their feeds."""

_CONNECT_SECONDS = 5.0
# The last 32 bits of these are an IPv4 address: IPv4-compatible, IPv4-mapped and NAT64.
_IPV4_INSIDE = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96")))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        if any(address in network for network in _IPV4_INSIDE):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


class Network:
    """The way out of this process. Tests put another in its place."""

    def __init__(self) -> None:
        self._proxies = getproxies()

    async def resolve(self, name: str) -> list[Address]:
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        addresses = dict.fromkeys(ip_address(each[4][0]) for each in found)
        # Without a route IPv4 fails at once, whereas a broken IPv6 route tends to hang.
        return sorted(addresses, key=lambda address: address.version)

    def proxy(self, url: httpx.URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        port = url.port or (443 if url.scheme == "https" else 80)
        # This form matches both `host` and `host:port` in no_proxy.
        if not proxy or proxy_bypass(f"{url.host}:{port}"):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def transport(self, url: httpx.URL, proxy: str | None) -> httpx.AsyncBaseTransport:
        # Loading the certificates takes a while, and plain HTTP never looks at them.
        verify = _certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return httpx.AsyncHTTPTransport(verify=verify, proxy=proxy)
        except ValueError, ImportError, httpx.InvalidURL:
            raise FeedstillError(f"set {url.scheme}_proxy to the http:// address of a proxy") from None


class Host:
    """One name, resolved once, with connections of its own."""

    def __init__(self, addresses: Sequence[Address], network: Network) -> None:
        self.addresses = addresses
        self.is_private = bool(addresses) and not any(map(is_public, addresses))
        self.answered = 0
        self.refusals_in_a_row = 0
        self._network = network
        self._slots = asyncio.Semaphore(CALLS_PER_PRIVATE_HOST if self.is_private else CALLS_PER_PUBLIC_HOST)
        self._head_of_queue = asyncio.Lock()
        self._callers = 0
        self._unreachable: set[Address] = set()
        self._transports: dict[tuple[str, str | None], httpx.AsyncBaseTransport] = {}

    @asynccontextmanager
    async def turn(self, *, in_order: bool) -> AsyncIterator[None]:
        """A caller that asks `in_order` is answered before any later one may ask."""
        self._callers += 1
        try:
            async with AsyncExitStack() as head:
                await head.enter_async_context(self._head_of_queue)
                async with self._slots:
                    if not in_order:
                        await head.aclose()
                    yield
        finally:
            self._callers -= 1
            # The last caller to leave closes the connections, so thousands of hosts use few sockets.
            while not self._callers and self._transports:
                await self._transports.popitem()[1].aclose()

    async def send(self, request: httpx.Request, addresses: Sequence[Address]) -> httpx.Response:
        """Connects to one of `addresses`, so that the name cannot lead elsewhere after it was checked."""
        url = request.url
        proxy = None if self.is_private else self._network.proxy(url)
        if (url.scheme, proxy) not in self._transports:
            self._transports[url.scheme, proxy] = self._network.transport(url, proxy)
        send = self._transports[url.scheme, proxy].handle_async_request
        if proxy:
            return await _twice(send, request)

        def pinned(address: Address, patience: float | None) -> httpx.Request:
            extensions = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": patience}}
            target = url.copy_with(host=str(address))
            return httpx.Request("GET", target, headers=request.headers, extensions=extensions)

        *others, last = sorted(addresses, key=self._unreachable.__contains__)
        for address in others:
            try:
                return await _twice(send, pinned(address, _CONNECT_SECONDS))
            except httpx.ConnectError, httpx.ConnectTimeout:
                self._unreachable.add(address)
        return await _twice(send, pinned(last, None))


async def _twice(
    send: Callable[[httpx.Request], Awaitable[httpx.Response]], request: httpx.Request
) -> httpx.Response:
    """A server may close an idle connection just as it is used again."""
    try:
        return await send(request)
    except httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError:
        return await send(request)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
