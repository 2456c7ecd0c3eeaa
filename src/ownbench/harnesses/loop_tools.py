"""The loop's tools. Each is the record of its arguments, and its docstring is what the model is told."""

import asyncio
import inspect
from functools import partial
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.harnesses.agent import Session
from ownbench.media import in_background
from ownbench.providers import Tool, ToolCall, ToolResult, showing
from ownbench.providers.sight import Sight
from ownbench.records import Downscale, Record, Size
from ownbench.sandbox import Box, shortened

if TYPE_CHECKING:
    from ownbench.media.fitting import Look

LONGEST_RESULT = 16_000
_SECONDS_FOR_A_FILE = 30
_LARGEST_IMAGE = 1 << 20  # every later request repeats it

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Shell(Record, frozen=True):
    """Run a command in a new shell in the working folder. It is ended after `seconds`."""

    command: _Text
    seconds: Annotated[int, msgspec.Meta(ge=1, le=1800)] = 120

    async def use(self, box: Box, session: Session) -> ToolResult:
        finished = await box.run(_without_nul(self.command), seconds=self.seconds, env=session.env)
        status = "" if finished.status is None else f"\n[exit status {finished.status}]"
        return ToolResult(text=(finished.log + status).lstrip("\n"), failed=finished.status != 0)


class Read(Record, frozen=True):
    """Read a text file: up to `lines` lines, from line `start`."""

    path: _Text
    start: _Count = 1
    lines: _Count = 300

    async def use(self, box: Box, session: Session) -> ToolResult:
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

    async def use(self, box: Box, session: Session) -> ToolResult:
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
    """Look at an image, or at a page of a PDF or TIFF. A large one is shrunk, so crop it to read small
    print: `left`, `top`, `right` and `bottom` are shares of its width and height, from 0 to 1.
    `rotate` first turns it clockwise by 90, 180 or 270 degrees."""

    path: _Text
    page: _Count = 1
    left: _Share = 0
    top: _Share = 0
    right: _Share = 1
    bottom: _Share = 1
    rotate: Annotated[int, msgspec.Meta(multiple_of=90)] = 0

    async def use(self, box: Box, session: Session) -> ToolResult:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("left must be less than right, and top less than bottom")
        assert session.meter.client
        if not (sight := showing.sight_of(session.meter.client.provider)):
            raise ValueError("this model cannot see images")
        picture, whole, cropped, pages = await in_background(
            self._look, await _contents(box, self.path), sight
        )
        name = self.path + (f", page {self.page} of {pages}" if pages > 1 else "")
        text = f"{name}: {_spelled(whole)} pixels"
        text += f", cropped to {_spelled(cropped)}" if cropped != whole else ""
        text += f", shown at {_spelled(picture.size)}" if picture.size != cropped else ""
        if max(picture.size) < max(cropped):
            session.downscaled.append(Downscale(name, cropped, picture.size))
        return ToolResult(text=text, image=showing.inline(picture.data, picture.media_type))

    def _look(self, data: bytes, sight: Sight) -> "Look":
        from ownbench.media.fitting import looked_at

        box = self.left, self.top, self.right, self.bottom
        fit = partial(sight.fit, images=sight.most_images)
        try:
            return looked_at(data, self.page - 1, box, self.rotate % 360, fit, _LARGEST_IMAGE)
        except InputError as error:
            raise ValueError(f"{self.path} {error.problem}") from None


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


async def answer(call: ToolCall, box: Box, session: Session) -> ToolResult:
    """A bad call gets an error that the model can learn from."""
    try:
        if call.name not in _TOOLS:
            raise ValueError(f"the call must be valid JSON and name one of {', '.join(_TOOLS)}")
        tool = msgspec.json.decode(call.arguments, type=_TOOLS[call.name], strict=False)
        result = await tool.use(box, session)
    except (ValueError, OSError, RecursionError) as error:
        result = ToolResult(text=f"Error: {str(error) or 'it took too long'}", failed=True)
    text = shortened(result.text, LONGEST_RESULT)
    return replace(result, id=call.id, name=call.name, text=text if text.strip() else "[only blank space]")


async def _contents(box: Box, path: str) -> bytes:
    async with asyncio.timeout(_SECONDS_FOR_A_FILE):
        return await box.read(_without_nul(path))


def _spelled(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("a command or a path cannot hold a NUL character")
    return text
