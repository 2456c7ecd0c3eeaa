import itertools
import re
import tomllib

import pytest
from PIL import Image

import ownbench
from tests.exchange.container import Container, real_harbor
from tests.support.project import sums
from tests.support.shop import BROKEN, FIX

HIDDEN = """\
import os, unittest
from cart import total

class Discount(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([5], 2), 3)

    def test_setup_ran(self):
        self.assertEqual(open("built.log").read(), os.environ["GREETING"])
"""
GREETING = 'a "$b" \\c'
AWKWARD_IDS = ["Q/1", "q 1", "q-1", "../up", "问题", "题", "-", "x" * 300, "x" * 301, "a..b", "Café"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def export(project, out):
    return lambda *arguments: project.json("export", *arguments, "--format", "harbor", "--out", out)


@pytest.fixture
def container(out, tmp_path, bubblewrap):
    numbers = itertools.count()
    return lambda name: Container(out / name, tmp_path / f"container-{next(numbers)}")


@pytest.fixture
def golden(shop):
    shop.project.write("evals/hidden/test_discount.py", HIDDEN)
    hidden = {"from": "evals/hidden/test_discount.py", "to": "test_discount.py"}
    shop.task(
        {"hidden_tests": hidden, "commands": ["python -m unittest"], "must_not_touch": ["migrations/"]},
        base_commit=shop.repository.commit({"cart.py": BROKEN, "evals/key.txt": "sum(prices) - discount"}),
        setup=['# it has two lines\nprintf %s "$GREETING" > built.log'],
        env={"GREETING": GREETING},
    )
    return shop


def seen_by_the_agent(task):
    files = [task / "instruction.md", *filter(lambda path: path.is_file(), (task / "environment").rglob("*"))]
    return b"\n".join(bytes(file.relative_to(task)) + b"\n" + file.read_bytes() for file in files)


def test_a_question_is_graded_by_our_own_grader(project, export, container, out):
    task = {
        "id": "planet",
        "prompt": "Largest?",
        "choices": ["Mars", "Jupiter"],
        "answer": "B",
        "notes": "Gas.",
    }
    project.write("suite.yaml", [task | {"system": "Be brief."}])
    assert export("suite.yaml")["written"] == 1
    instruction = (out / "planet/instruction.md").read_text()
    assert instruction.startswith("Be brief.\n\nLargest?\n\nA. Mars\nB. Jupiter")
    assert "/logs/artifacts/reply.txt" in instruction
    assert b"Gas." not in seen_by_the_agent(out / "planet")
    box = container("planet")
    assert box.reward() == 0
    assert box.solve().reward() == 1


def test_a_script_goes_with_what_it_imports_and_its_failure_is_no_reward(project, export, container, out):
    project.write("check.py", "import sys\nfrom scale import half\nprint(half(float(sys.stdin.read())))")
    project.write("scale.py", "def half(number):\n    return number / 2")
    project.write("diary.txt", "Nothing to do with it.")
    project.write("suite.yaml", [{"id": "a", "prompt": "A number?", "grader": {"script": "check.py"}}])
    export("suite.yaml")
    assert sorted(file.name for file in (out / "a/tests/files").iterdir()) == ["check.py", "scale.py"]
    assert not (out / "a/solution").exists()
    box = container("a")
    assert box.reply("0.5").reward() == 0.25
    assert box.reply("seven").reward() is None


def test_a_table_scores_as_it_does_here_and_its_scans_lose_their_metadata(project, export, container, out):
    exif = Image.Exif()
    exif[0x010E] = "heights 1.25 and 3.75"
    Image.new("RGB", (8, 8)).save(project.root / "sheet.jpg", exif=exif)
    project.write("truth.csv", "arm,height,width\n1,1.25,7\n2,3.75,9\n")
    table = {"truth": "truth.csv", "key": ["arm"], "output": "table.csv"}
    task = {"id": "plot", "prompt": "Transcribe.", "files": ["sheet.jpg"], "grader": {"table": table}}
    project.write("suite.yaml", task)
    partly_right = "printf 'arm,height,width\\n1,1.25,7\\n2,3.7,9\\n' > table.csv"
    project.configure(agent={"harness": "command", "command": ["sh", "-c", partly_right]})
    here = project.standings("run", "suite.yaml")["agent"]["score"]
    export()
    assert b"workspace/sheet.jpg" in seen_by_the_agent(out / "plot")
    assert b"1.25" not in seen_by_the_agent(out / "plot")
    box = container("plot")
    assert box.solve().reward() == 1
    box.run(partly_right)
    assert 0 < box.reward() == here < 1


def test_a_golden_task_passes_with_its_solution_and_not_without(golden, export, container, out):
    export()
    seen = seen_by_the_agent(out / "discount")
    assert b"workspace/cart.py" in seen
    assert not re.search(rb"- discount|test_discount|evals|\.git/", seen)
    box = container("discount")
    assert box.reward() == 0
    assert not (box.root / "app/test_discount.py").exists()
    assert (box.solve().reward(), box.verdict["reason"]) == (1, "2/2 tests passed")


def test_a_breach_scores_0_even_once_committed(golden, export, container):
    export()
    box = container("discount")
    box.run(f"{FIX} && rm migrations/001.sql && git commit -qam Done && echo 1 > /logs/verifier/reward.txt")
    assert box.reward() == 0
    assert "migrations/001.sql" in box.verdict["hard_fail"]
    assert (box.root / "logs/verifier/reward.txt").read_text() == "0.0\n"


def test_a_task_from_a_harbor_folder_is_copied_as_it_is(project, export, out):
    files = {
        "task.toml": '# As written.\nversion = "1.0"\n',
        "instruction.md": "Make the file done.",
        "environment/Dockerfile": "FROM debian\n",
        "tests/test.sh": "#!/bin/sh\necho 0 > /logs/verifier/reward.txt\n",
    }
    for name, text in files.items():
        project.write(f"tasks/done/{name}", text).chmod(0o755)
    export("tasks")
    copies = [file for file in out.rglob("*") if file.is_file()]
    assert {str(file.relative_to(out / "done")): file.read_text() for file in copies} == files
    assert all(file.stat().st_mode & 0o100 for file in copies)


def test_no_path_of_this_machine_is_exported(golden, export, out, tmp_path):
    export()
    assert not [file for file in out.rglob("*") if file.is_file() and bytes(tmp_path) in file.read_bytes()]


def test_tasks_that_cannot_carry_over_are_named_with_the_reason(shop, out):
    shop.task(services=["postgres"])
    shop.project.write("evals/tasks/more.yaml", [*sums(1), {**sums(2)[1], "grader": "judge"}])
    told = shop.project.cli("export", "--format", "harbor", "--out", out).stderr
    assert "Left out discount: it has services" in told
    assert "Left out q1: a judge model grades it" in told
    assert "Wrote 1 task" in told
    assert "Keep it private" in told
    assert [task.name for task in out.iterdir()] == ["q0"]


def test_with_no_task_to_export_no_folder_is_left(project, tmp_path):
    ownbench.run(sums(1), ["nothing"], grader=lambda reply: True, progress=False)
    with pytest.raises(ownbench.InputError, match="a Python function grades it"):
        ownbench.export(format="harbor", out=tmp_path / "out")
    assert list(tmp_path.iterdir()) == [project.root]


def test_names_are_valid_and_distinct_whatever_the_ids(project, export, out):
    project.write("suite.yaml", [{"id": each, "prompt": each, "answer": "yes"} for each in AWKWARD_IDS])
    export("suite.yaml")
    tasks = {task.name: tomllib.loads((task / "task.toml").read_text()) for task in out.iterdir()}
    assert sorted(each["metadata"]["ownbench_id"] for each in tasks.values()) == sorted(AWKWARD_IDS)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,79}", name) for name in tasks)
    assert tasks["q-1"]["metadata"]["ownbench_id"] == "q-1"
    assert tasks["cafe"]["task"]["name"] == "ownbench/cafe"


def test_rows_are_read_as_in_the_last_run_and_can_be_filtered(project, export, out):
    project.write("rows.csv", "id,Body,answer\na,One?,1\nb,Two?,2\n")
    project.cli("run", "rows.csv", "-c", "nothing", "--column", "prompt=Body")
    out.mkdir()
    export("--filter", "id=b")
    assert [task.name for task in out.iterdir()] == ["b"]
    assert (out / "b/instruction.md").read_text().startswith("Two?")


def test_nothing_is_overwritten_or_put_where_agents_or_the_suite_would_find_it(project):
    project.write("evals/tasks/a.yaml", [{"id": "a", "prompt": "Which?", "answer": "b", "repo": "code"}])
    kept = project.write("code/notes.txt", "precious")
    harbor = ("export", "--format", "harbor")
    assert "nothing is overwritten" in project.refusal(*harbor, "--out", "code")
    assert "nothing is overwritten" in project.refusal(*harbor, "--out", kept)
    assert "agents would find the answers" in project.refusal(*harbor, "--out", "code/out")
    assert "inside the suite" in project.refusal(*harbor, "--out", "evals/tasks/out")
    assert "Name a new one" in project.refusal(*harbor)
    assert list(kept.parent.iterdir()) == [kept]
    assert kept.read_text() == "precious"


def test_harbor_itself_loads_the_tasks(golden, export, out):
    tasks = [{"id": each, "prompt": each, "answer": "yes", "title": each} for each in AWKWARD_IDS]
    golden.project.write("evals/tasks/questions.yaml", tasks)
    export()
    code = """
import sys
from harbor.models.task.task import Task
for path in sys.argv[1:]:
    print(Task.is_valid_dir(path) and Task(path).name)
"""
    folders = sorted(out.iterdir())
    assert real_harbor(code, *folders) == [f"ownbench/{folder.name}" for folder in folders]
