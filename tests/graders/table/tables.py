"""A table task loaded from files, and its verdicts."""

import asyncio

from ownbench.graders import Tools, grade
from ownbench.records import Outcome, Reading, Transcript
from ownbench.suites import Project, load_suite


def write_task(project, content=None, truth="truth.csv", **options):
    if content is not None:
        project.write(truth, content)
    task = {
        "id": "plot",
        "prompt": "Transcribe the sheets.",
        "grader": {"table": {"truth": truth, **options}},
    }
    return project.write("suite.yaml", [task])


def loaded(project, content=None, **options):
    path = write_task(project, content, **options)
    (task,) = load_suite(Project.find(project.root), path, Reading()).tasks
    return task


def graded(task, reply):
    return asyncio.run(grade(task, Outcome.OK, Transcript(output=reply), Tools()))
