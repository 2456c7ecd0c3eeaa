"""Golden tasks whose answer is the final message, and not a change."""

from ownbench.graders.golden.grader import Golden
from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.graders.reading import without_reasoning
from ownbench.records import Task, Transcript

LONGEST_MESSAGE = 60_000
"""The bytes of it that a judge is shown."""


class Spoken(Golden, frozen=True):
    # Not used. A file's `grading` holds for all of its tasks, whatever their category.
    commands: tuple[str, ...] = ()
    reports: tuple[str, ...] = ()
    timeout: float | None = None

    def model_answer(self, task: Task) -> str:
        raise NotImplementedError

    def inputs(self, task: Task) -> object:
        return super().inputs(task), task.reference

    async def solution(self, task: Task, tools: Tools) -> Transcript:
        return Transcript(output=task.reference or self.model_answer(task))

    def is_the_reference(self, work: Work) -> bool:
        words = work.task.reference or self.model_answer(work.task)
        return not work.steps and work.message.strip() == without_reasoning(words).strip()
