"""Keeping a bounded part of a stream."""


class Capped:
    """The start and the end, which is where a log's meaning usually is."""

    def __init__(self, limit: int) -> None:
        self._half = limit // 2
        self._start = bytearray()
        self._end = bytearray()
        self._total = 0

    def add(self, data: bytes) -> int:
        """Returns how much there has been in all."""
        self._total += len(data)
        room = self._half - len(self._start)
        self._start += data[:room]
        self._end += data[room:]
        del self._end[: max(0, len(self._end) - self._half)]
        return self._total

    def text(self) -> str:
        dropped = self._total - len(self._start) - len(self._end)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return (self._start + gap + self._end).decode(errors="replace")


def shortened(text: str, limit: int) -> str:
    capped = Capped(limit)
    capped.add(text.encode(errors="replace"))
    return capped.text()
