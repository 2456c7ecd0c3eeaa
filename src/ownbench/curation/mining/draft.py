"""A change, on its way to being a task."""

import re
from dataclasses import dataclass
from typing import Any

from ownbench.curation.checking import NEEDS_EDITING
from ownbench.curation.giveaways import Fix
from ownbench.curation.mining.files import task_id
from ownbench.curation.mining.history import Merged, Snapshot
from ownbench.curation.mining.wording import cleaned, is_thin
from ownbench.curation.proving import Proof
from ownbench.graders.golden.work import changed_lines
from ownbench.sandbox import Change, FileChange
from ownbench.text import counted, excerpt

_BUG = re.compile(r"\b(?:fix|bug|regression|crash|wrong|incorrect|broken|stop|prevent|avoid|correct)", re.I)
_FEATURE = re.compile(r"\b(?:feat|add|support|allow|implement|introduce|new|enable|make)", re.I)
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|migrate|alembic)/")


@dataclass(frozen=True)
class Draft:
    merged: Merged
    whole: Change
    description: str
    """What the change's authors wrote, as they wrote it."""

    @classmethod
    def of(cls, merged: Merged, before: Snapshot, after: Snapshot, description: str) -> "Draft":
        whole = {
            each.path: FileChange(before.content(each.path), after.content(each.path), int(each.mode, 8))
            for each in merged.files
        }
        return cls(merged, whole, description)

    @property
    def code(self) -> Change:
        return {each.path: self.whole[each.path] for each in self.merged.code}

    @property
    def tests(self) -> Change:
        return {each.path: self.whole[each.path] for each in self.merged.hidden}

    @property
    def title(self) -> str:
        return excerpt(cleaned(self.description, Fix(self.code)).partition("\n")[0], 100)

    def fields(
        self, repo: str, prompt: str, setup: tuple[str, ...], command: str, tags: list[str]
    ) -> dict[str, Any]:
        """`human_minutes` is left for a person who knows."""
        fields = {
            "id": task_id(self.title, self.merged.commit),
            "title": self.title,
            "repo": repo,
            "base_commit": self.merged.parents[0],
            "date": self.merged.date,
            "category": self._category(),
            "difficulty": self._difficulty(),
            "tags": tags,
            "prompt": f"{prompt}\n",
            "setup": list(setup),
            "grading": {"commands": [command]},
        }
        return {key: value for key, value in fields.items() if value}

    def comments(self, proof: Proof, repeats: int, source: str, tags: list[str]) -> list[str]:
        lines = [
            f"Mined from commit {self.merged.commit}. This file is yours to edit.",
            f"Failing before and passing after: {counted(len(proof.fail_to_pass), 'test')}. "
            f"Passing both times: {proof.pass_to_pass:,}. The same in {counted(repeats, 'run')}.",
            f"The difficulty is an estimate from the size of the fix. The prompt {source}.",
        ]
        todo = "TO DO: the prompt is too thin to work from. Say what should happen, then remove the tag."
        failing = [f"It should make this pass: {excerpt(name, 150)}" for name in proof.fail_to_pass[:3]]
        return [*lines, todo, *failing] if NEEDS_EDITING in tags else lines

    def _category(self) -> str:
        if any(_MIGRATION.search(path) and file.before is None for path, file in self.whole.items()):
            return "migration"
        said = f"{self.merged.subject if len(self.merged.parents) < 2 else ''} {self.title}"
        return "feature" if _FEATURE.search(said) and not _BUG.search(said) else "bugfix"

    def _difficulty(self) -> str:
        lines, files = changed_lines(self.code), len(self.code)
        return "easy" if lines <= 15 and files == 1 else "medium" if lines <= 100 and files <= 3 else "hard"


def tags_for(request: str, code: Change) -> list[str]:
    return ["mined", NEEDS_EDITING] if is_thin(request, changed_lines(code)) else ["mined"]
