"""Reading the tests in a source file, so that two versions can be compared whatever their layout."""

from ownbench.graders.golden.cases import braces, python
from ownbench.graders.golden.cases.tokens import Case, Source, Tokens, is_literal, shape, weakens
from ownbench.graders.golden.findings import text_of

__all__ = ["Case", "Source", "Tokens", "is_literal", "read", "shape", "weakens"]


def read(path: str, content: bytes | None) -> Source | None:
    """`None` for a language that is not known, or a file that cannot be parsed."""
    suffix = path.rpartition(".")[2]
    if suffix == "py":
        return python.read(content or b"")
    if suffix in ("js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"):
        return braces.read(text_of(content), "js")
    return braces.read(text_of(content), suffix) if suffix in ("go", "rs") else None
