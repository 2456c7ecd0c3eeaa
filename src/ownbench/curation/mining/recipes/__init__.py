"""Working out how a project is set up and tested. One file for each language."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from ownbench.curation.mining.history import Merged, Snapshot
from ownbench.curation.mining.recipes import compiled, node, python
from ownbench.curation.mining.recipes.recipe import Recipe

__all__ = ["Recipe", "recipe_for"]

_BY_ENDING = {
    ".py": python.recipe,
    ".go": compiled.go_recipe,
    ".rs": compiled.rust_recipe,
    **dict.fromkeys([".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"], node.recipe),
}


def recipe_for(change: Merged, before: Snapshot, after: Snapshot) -> Recipe | None:
    """For the language that most of the changed tests are in, or else most of the changed code."""
    tests = [each.path for each in change.hidden]
    for files in (tests, [each.path for each in change.code]):
        for language, _ in Counter(map(_language, files)).most_common():
            own = [path for path in tests if _language(path) is language]
            if language and (recipe := language(before, after, own or tests)):
                return recipe
    return None


def _language(path: str) -> Callable[[Snapshot, Snapshot, Sequence[str]], Recipe | None] | None:
    return _BY_ENDING.get(PurePosixPath(path).suffix)
