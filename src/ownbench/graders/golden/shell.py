"""Reading which programs a shell line runs, without running it. Quoted text and heredocs are only data."""

import posixpath
import re
from collections.abc import Iterator
from itertools import count, dropwhile
from typing import NamedTuple

from ownbench.sandbox.protocol import Places

HOME = Places().home

_HEREDOC = re.compile(
    r"(?<!<)<<-?[ \t]*\\?(['\"]?)(?P<end>(?<=['\"])[^'\"\n]+|[A-Za-z_][\w-]*)\1"
    r"(?P<rest>[^\n]*)\n.*?(?:^[ \t]*(?P=end)$|\Z)",
    re.S | re.M,
)
_QUOTED = r"""'[^']*+'|"(?:\\.|[^"\\])*+"|\\."""
_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_TOKEN = re.compile(
    r"\\\n|#[^\n]*+|(?P<redirect>[\d&]?(?:<<<|>>|[<>][&|]?))|(?P<operator>&&|\|\||[;&|()\n])"
    rf"""|(?P<word>(?:{_QUOTED}|{_SUBSTITUTION}|[^\s;&|()<>'"\\])++)|['"].*""",
    re.S,
)
_PIECE = re.compile(rf"""{_QUOTED}|[^'"\\]+""", re.S)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::\?)?\})")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.S)
_CASE_LABEL = re.compile(r"(\bcase \S+ in\s|;;)\s*[^\s()]+(?: \| [^\s()]+)*\)")
_FUNCTION = re.compile(r"\b(\w+) ?\(\)\s*\{")
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "export", "local"}
_WRAPPERS = {"sudo", "doas", "env", "command", "exec", "nohup", "time", "timeout", "nice", "xargs", "busybox"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
_DEEPEST = 4


class Invocation(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    redirects: tuple[str, ...]
    """Each with its sign, as in ">out.txt"."""
    folder: str
    """From where the line started. It holds a "$" if there is no telling."""
    pipeline: int

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if word and not word.startswith("-")]

    def has(self, letters: str, *names: str) -> bool:
        """Whether any of these short or long options is given."""
        return any(
            word.partition("=")[0] in names
            or (re.fullmatch(r"-[a-zA-Z]+", word) and set(word) & set(letters))
            for word in self.arguments
        )


def invocations(line: str) -> list[Invocation]:
    its_own = set(_FUNCTION.findall(line))
    return [
        call for call in _Reader(".", {"HOME": HOME}, count(), 0).read(line) if call.program not in its_own
    ]


class _Reader:
    def __init__(self, folder: str, variables: dict[str, str], pipelines: Iterator[int], depth: int) -> None:
        self.folder, self.variables, self.pipelines, self.depth = folder, dict(variables), pipelines, depth

    def read(self, line: str) -> Iterator[Invocation]:
        words: list[str] = []
        redirects: list[str] = []
        outer: list[str] = []
        sign, pipeline = "", next(self.pipelines)
        for token in _TOKEN.finditer(_CASE_LABEL.sub(r"\1;", _HEREDOC.sub(_without_data, line)) + "\n"):
            if word := token["word"]:
                for inner in re.findall(_SUBSTITUTION, re.sub(r"'[^']*'|\\.", "", word)):
                    yield from self._nested(inner[1:-1].removeprefix("("))
                (redirects if sign else words).append(sign + self._expanded(word))
                sign = ""
            elif token["redirect"]:
                sign = token["redirect"]
            elif operator := token["operator"]:
                yield from self._run(words, redirects, pipeline)
                words, redirects = [], []
                pipeline = pipeline if operator == "|" else next(self.pipelines)
                if operator == "(":
                    outer.append(self.folder)
                elif operator == ")" and outer:
                    self.folder = outer.pop()

    def _run(self, words: list[str], redirects: list[str], pipeline: int) -> Iterator[Invocation]:
        name, *arguments = self._unwrapped(words) or [""]
        program = re.sub(r"^(?:/usr(?:/local)?)?/s?bin/", "", name)
        call = Invocation(program, tuple(arguments), tuple(redirects), self.folder, pipeline)
        if call.program in ("cd", "pushd", "popd"):
            goes_home = call.program == "cd" and not arguments
            target = call.operands[0] if call.operands else HOME if goes_home else "/$OLDPWD"
            self.folder = posixpath.join(self.folder, target)
        if call.program in _SHELLS and call.has("c"):
            script = dropwhile(lambda word: not re.fullmatch(r"-[a-z]*c[a-z]*", word), arguments)
            yield from self._nested("".join(list(script)[1:2]))
        elif call.program == "eval":
            yield from self._nested(" ".join(arguments))
        elif name or redirects:
            yield call

    def _unwrapped(self, words: list[str]) -> list[str]:
        """From the program on, after keywords, assignments, and the likes of sudo with their options."""
        wrapped = False
        for at, word in enumerate(words):
            if assigned := _ASSIGNMENT.fullmatch(word):
                self.variables[assigned[1]] = assigned[2]
            elif words[at : at + 2] == ["command", "-v"]:
                break
            elif posixpath.basename(word) in _WRAPPERS:
                wrapped = True
            elif word not in _KEYWORDS and not (
                wrapped and (re.match(r"[-\d]", word) or words[at - 1] == "-u")
            ):
                return words[at:]
        return []

    def _nested(self, script: str) -> Iterator[Invocation]:
        if self.depth < _DEEPEST:
            yield from _Reader(self.folder, self.variables, self.pipelines, self.depth + 1).read(script)

    def _expanded(self, word: str) -> str:
        def value(piece: re.Match[str]) -> str:
            text = piece[0]
            if text[0] in "'\\":
                return text[1:-1] if text[0] == "'" else text[1:].strip("\n")
            text = re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text[0] == '"' else text
            return _VARIABLE.sub(lambda name: self.variables.get(name[1] or name[2], name[0]), text)

        return _PIECE.sub(value, re.sub(r"^~(?=/|$)", "${HOME}", word))


def _without_data(heredoc: re.Match[str]) -> str:
    """A heredoc that a shell reads is a script, and is kept."""
    before = heredoc.string[max(heredoc.start() - 40, 0) : heredoc.start()]
    is_script = re.search(r"(?:^|[;&|\n]|sudo)\s*(?:ba|z|da)?sh(?: -\w+)* *$", before)
    return "\n" + heredoc[0].partition("\n")[2] if is_script else heredoc["rest"]
