"""The string by which a batch can be kept out of training data, or found in it."""

import re
from pathlib import PurePosixPath

from ownbench.graders.golden.paths import HIDDEN_ENDING

_COMMENTS = {
    **dict.fromkeys((".py", ".sh", ".bash", ".rb", ".pl", ".r", ".ex", ".exs", ".toml"), "# {}"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt"), "// {}"),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".cs", ".swift", ".scala", ".dart"), "// {}"),
    **dict.fromkeys((".sql", ".lua", ".hs"), "-- {}"),
    ".md": "<!-- {} -->",
}
_WIDE = re.compile(rb"\xff\xfe|\xfe\xff")


def line(guid: str) -> str:
    return f"ownbench canary GUID {guid}"


def appended(name: str, content: bytes, guid: str) -> bytes:
    """With a last comment, where its kind of file has comments. No line's number changes."""
    comment = _COMMENTS.get(PurePosixPath(name.removesuffix(HIDDEN_ENDING)).suffix.lower())
    if comment is None or _WIDE.match(content):
        return content
    end = "\r\n" if b"\r\n" in content else "\n"
    gap = end if content.endswith(b"\n") else end * 2
    # Formatters want two blank lines after a Python function.
    gap += end if re.search(rb"\n[ \t]+\S[^\n]*\s*\Z", content[-400:]) and ".py" in name else ""
    return content + f"{gap}{comment.format(line(guid))}{end}".encode()


def prepended(content: bytes, guid: str, comment: str = "# {}") -> bytes:
    """For what is read from a later line on, as git reads a patch."""
    if not content.strip() or _WIDE.match(content):
        return content
    return f"{comment.format(line(guid))}\n".encode() + content.removeprefix(b"\xef\xbb\xbf")
