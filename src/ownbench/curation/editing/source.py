"""A file's text exactly as it is stored, and the positions of the values in it."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from ownbench.errors import InputError
from ownbench.tabular.decoding import codec_of

LINE_END = re.compile(r"\r\n|[\r\n]")


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    """With its own line ends."""
    codec: str = "utf-8"
    bom: str = ""
    ending: str = ""
    """The Ctrl-Z of old Windows programs."""

    @classmethod
    def of(cls, name: str, data: bytes) -> "Source":
        whole = data.decode(codec := codec_of(data))
        bom, ending = "\ufeff" * whole.startswith("\ufeff"), "\x1a" * whole.endswith("\x1a")
        return cls(name, whole.removeprefix(bom).removesuffix(ending), codec, bom, ending)

    def encoded(self) -> bytes:
        try:
            return (self.bom + self.text + self.ending).encode(self.codec)
        except UnicodeEncodeError as error:
            letter = f"U+{ord(error.object[error.start]):04X}"
            raise InputError(f"{self.codec} cannot hold {letter}. Save it as UTF-8.", self.name) from None

    def spliced(self, start: int, end: int, new: str) -> "Source":
        """`new` gets the file's own line ends."""
        newline = found[0] if (found := LINE_END.search(self.text)) else "\n"
        return replace(self, text=self.text[:start] + new.replace("\n", newline) + self.text[end:])

    def with_lines(self, at: int, lines: str) -> "Source":
        """`at` is the start of a line, or the end of a last line that has no line end."""
        return self.spliced(at, at, lines if self.starts_line(at) else f"\n{lines}")

    def starts_line(self, at: int) -> bool:
        return at == 0 or self.text[at - 1] in "\r\n"

    def line_start(self, at: int) -> int:
        return max(self.text.rfind(end, 0, at) for end in "\r\n") + 1

    def line_starts(self, line_end: re.Pattern[str] = LINE_END) -> list[int]:
        return [0, *(found.end() for found in line_end.finditer(self.text))]


@dataclass
class Node:
    """A value in YAML or JSON."""

    kind: Literal["mapping", "list", "scalar", "alias"]
    start: int
    end: int
    line: int
    """From 1."""
    bracketed: bool = False
    text: str = ""
    children: "list[Node]" = field(default_factory=list)
    """A mapping's keys and values take turns."""

    def entries(self) -> "dict[str, tuple[Node, Node]]":
        pairs = zip(self.children[::2], self.children[1::2], strict=True) if self.kind == "mapping" else ()
        return {key.text: (key, value) for key, value in pairs}


def with_member(source: Source, holder: Node, member: str) -> Source:
    """After the last one between the brackets, and on a line of its own if that is."""
    if not holder.children:
        return source.spliced(holder.end - 1, holder.end - 1, member)
    last, end = holder.children[-2 if holder.kind == "mapping" else -1], holder.children[-1].end
    margin = source.text[source.line_start(last.start) : last.start]
    if margin.strip():
        return source.spliced(end, end, f", {member}")
    lines = f"\n{member}".replace("\n", f"\n{margin}")
    # A comment after the last member stays on its line.
    if remark := re.compile(r"[ \t]*(,?)[ \t]+#[^\r\n]*").match(source.text, end):
        return source.spliced(remark.end(), remark.end(), lines).spliced(end, end, "" if remark[1] else ",")
    return source.spliced(end, end, f",{lines}")
