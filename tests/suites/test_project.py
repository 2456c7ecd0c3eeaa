import pytest

from ownbench.suites import Project


@pytest.mark.parametrize(
    ("files", "start", "found", "root"),
    [
        ([], ".", None, "."),
        ([], "evals", None, "."),
        (["evals/ownbench.yaml", "ownbench.yaml"], ".", "ownbench.yaml", "."),
        (["evals/ownbench.yaml"], "evals/tasks", "evals/ownbench.yaml", "."),
        (["evals/ownbench.yaml"], "src/deep", "evals/ownbench.yaml", "."),
        (["ownbench.yaml", "sub/evals/ownbench.yaml"], "sub", "sub/evals/ownbench.yaml", "sub"),
    ],
)
def test_the_project_is_found_here_then_in_evals_then_upward(project, files, start, found, root):
    for name in files:
        project.write(name, "")
    (project.root / start).mkdir(parents=True, exist_ok=True)
    located = Project.find(project.root / start)
    assert (located.file, located.root) == (found and project.root / found, project.root / root)
    assert located.store == project.root / root / ".ownbench"


def test_a_path_is_tried_beside_the_task_and_then_from_the_root(project, load):
    task = "prompt: Q\ngrader: {script: check.py}"
    for script in ("check.py", "s/check.py"):
        path = project.write(script, "print(1)")
        assert load("s/t.yaml", task).tasks[0].grading.files == {"check.py": str(path)}


def test_a_tilde_is_the_home_folder(project, load, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root / "home"))
    monkeypatch.setenv("OWNBENCH_STORE", "~/store")
    project.write("home/rows.csv", "prompt,answer\nQ,1")
    assert load("~/rows.csv").info.name == "home/rows.csv"
    assert load("s.yaml", "from: ~/rows.csv").tasks[0].prompt == "Q"
    assert Project.find().store == project.root / "home/store"
