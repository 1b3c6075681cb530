"""Downloads one feed: redirects, credentials, the deadline and the size limit."""

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

import httpx

from feedstill.live.downloads import responses
from feedstill.live.downloads.hosts import Address, Host, Network, is_public
from feedstill.live.downloads.responses import DownloadError, Received, Wanted

CALLS_AT_ONCE = 64
MAX_REDIRECTS = 10

# A host that has answered this often is up, so a feed of its that brings under _HEADWAY_BYTES in
# a share of the deadline is given up, and no longer holds back the others. Next time it gets all of it.
_PROVEN_AFTER = 10
_HEADWAY_BYTES = 4096
_STALL_SECONDS = 3.0
_STALL_SHARE = 0.15
_REFUSALS_TO_BACK_OFF = 5
_TICK_SECONDS = 0.1

_ACCEPT = "application/rss+xml, application/atom+xml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"


@dataclass
class _Clock:
    """Runs only while a feed's server is being waited for, not while the feed waits for its turn."""

    seconds: float = 0.0

    async def tick(self, request: asyncio.Task[httpx.Response]) -> None:
        start = time.monotonic()
        await asyncio.wait([request], timeout=_TICK_SECONDS)
        # Time in which this process stood still is not the server's fault either.
        self.seconds += min(time.monotonic() - start, 2 * _TICK_SECONDS)


@dataclass
class _Transfer:
    """One request's answer, as far as it has come."""

    body: bytearray
    whole: bool = True


class Downloader:
    def __init__(self, network: Network, timeout: float, room: Callable[[], Awaitable[object]]) -> None:
        """`room` is awaited before each request, and returns when there is memory for its answer."""
        self._network, self._timeout, self._room = network, timeout, room
        self._calls = asyncio.Semaphore(CALLS_AT_ONCE)
        self._lookups = asyncio.Semaphore(CALLS_AT_ONCE)
        self._hosts: dict[bytes, asyncio.Task[Host]] = {}
        self._user_agent = f"feedstill/{version('feedstill')} (feed search; run by its user)"

    async def download(self, wanted: Wanted) -> Received | DownloadError:
        try:
            return await self._follow(wanted)
        except DownloadError as error:
            return error.with_traceback(None)
        except httpx.InvalidURL, UnicodeError:
            return DownloadError("the address, or one that it redirects to, is malformed")
        except httpx.ProtocolError:
            # Its message may quote the request.
            return DownloadError("the server closed the connection, or did not answer in HTTP")
        except (httpx.TransportError, OSError) as error:
            return DownloadError(f"connection failed: {str(error) or type(error).__name__}")

    async def _follow(self, wanted: Wanted) -> Received:
        first = httpx.URL(wanted.url)
        url, permanent_url = first.copy_with(userinfo=b""), wanted.url
        validated = httpx.URL(wanted.validated_url or url)
        clock, cookies, permanent = _Clock(), httpx.Cookies(), True
        own: Sequence[Address] = ()
        for hop in range(MAX_REDIRECTS + 1):
            host = await self._host(url)
            is_named = url.host == wanted.named_host
            if hop == 0 and is_named:
                own = host.addresses
            addresses = _allowed(url, host, own)
            if not host.is_private:
                own = ()
            userinfo = first.userinfo if _same_site(first, url) else b""
            if hop and permanent and (is_named or not host.is_private):
                permanent_url = str(url.copy_with(userinfo=userinfo))
            asked = wanted if url == validated else replace(wanted, etag="", last_modified="")
            request = httpx.Request(
                "GET", url, headers=self._headers(asked, first if userinfo else url), cookies=cookies
            )
            async with host.turn(in_order=wanted.was_refused), self._calls:
                await self._room()
                response, transfer = await self._ask(host, request, addresses, wanted, clock)
            if not response.has_redirect_location:
                slow = clock.seconds > _STALL_SECONDS / 2
                return _received(response, transfer, asked, str(url), permanent_url, slow)
            response.request = request
            cookies.extract_cookies(response)
            permanent &= response.status_code in (301, 308)
            url = url.join(response.headers["location"]).copy_with(userinfo=b"")
            if url.scheme not in ("http", "https") or not url.host:
                raise DownloadError("redirects to an address that is not http or https")
        raise DownloadError(f"redirects more than {MAX_REDIRECTS} times")

    async def _host(self, url: httpx.URL) -> Host:
        if not 0 < (url.port or 80) < 65536:
            raise httpx.InvalidURL("port")
        if url.raw_host not in self._hosts:
            self._hosts[url.raw_host] = asyncio.create_task(self._look_up(url))
        host = await self._hosts[url.raw_host]
        # Behind a proxy, often only the proxy can look names up.
        if not host.addresses and not self._network.proxy(url):
            raise DownloadError(f"the host {url.host} was not found")
        return host

    async def _look_up(self, url: httpx.URL) -> Host:
        try:
            async with self._lookups, asyncio.timeout(self._timeout):
                return Host(await self._network.resolve(url.raw_host.decode()), self._network)
        except OSError, UnicodeError:
            return Host((), self._network)

    def _headers(self, wanted: Wanted, url: httpx.URL) -> httpx.Headers:
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers = {
            "User-Agent": self._user_agent,
            "Accept": _ACCEPT,
            "Accept-Encoding": "gzip",
            "If-None-Match": wanted.etag,
            "If-Modified-Since": wanted.last_modified,
            "Authorization": f"Basic {login}" if url.userinfo else "",
        }
        return httpx.Headers({name: value for name, value in headers.items() if value}, encoding="latin-1")

    async def _ask(
        self, host: Host, request: httpx.Request, addresses: Sequence[Address], wanted: Wanted, clock: _Clock
    ) -> tuple[httpx.Response, _Transfer]:
        if host.refusals_in_a_row >= _REFUSALS_TO_BACK_OFF and not host.is_private:
            raise DownloadError("left for the next run: its host is limiting requests", asked=False)
        transfer = _Transfer(bytearray())
        call = asyncio.create_task(_transfer(host.send(request, addresses), transfer))
        patience = max(_STALL_SECONDS, self._timeout * _STALL_SHARE)
        size, since = 0, clock.seconds
        try:
            while not call.done():
                if clock.seconds >= self._timeout:
                    raise DownloadError(f"timed out after {self._timeout:g} s")
                if len(transfer.body) - size >= _HEADWAY_BYTES:
                    size, since = len(transfer.body), clock.seconds
                if (
                    clock.seconds - since >= patience
                    and host.answered >= _PROVEN_AFTER
                    and not wanted.known_slow
                ):
                    raise DownloadError(f"stalled for {patience:g} s; the next run waits longer", slow=True)
                await clock.tick(call)
        finally:
            if call.cancel():
                await asyncio.gather(call, return_exceptions=True)
        response = call.result()
        host.answered += 1
        host.refusals_in_a_row = host.refusals_in_a_row + 1 if response.status_code == 429 else 0
        return response, transfer


async def _transfer(answer: Awaitable[httpx.Response], transfer: _Transfer) -> httpx.Response:
    response = await answer
    try:
        # Reading a 304's empty body keeps the connection usable. An error page is of no interest.
        if response.is_success or response.status_code == 304:
            async for chunk in response.aiter_raw():
                transfer.body += chunk
                if len(transfer.body) > responses.MAX_BODY_BYTES:
                    raise responses.too_large()
    except httpx.RemoteProtocolError, httpx.ReadError:
        transfer.whole = False
    finally:
        await response.aclose()
    return response


def _allowed(url: httpx.URL, host: Host, own: Sequence[Address]) -> list[Address]:
    """Public addresses, and those of the machine that the user subscribed to."""
    local = any(address.is_loopback for address in own)
    allowed = [a for a in host.addresses if is_public(a) or a in own or (local and a.is_loopback)]
    if host.addresses and not allowed:
        raise DownloadError(
            f"leads to the private address {url.host}; if you trust it, subscribe to it directly"
        )
    return allowed


def _same_site(first: httpx.URL, url: httpx.URL) -> bool:
    """The same host and port, and never from https down to http."""
    return (url.host, url.port) == (first.host, first.port) and url.scheme in (first.scheme, "https")


def _received(
    response: httpx.Response, transfer: _Transfer, wanted: Wanted, url: str, permanent_url: str, slow: bool
) -> Received:
    status, headers = response.status_code, response.headers
    headers.encoding = "latin-1"
    unchanged = status == 304 and (wanted.etag or wanted.last_modified)
    if not (response.is_success or unchanged):
        problem = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        waits = status == 429 or "retry-after" in headers
        retry_at = responses.retry_time(headers.get("retry-after", "")) if waits else None
        raise DownloadError(problem, retry_at, gone=status == 410)
    body, ended = responses.inflate(bytes(transfer.body), headers.get("content-encoding", ""))
    return Received(
        None if unchanged else body,
        url,
        permanent_url,
        headers.get("content-type", ""),
        headers.get("etag", wanted.etag if unchanged else ""),
        headers.get("last-modified", wanted.last_modified if unchanged else ""),
        transfer.whole and (ended or bool(unchanged)),
        slow,
        framed="content-length" in headers or "transfer-encoding" in headers,
        max_age=responses.max_age(headers.get("cache-control", "")),
    )
