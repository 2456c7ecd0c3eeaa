from pathlib import Path

import pytest

from ownbench.records import Reading
from ownbench.suites import Project, load_suite


@pytest.fixture
def load(project):
    """Write a suite file, if content is given, and read it."""

    def load(name, content=None, **reading):
        if content is not None:
            project.write(name, content)
        return load_suite(Project.find(), Path(name), Reading(**reading))

    return load
