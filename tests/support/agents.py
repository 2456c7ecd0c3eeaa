"""Several scripted agents in one run, so that a task's own checks run once."""

import shlex

UNITTEST = "python -m unittest discover -s tests"


def put(path, text, how=">"):
    """A line of shell that writes a file, or with ">>" adds to it."""
    return f'mkdir -p "$(dirname "{path}")"; printf %s {shlex.quote(text)} {how} "{path}"\n'


def case(imports="from cart import total", **tests):
    """A unittest file, with each test given as one statement."""
    methods = "".join(f"\n    def {name}(self):\n        {line}\n" for name, line in tests.items())
    return f"import unittest\n{imports}\n\n\nclass Cart(unittest.TestCase):{methods}"


def rebase(shop, files, fix=None, grading=None, **fields):
    """Give the shop's task a new base with these changes to its files, and no packages to install."""
    repository = shop.repository
    repository.git("checkout", "--quiet", "--detach", shop.base)
    shop.base = repository.commit(files)
    if fix:
        repository.commit(fix)
        shop.project.write("evals/refs/1.patch", repository.git("diff", shop.base, "HEAD"))
    usual = {"setup": None} | ({} if fix else {"reference_patch": None})
    shop.task({"commands": [UNITTEST]} | (grading or {}), **usual | fields)


def grades(project, scripts, *arguments, status=0):
    """The last grade of each agent, by name. A baseline's script is `None`. No script's failure is fatal."""
    project.configure(
        **{
            name: {"harness": "command", "version": "1", "command": ["bash", "-c", f"{script}\ntrue"]}
            for name, script in scripts.items()
            if script is not None
        }
    )
    project.cli("run", *(word for name in scripts for word in ("-c", name)), *arguments, status=status)
    trials = {line["config"]: line["trial"] for line in project.exported()}
    return {name: project.json("show", trials[name])["grades"][-1] for name in scripts}


def reasons(found):
    return {name: grade["reason"] for name, grade in found.items()}


def passers(found):
    assert all(grade["score"] is not None for grade in found.values()), reasons(found)
    return {name for name, grade in found.items() if grade["score"]}
