"""Connections made inside a box, carried over its pipe and served on the host with no port of the host's."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable

_CHUNK = 1 << 16
_MOST_CONNECTIONS = 128
_MOST_UNREAD = 64 << 20


class Tunnels:
    def __init__(self, send: Callable[[int, bytes], Awaitable[None]]) -> None:
        self.servers: dict[int, Callable[[], asyncio.Protocol]] = {}
        self._send = send
        self._open: dict[int, tuple[asyncio.StreamWriter, asyncio.Task[None]]] = {}

    async def open(self, connection: int, listener: int) -> None:
        if len(self._open) >= _MOST_CONNECTIONS:
            await self._send(connection, b"")
            return
        ours, theirs = socket.socketpair()
        await asyncio.get_running_loop().connect_accepted_socket(self.servers[listener], theirs)
        reader, writer = await asyncio.open_connection(sock=ours)
        self._open[connection] = writer, asyncio.create_task(self._carry_back(connection, reader, writer))

    def deliver(self, connection: int, data: bytes) -> None:
        """Empty data is the end of what the box has to say."""
        if connection not in self._open or (writer := self._open[connection][0]).is_closing():
            return
        if writer.transport.get_write_buffer_size() > _MOST_UNREAD:
            writer.transport.abort()
        elif data:
            writer.write(data)
        else:
            with contextlib.suppress(OSError):
                writer.write_eof()

    async def close(self) -> None:
        opened = list(self._open.values())
        for writer, task in opened:
            writer.close()
            task.cancel()
        await asyncio.gather(*(task for _, task in opened), return_exceptions=True)

    async def _carry_back(
        self, connection: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(_CHUNK):
                await self._send(connection, data)
        writer.close()
        del self._open[connection]
        await self._send(connection, b"")
