"""Whether a text gives a fix away."""

import re
from collections.abc import Iterator

from ownbench.graders.golden import paths
from ownbench.sandbox import Change, FileChange

_TOKEN = re.compile(r"\w+|[^\w\s`;]")
_FEWEST_TOKENS = 4
# A signature, an import or a message is what a fair prompt has to say.
_NOT_THE_FIX = re.compile(
    r"""\s*(?:#|//|/?\*|["'`]|@|from \S+ import|import |use |package """
    r"|(?:export |default |pub |async )*"
    r"(?:def|class|function|func|fn|type|interface|struct|enum)\b.*[:{(,]\s*$)"
)


def added_lines(file: FileChange) -> Iterator[str]:
    before = {line.strip() for line in text_of(file.before).splitlines()}
    return (line for line in text_of(file.after).splitlines() if line.strip() and line.strip() not in before)


def text_of(content: bytes | None) -> str:
    return "" if not content or b"\0" in content else content.decode(errors="replace")


class Fix:
    """The lines of code that a change adds, whatever their spacing."""

    def __init__(self, code: Change) -> None:
        lines = (line for path, file in code.items() if paths.is_code(path) for line in added_lines(file))
        self._lines = {_spelling(line): line.strip() for line in lines if _is_logic(line)}

    def quoted_in(self, text: str) -> str | None:
        spelling = _spelling(text)
        return next((line for tokens, line in self._lines.items() if tokens in spelling), None)


def _is_logic(line: str) -> bool:
    tokens = _TOKEN.findall(line)
    is_prose = not re.search(r"[=(\[<>+*/%]|^\s*return\b", line)
    words = sum(token[0].isalnum() for token in tokens)
    return len(tokens) >= _FEWEST_TOKENS and words > 1 and not is_prose and not _NOT_THE_FIX.match(line)


def _spelling(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(text))} "
