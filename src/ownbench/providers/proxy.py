"""A way out of a box to named hosts, and to no others."""

import asyncio
import contextlib
import ipaddress
import re
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from http import HTTPStatus

from yarl import URL

_USUAL_PORTS = (80, 443)
_SECONDS_TO_CONNECT = 30
_CHUNK = 1 << 16
_RULE = re.compile(r"(?:\[(?P<address>.+)\]|(?P<name>[^:]+))(?::(?P<port>\d+))?")
_NOT_PASSED = re.compile(rb"(host|connection|keep-alive|proxy-[\w-]+)\s*:", re.I)


class AllowedHosts:
    """Each entry is `host`, `host:port` or `*.domain`."""

    def __init__(self, hosts: Sequence[str]) -> None:
        self._rules: list[tuple[str, Sequence[int]]] = []
        for host in hosts:
            rule = _RULE.fullmatch(host)
            ports = (int(rule["port"]),) if rule and rule["port"] else _USUAL_PORTS
            self._rules.append((_plain((rule["address"] or rule["name"]) if rule else host), ports))

    def has_name(self, host: str, port: int) -> bool:
        host = _plain(host)
        return any(
            host.endswith(name[1:]) if name.startswith("*.") else host == name
            for name, ports in self._rules
            if port in ports
        )

    def has_address(self, address: str, port: int) -> bool:
        """Whoever owns a listed name could point it at the user's own network."""
        parsed = ipaddress.ip_address(address)
        parsed = getattr(parsed, "ipv4_mapped", None) or parsed
        if parsed.is_global and not parsed.is_multicast:
            return True
        names = [str(parsed), *(["localhost"] if parsed.is_loopback else [])]
        return any(name in names and port in ports for name, ports in self._rules)


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        body = f"ownbench: {reason}\n".encode(errors="replace")
        head = (
            f"HTTP/1.1 {status} {status.phrase}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        )
        self.response = head.encode() + body


@contextlib.asynccontextmanager
async def host_proxy(hosts: Sequence[str]) -> AsyncIterator[Callable[[], asyncio.Protocol]]:
    """An HTTP proxy, for `Box.listen`."""
    allowed = AllowedHosts(hosts)
    serving: set[asyncio.Task[None]] = set()
    is_open = True

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not is_open:
            writer.close()
            return
        task = asyncio.create_task(_serve(allowed, reader, writer))
        serving.add(task)
        task.add_done_callback(serving.discard)
        task.add_done_callback(lambda _: writer.close())

    try:
        yield lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), accept)
    finally:
        is_open = False
        for task in serving:
            task.cancel()
        await asyncio.gather(*serving, return_exceptions=True)


async def _serve(allowed: AllowedHosts, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        host, port, head = _destination(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await _connect(allowed, host, port)
    except _Refusal as refusal:
        writer.write(refusal.response)
        return
    except (EOFError, OSError, asyncio.LimitOverrunError):
        return
    if head:
        far_writer.write(head)
    else:
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
    outward = asyncio.create_task(_carry(reader, far_writer))
    try:
        await _carry(far_reader, writer)
    finally:
        outward.cancel()
        far_writer.close()


def _destination(head: bytes) -> tuple[str, int, bytes | None]:
    """The host, the port and, unless it is a tunnel, the head of the one request to send there."""
    line, *headers = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    with contextlib.suppress(ValueError):
        method, target, version = line.decode("ascii").split()
        url = URL(f"http://{target}" if method == "CONNECT" else target, encoded=True)
        if url.scheme == "http" and (host := url.raw_host) and (port := url.port):
            if method == "CONNECT":
                return host, port, None
            opening = f"{method} {url.raw_path_qs} {version}\r\nHost: {url.host_port_subcomponent}"
            passed = [header for header in headers if not _NOT_PASSED.match(header)]
            return host, port, b"\r\n".join([opening.encode(), *passed, b"Connection: close\r\n\r\n"])
    raise _Refusal(HTTPStatus.BAD_REQUEST, "this proxy takes CONNECT, or a whole http:// address.")


async def _connect(
    allowed: AllowedHosts, host: str, port: int
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """The name is checked before it is looked up, and the connection goes to the address that was checked."""
    if not allowed.has_name(host, port):
        raise _Refusal(HTTPStatus.FORBIDDEN, f"{host}:{port} is not in allow_hosts.")
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise _Refusal(HTTPStatus.BAD_GATEWAY, f"{host} has no address.") from None
    addresses = [str(each[4][0]) for each in found]
    if not (usable := [address for address in addresses if allowed.has_address(address, port)]):
        reason = f"{host} has a private address, which must itself be in allow_hosts."
        raise _Refusal(HTTPStatus.FORBIDDEN, reason)
    for address in usable:
        with contextlib.suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(address, port), _SECONDS_TO_CONNECT)
    raise _Refusal(HTTPStatus.BAD_GATEWAY, f"{host}:{port} does not answer.")


async def _carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await reader.read(_CHUNK):
            writer.write(data)
            await writer.drain()
    with contextlib.suppress(OSError):
        writer.write_eof()


def _plain(host: str) -> str:
    return host.lower().removesuffix(".")
