"""A small repository with a bug and its fix in its history, and a golden task about it."""

import textwrap

BROKEN = "def total(prices, discount=0):\n    return sum(prices) + discount\n"
FIXED = "def total(prices, discount=0):\n    return sum(prices) - discount\n"
FIX = "sed -i 's/+ discount/- discount/' cart.py"
FILES = {
    "cart.py": BROKEN,
    "migrations/001.sql": "create table carts (id integer);\n",
    "tests/test_cart.py": (
        "from cart import total\n\n\ndef test_sum():\n    assert total([1, 2]) == 3\n\n\n"
        "def test_empty():\n    assert total([]) == 0\n"
    ),
    ".gitignore": "*.log\n",
}
HIDDEN = "from cart import total\n\n\ndef test_discount():\n    assert total([5], 2) == 3\n"


class Shop:
    """Every shop has the same base tree and setup, so one prepared workspace serves all tests."""

    def __init__(self, project, repository):
        self.project = project
        self.repository = repository
        self.base = repository.commit(FILES, "Add the cart")
        repository.commit({"cart.py": FIXED}, "Subtract the discount")
        repository.git("tag", "v1.0.1")
        project.write("evals/refs/1.patch", repository.git("diff", self.base, "HEAD"))
        project.write("evals/hidden/test_discount.py", HIDDEN)
        self.task()

    def task(self, grading=None, **fields):
        """Write the task, with these changes. `None` removes a field."""
        usual = {"hidden_tests": "evals/hidden/test_discount.py", "commands": ["python -m pytest"]}
        task = {
            "id": "discount",
            "repo": str(self.repository.root),
            "base_commit": self.base[:7],
            "category": "bugfix",
            "prompt": "A discount makes the total larger. Fix it.",
            "setup": ["pip install --quiet pytest"],
            "grading": _without_none(usual | (grading or {})),
            "reference_patch": "evals/refs/1.patch",
        }
        self.project.write("evals/tasks/discount.yaml", _without_none(task | fields))

    def attempt(self, script, *arguments, status=0, judge=None, **keys):
        """Run a shell script as the agent. Returns its trial as `show --json` has it, with its `grade`."""
        agent = {"harness": "command", "command": ["bash", "-ec", textwrap.dedent(script)], **keys}
        self.project.configure(judge=judge, agent=agent)
        return self.run("agent", *arguments, status=status)

    def run(self, config, *arguments, status=0):
        self.project.cli("run", "-c", config, *arguments, status=status)
        line = [line for line in self.project.exported() if line["config"] == config][-1]
        trial = self.project.json("show", line["trial"])
        return trial | {"grade": trial["grades"][-1] if trial["grades"] else None}


def _without_none(fields):
    return {key: value for key, value in fields.items() if value is not None}
