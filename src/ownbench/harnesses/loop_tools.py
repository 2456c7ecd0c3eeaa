"""The loop's tools. Each is the record of its arguments, and its docstring is what the model is told."""

import asyncio
import base64
import inspect
import re
from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec.structs import replace

from ownbench.providers import Image, Tool, ToolCall, ToolResult
from ownbench.records import Record
from ownbench.sandbox import Box, shortened

LONGEST_RESULT = 16_000
_SECONDS_FOR_A_FILE = 30
_LARGEST_IMAGE = 3 << 20  # within every provider's limit once it is in base64
_IMAGES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Count = Annotated[int, msgspec.Meta(ge=1)]


class Shell(Record, frozen=True):
    """Run a command in a new shell in the working folder. It is ended after `seconds`."""

    command: _Text
    seconds: Annotated[int, msgspec.Meta(ge=1, le=1800)] = 120

    async def use(self, box: Box, env: Mapping[str, str]) -> ToolResult:
        finished = await box.run(_without_nul(self.command), seconds=self.seconds, env=env)
        status = "" if finished.status is None else f"\n[exit status {finished.status}]"
        return ToolResult(text=(finished.log + status).lstrip("\n"), failed=finished.status != 0)


class Read(Record, frozen=True):
    """Read a text file: up to `lines` lines, from line `start`."""

    path: _Text
    start: _Count = 1
    lines: _Count = 300

    async def use(self, box: Box, env: Mapping[str, str]) -> ToolResult:
        lines = (await _contents(box, self.path)).splitlines(keepends=True)
        shown = lines[self.start - 1 : self.start - 1 + self.lines]
        if not shown:
            return ToolResult(text=f"[the file has {len(lines)} lines]")
        place = f"\n[lines {self.start} to {self.start + len(shown) - 1} of {len(lines)}]"
        text = b"".join(shown).decode(errors="replace")
        return ToolResult(text=text + (place if len(shown) < len(lines) else ""))


class Write(Record, frozen=True):
    """Create a text file, or replace all that it holds."""

    path: _Text
    content: str

    async def use(self, box: Box, env: Mapping[str, str]) -> ToolResult:
        """Through the shell, so that a file keeps its mode and a link its target."""
        command = [
            "sh",
            "-c",
            'mkdir -p -- "$(dirname -- "$1")" && cat >"$1"',
            "write",
            _without_nul(self.path),
        ]
        finished = await box.run(command, seconds=_SECONDS_FOR_A_FILE, stdin=self.content.encode())
        if finished.status != 0:
            raise OSError(finished.log)
        return ToolResult(text=f"Wrote {self.path}.")


class ViewImage(Record, frozen=True):
    """Look at a PNG, JPEG, GIF or WebP file."""

    path: _Text

    async def use(self, box: Box, env: Mapping[str, str]) -> ToolResult:
        data = await _contents(box, self.path)
        if not (kind := next((kind for kind, start in _IMAGES.items() if re.match(start, data)), None)):
            raise ValueError(f"{self.path} is not a PNG, JPEG, GIF or WebP image")
        if len(data) > _LARGEST_IMAGE:
            raise ValueError(f"{self.path} is larger than {_LARGEST_IMAGE >> 20} MiB")
        return ToolResult(text=f"The image {self.path}", image=Image(kind, base64.b64encode(data).decode()))


_TOOLS: dict[str, type[Shell | Read | Write | ViewImage]] = {
    "shell": Shell,
    "read": Read,
    "write": Write,
    "view_image": ViewImage,
}


def described() -> list[Tool]:
    tools = []
    for name, kind in _TOOLS.items():
        schema = msgspec.json.schema_components([kind])[1][kind.__name__]
        parameters = {key: schema[key] for key in ("type", "properties", "required")}
        tools.append(Tool(name, inspect.getdoc(kind) or "", parameters))
    return tools


async def answer(call: ToolCall, box: Box, env: Mapping[str, str]) -> ToolResult:
    """A bad call gets an error that the model can learn from."""
    try:
        if call.name not in _TOOLS:
            raise ValueError(f"the call must be valid JSON and name one of {', '.join(_TOOLS)}")
        result = await msgspec.json.decode(call.arguments, type=_TOOLS[call.name], strict=False).use(box, env)
    except (ValueError, OSError, RecursionError) as error:
        result = ToolResult(text=f"Error: {str(error) or 'it took too long'}", failed=True)
    text = shortened(result.text, LONGEST_RESULT)
    return replace(result, id=call.id, name=call.name, text=text if text.strip() else "[only blank space]")


async def _contents(box: Box, path: str) -> bytes:
    async with asyncio.timeout(_SECONDS_FOR_A_FILE):
        return await box.read(_without_nul(path))


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("a command or a path cannot hold a NUL character")
    return text
