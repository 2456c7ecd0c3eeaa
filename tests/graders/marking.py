"""Grading one reply, as a run would."""

from ownbench.graders import Tools, grade
from ownbench.records import Grading, Outcome, Task, Transcript


def verdict(kind, answer, reply, prompt="What is it?", choices=(), **options):
    answers = (answer,) if isinstance(answer, str) else tuple(answer)
    task = Task(id="t", prompt=prompt, grading=Grading(kind, options), answers=answers, choices=choices)
    # A text grader never waits, so it needs no event loop.
    try:
        grade(task, Outcome.OK, Transcript(output=reply), Tools()).send(None)
    except StopIteration as finished:
        return finished.value
    raise AssertionError("the grader waited")
