import shutil

import pytest

from ownbench.records import Reading
from ownbench.suites import Project, load_suite
from tests.support.shop import Shop

EVERY_KEY = """\
id: cart-rounding-88
title: Totals are off by a cent with three discounts
repo: shop
base_commit: {base}
category: bugfix
difficulty: medium
human_minutes: 40
prompt: |
  Fix it.
context_files: [cart.py]
setup: [pip install -e . pytest]
services: [postgres, {{start: redis-server, ready: redis-cli ping}}]
grading:
  hidden_tests: evals/hidden/test_discount.py
  commands: [python -m pytest]
  must_not_touch: [migrations/]
rubric: evals/rubrics/default.md
reference_patch: evals/refs/1.patch
notes: The real fix was one line.
"""


@pytest.fixture
def shop(project, repository):
    """Reading tasks takes no sandbox."""
    return Shop(project, repository)


def loaded():
    project = Project.find()
    return load_suite(project, project.default_suite, Reading())


@pytest.mark.parametrize("settings", ["ownbench.yaml", "evals/ownbench.yaml"])
def test_a_golden_task_with_every_key(shop, settings):
    shop.project.write(settings, {"repos": {"shop": "../shop"}})
    shop.project.write("evals/tasks/discount.yaml", EVERY_KEY.format(base=shop.base[:7]))
    (task,) = loaded().tasks
    assert (task.workspace.repo, task.workspace.commit) == (str(shop.repository.root), shop.base)
    assert [service.start for service in task.workspace.services] == ["postgres", "redis-server"]
    assert (task.grading.kind, task.grading.options["must_not_touch"]) == ("tests", ("migrations/",))


def test_the_version_is_the_same_wherever_the_repository_lies_and_moves_with_the_hidden_tests(shop, tmp_path):
    version = loaded().info.version
    shop.task(repo=f"file://{shutil.copytree(shop.repository.root, tmp_path / 'elsewhere')}")
    assert loaded().info.version == version
    shop.project.write("evals/hidden/test_discount.py", "def test_more(): pass")
    assert loaded().info.version != version


def test_a_files_header_is_shared_by_its_tasks(shop):
    header = {
        "repo": str(shop.repository.root),
        "base_commit": shop.base,
        "grading": {"commands": ["make test"]},
    }
    tasks = [{"prompt": "One", "grading": {"must_not_touch": ["x"]}}, {"prompt": "Two"}]
    shop.project.write("evals/tasks/discount.yaml", header | {"tasks": tasks})
    assert [task.grading.options for task in loaded().tasks] == [
        {"must_not_touch": ("x",), "commands": ("make test",)},
        {"commands": ("make test",)},
    ]


def test_in_a_table_a_column_called_repo_is_only_metadata(shop):
    shop.project.write("evals/tasks/more.csv", "prompt,answer,repo,image\nWhich?,this,web,logo.png\n")
    assert (loaded().tasks[1].workspace, loaded().tasks[1].metadata) == (
        None,
        {"repo": "web", "image": "logo.png"},
    )


@pytest.mark.parametrize(
    ("grading", "fields", "said"),
    [
        (
            {"hiden_tests": "x"},
            {},
            ':12: unknown key "hiden_tests" under grading. Did you mean "hidden_tests"?',
        ),
        ({}, {"base_commit": "0123abc"}, 'has no commit "0123abc"'),
        ({}, {"base_commit": None}, "say which commit"),
        ({}, {"repo": "shopp"}, '"shopp" is not there'),
        ({}, {"repo": "evals"}, "not a git repository"),
        ({}, {"repo": None}, 'needs a "repo"'),
        ({}, {"context_files": ["docs/x.md"]}, '"docs/x.md" is not in the base tree'),
        ({}, {"reference_patch": "evals/refs/2.patch"}, '"evals/refs/2.patch" is not there'),
        ({}, {"limits": {"memory": 1}}, 'Did you mean "memory_mb"?'),
        ({"commands": None}, {}, "say how to run the tests"),
        ({"hidden_tests": {"from": "evals/hidden", "to": "../x"}}, {}, "inside the repository"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(shop, grading, fields, said):
    shop.task(grading, **fields)
    refusal = shop.project.refusal("run", "-c", "reference")
    assert refusal.startswith("evals/tasks/discount.yaml:")
    assert said in refusal
