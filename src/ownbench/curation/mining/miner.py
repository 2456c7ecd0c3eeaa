"""Going through the candidates, newest first, until enough are proven."""

import asyncio
import contextlib
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from ownbench.analysis import Part
from ownbench.curation.checking import NEEDS_EDITING
from ownbench.curation.fairness import new_names, new_wording
from ownbench.curation.giveaways import Fix
from ownbench.curation.mining import history, wording
from ownbench.curation.mining.draft import Draft, tags_for
from ownbench.curation.mining.files import TaskFolder
from ownbench.curation.mining.github import GitHub
from ownbench.curation.mining.history import Merged, Snapshot
from ownbench.curation.mining.recipes import Recipe, recipe_for
from ownbench.curation.mining.writer import rewritten
from ownbench.curation.proving import Proof, prove
from ownbench.errors import InputError
from ownbench.graders import Tools
from ownbench.graders.golden import paths
from ownbench.graders.golden.work import changed_lines
from ownbench.providers import Client
from ownbench.records import Reading, Spend, digest
from ownbench.sandbox import Base, SandboxError
from ownbench.sandbox.folders import cache_folder
from ownbench.suites import Project, load_suite
from ownbench.text import excerpt
from ownbench.version import VERSION

_MOST_LINES = 600
_SECONDS_FOR_THE_WHOLE_SUITE = 120
_FAILED_SETUPS = 5


class Mined(Part, frozen=True, kw_only=True):
    id: str
    commit: str
    date: date
    file: str
    new: bool
    """If not, its file was already there, and was left as it is."""
    needs_editing: bool


class Rejected(Part, frozen=True, kw_only=True):
    commit: str
    date: date
    subject: str
    reason: str
    log: str | None = None


class Mining(Part, frozen=True, kw_only=True):
    changes: int
    """All that were merged in the range."""
    candidates: int
    """Those that change both code and tests."""
    tasks: list[Mined]
    rejected: list[Rejected]
    passed_over: dict[str, int]
    """How many changes were not candidates, by the reason."""
    notes: list[str]
    spend: Spend | None = None


class _Unfit(Exception):
    def __init__(self, reason: str, log: str = "", *, lasting: bool = True) -> None:
        self.reason = reason
        self.log = log
        self.lasting = lasting
        """If not, it may be the machine's fault, and the next mining tries again."""


@dataclass(kw_only=True)
class Miner:
    repo: Path
    repo_as_written: str
    """What the task files call it."""
    out: TaskFolder
    tools: Tools
    repeats: int
    setup: tuple[str, ...] | None
    test: str | None
    writer: Client | None
    watch: Callable[[Mined | Rejected], None]
    _notes: list[str] = field(default_factory=list)
    _failed_setups: int = 0

    def __post_init__(self) -> None:
        self._github = GitHub(self.repo)
        self._rejections = cache_folder("rejected", digest((VERSION, self.setup, self.test, self.repeats)))

    async def mine(self, head: str, since: date, limit: int | None) -> Mining:
        changes = list(history.merged_since(self.repo, head, since))
        reasons = [history.why_not_a_candidate(change) for change in changes]
        candidates = [change for change, reason in zip(changes, reasons, strict=True) if reason is None]
        self._notes += self._about_the_repository()
        if not candidates:
            raise InputError(
                " ".join([self._why_none(head, since, len(changes)), *self._notes]), str(self.repo)
            )
        found = await self._in_turn(iter(candidates), limit)
        tasks = [each for each in found if isinstance(each, Mined)]
        if self._failed_setups >= _FAILED_SETUPS:
            self._notes.append(
                f"Mining stopped after {_FAILED_SETUPS} setups in a row failed. Give one with --setup."
            )
        elif limit and len(tasks) < limit:
            self._notes.append(
                f"There are no more candidates since {since}. For more, give an earlier --since."
            )
        if self._github.problem:
            self._notes.append(
                f"Some prompts come from commit messages, since gh failed: {self._github.problem}"
            )
        return Mining(
            changes=len(changes),
            candidates=len(candidates),
            tasks=tasks,
            rejected=[each for each in found if isinstance(each, Rejected)],
            passed_over=Counter(filter(None, reasons)),
            notes=list(dict.fromkeys(self._notes)),
        )

    async def _in_turn(self, candidates: Iterator[Merged], limit: int | None) -> list[Mined | Rejected]:
        """No more are begun than could be wanted, so the tasks are the newest that can be proven."""
        begun: list[asyncio.Task[Mined | Rejected]] = []
        try:
            while True:
                busy = [each for each in begun if not each.done()]
                proven = sum(isinstance(each.result(), Mined) for each in begun if each.done())
                room = min(os.cpu_count() or 1, limit - proven if limit else len(busy) + 1) > len(busy)
                if room and self._failed_setups < _FAILED_SETUPS and (change := next(candidates, None)):
                    begun.append(asyncio.create_task(self._one(change)))
                elif busy:
                    await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)
                else:
                    return [each.result() for each in begun]
        finally:
            for each in begun:
                each.cancel()
            await asyncio.gather(*begun, return_exceptions=True)

    async def _one(self, change: Merged) -> Mined | Rejected:
        remembered = self._rejections / f"{change.commit}-{digest(change.files)[:8]}"
        result: Mined | Rejected
        try:
            if file := self.out.holding(change.commit):
                result = _mined(change, file, new=False)
            elif remembered.exists():
                raise _Unfit(remembered.read_text(), lasting=False)
            else:
                result = _mined(change, await self._task_from(change), new=True)
        except _Unfit as unfit:
            if unfit.lasting:
                remembered.write_text(unfit.reason)
            result = Rejected(
                commit=change.commit,
                date=change.date,
                subject=change.subject,
                reason=unfit.reason,
                log=unfit.log or None,
            )
        self.watch(result)
        return result

    async def _task_from(self, change: Merged) -> Path:
        draft, recipe, patch = await asyncio.to_thread(self._drafted, change)
        command, proof, base = await self._proven(draft, recipe, patch)
        request, source = await self._request(draft)
        prompt = wording.with_what_tests_need(
            request or "(Say here what is wanted.)",
            new_names(base, draft.code, draft.tests),
            new_wording(draft.code, draft.tests, request),
        )
        tags = tags_for(request)
        fields = draft.fields(self.repo_as_written, prompt, recipe.setup, command, tags)
        try:
            return self.out.write(
                fields, draft.comments(proof, self.repeats, source, tags), draft.tests, patch
            )
        except FileExistsError as error:
            raise _Unfit(str(error), lasting=False) from None

    def _drafted(self, change: Merged) -> tuple[Draft, Recipe, bytes]:
        before, after = Snapshot(self.repo, change.parents[0]), Snapshot(self.repo, change.commit)
        if reason := history.why_unsuitable(change, before, after):
            raise _Unfit(reason)
        draft = Draft.of(
            change, before, after, "\n\n".join([change.message, *history.branch_messages(self.repo, change)])
        )
        if (lines := changed_lines(draft.code)) > _MOST_LINES:
            raise _Unfit(f"it changes {lines:,} lines of code, which is too much for one request")
        guessed = recipe_for(change, before, after) or Recipe((), ())
        recipe = Recipe(
            guessed.setup if self.setup is None else self.setup, (self.test,) if self.test else guessed.tests
        )
        if not recipe.tests:
            raise _Unfit("it is not in a Python, Node, Go or Rust project. Give --setup and --test")
        return draft, recipe, history.reference_patch(self.repo, change)

    async def _proven(self, draft: Draft, recipe: Recipe, patch: bytes) -> tuple[str, Proof, Base]:
        """Each try is written out and read back, so what is proven is the very task that the user gets."""
        proof = Proof()
        for command in recipe.tests:
            fields = draft.fields(str(self.repo), "?", recipe.setup, command, [])
            if command != recipe.tests[-1]:
                fields["grading"]["timeout"] = _SECONDS_FOR_THE_WHOLE_SUITE
            with tempfile.TemporaryDirectory(dir=cache_folder("drafts")) as scratch, _as_unfit():
                file = TaskFolder(Path(scratch)).write(fields, (), draft.tests, patch)
                (task,) = load_suite(Project(Path(scratch)), file, Reading()).tasks
                assert task.workspace
                try:
                    base = (await self.tools.workspaces.prepared(task.workspace)).base
                except SandboxError:
                    self._failed_setups += 1
                    raise
                self._failed_setups = 0
                proof = await prove(task, self.tools, self.repeats)
            if not proof.problems:
                return command, proof, base
            if proof.is_idle:
                break
        reason = proof.problems[0].removeprefix("the task is unsound: ")
        raise _Unfit(
            "no test fails before it and passes after" if proof.is_idle else reason,
            proof.log,
            lasting=proof.is_idle or proof.is_flaky,
        )

    async def _request(self, draft: Draft) -> tuple[str, str]:
        """The request, and where it came from."""
        change, fix = draft.merged, Fix(draft.code)
        if described := await asyncio.to_thread(self._github.describe, change.message):
            request, source = wording.cleaned(described, fix), "comes from its pull request or issue"
        else:
            branch = await asyncio.to_thread(history.branch_messages, self.repo, change)
            request, source = (
                wording.from_messages(change.message, branch, draft.whole, fix),
                "comes from its message",
            )
        if self.writer is None:
            return request, source
        written, problem = await rewritten(self.writer, request, draft.tests)
        if written is None:
            self._notes.append(
                f"Some prompts were not rewritten, since the writer failed: {excerpt(problem or '', 200)}"
            )
            return request, source
        return wording.cleaned(written, fix), f"was written by a model ({self.writer.config.model})"

    def _about_the_repository(self) -> Iterator[str]:
        if history.is_shallow(self.repo):
            yield "This is a shallow clone, which lacks older changes. To get them: git fetch --unshallow"
        if missing := history.unfetched_submodules(self.repo):
            yield f"The submodule {missing[0]} is empty. If tests need it: git submodule update --init"

    def _why_none(self, head: str, since: date, changes: int) -> str:
        if not any(map(paths.is_test, Snapshot(self.repo, head).files)):
            return (
                "it has no test files, and a task is proven by its tests. Add some, or write tasks by hand."
            )
        found = (
            f"none of the {changes:,} changes since {since} touches"
            if changes
            else f"nothing since {since} changes"
        )
        return f"{found} both code and test files. Give an earlier --since."


@contextlib.contextmanager
def _as_unfit() -> Iterator[None]:
    try:
        yield
    except SandboxError as error:
        raise _Unfit(str(error), error.log, lasting=False) from None
    except InputError as error:
        raise _Unfit(error.problem, lasting=False) from None


def _mined(change: Merged, file: Path, *, new: bool) -> Mined:
    needs_editing = NEEDS_EDITING.encode() in file.read_bytes()
    return Mined(
        id=file.stem,
        commit=change.commit,
        date=change.date,
        file=str(file),
        new=new,
        needs_editing=needs_editing,
    )
