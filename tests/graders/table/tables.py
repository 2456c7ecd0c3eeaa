"""A table task loaded from files, and its verdicts."""

import asyncio
import csv

from ownbench.graders import Tools, grade
from ownbench.records import Outcome, Reading, Transcript
from ownbench.suites import Project, load_suite

PLOT = """\
year,arm,direction,Height,note
2023,1,50,2.95,
2023,2,200,4.06,frost damage
2026,1,55,3.1,
2026,2,200,4.3,
"""
PLOT_OPTIONS = {
    "key": ["year", "arm"],
    "columns": {"direction": {"tolerance": 1, "circular": 360}, "height": {"tolerance": 0.011}},
}


def plot_rows():
    return list(csv.DictReader(PLOT.splitlines()))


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
