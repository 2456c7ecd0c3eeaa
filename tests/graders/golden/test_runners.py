"""Real runners in real boxes."""

import asyncio
import shutil

import pytest

from ownbench.graders.golden.runners import run_command, with_failing_test
from ownbench.records import Workspace
from ownbench.sandbox import Workspaces

pytestmark = pytest.mark.usefixtures("bubblewrap")

PYTHON = ("pip install -q --no-compile pytest pytest-xdist",)
WORD = "qzx7"


def run(files, *commands, setup=(), seconds=120, reports=()):
    async def in_a_box():
        workspaces = Workspaces("bubblewrap")
        try:
            async with workspaces.view(Workspace(setup=setup)) as view, view.box() as box:
                for path, content in files.items():
                    await box.write(path, content, 0o755)
                return [await run_command(box, each, seconds=seconds, reports=reports) for each in commands]
        finally:
            workspaces.close()

    return asyncio.run(in_a_box())


def planted(files, path):
    return files | {path: with_failing_test(path, files[path].encode(), WORD)}


def named(path, **tests):
    return {f"{path}::{name}": status for status, names in tests.items() for name in names.split(", ")}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


PYTEST_FILE = """
import subprocess, sys, pytest

@pytest.fixture
def bad_end():
    yield
    raise OSError

def test_good(): print("test_bad PASSED")
def test_bad(): assert 0
def test_teardown(bad_end): pass
def test_skip(): pytest.skip()
@pytest.mark.xfail
def test_xfail(): assert 0
@pytest.mark.parametrize("path", [__file__])
def test_path(path): pass

def test_subtests(subtests):
    for number in (0, 1):
        with subtests.test():
            assert number

def test_nested(tmp_path):
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
    assert subprocess.run([sys.executable, "-m", "pytest", tmp_path]).returncode == 1
    assert pytest.main([str(tmp_path)]) == 1
"""


@pytest.mark.parametrize(
    "line", ["cd sub && PYTHONPATH=src pytest {} && true", "python -I -m pytest -n1 {} sub"]
)
def test_pytest_reports_each_test(line):
    files = {"sub/test_a.py": PYTEST_FILE, "sub/test_broken.py": "import missing", "run.sh": ""}
    files["run.sh"] = line.format("--continue-on-collection-errors")
    [result] = run(planted(files, "sub/test_a.py"), "sh run.sh", setup=PYTHON)
    assert result.status == 1
    assert result.tests == {"sub/test_broken.py": "failed"} | named(
        "sub/test_a.py",
        passed="test_good, test_nested, test_path[sub/test_a.py]",
        failed=f"test_bad, test_teardown, test_subtests, test_{WORD}",
        skipped="test_skip, test_xfail",
    ), result.log


UNITTEST_FILE = """
import unittest

class A(unittest.TestCase):
    def test_good(self):
        with self.subTest(): pass
    def test_bad(self): self.fail()
    @unittest.skip("")
    def test_skip(self): pass
    @unittest.expectedFailure
    def test_xfail(self): self.fail()
    def test_subtests(self):
        for number in (0, 1):
            with self.subTest(number): self.assertTrue(number)
    def test_nested(self):
        unittest.TextTestRunner().run(unittest.TestSuite([unittest.FunctionTestCase(lambda: 1 / 0)]))

class B(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError
    def test_teardown(self): pass

if __name__ == "__main__":
    unittest.main()
"""


def test_unittest_reports_each_test_under_the_names_that_pytest_gives():
    files = planted({"t/test_a.py": UNITTEST_FILE, "t/test_broken.py": "def ("}, "t/test_a.py")
    expected = named(
        "t/test_a.py",
        passed="A::test_good, A::test_nested",
        failed=f"A::test_bad, A::test_subtests, B::test_teardown, Test{WORD.title()}::test_{WORD}",
        skipped="A::test_skip, A::test_xfail",
    )
    *alone, found, by_name = run(
        files,
        "python t/test_a.py",
        "pytest t/test_a.py",
        "$(realpath $(command -v python)) t/test_a.py",
        "PYTHONPATH=. python -m unittest discover -s t",
        "python -m unittest t.test_a t.test_broken",
        setup=PYTHON,
    )
    assert [result.tests for result in alone] == [expected] * 3
    assert found.tests == expected | {"t/test_broken.py": "failed"}
    assert by_name.status == 1


def test_of_two_runs_in_one_line_the_worst_counts_and_a_test_that_never_ends_has_failed():
    source = "import os\ndef test_a(): assert os.getenv('A')\ndef test_b(): os._exit(0)\ndef test_c(): pass"
    [result] = run({"test_a.py": source}, "pytest; A=1 pytest", setup=PYTHON)
    assert (result.status, result.tests) == (0, named("test_a.py", failed="test_a, test_b"))


def test_a_command_that_is_no_runner_gives_its_status_and_its_own_output():
    files = {"sitecustomize.py": "print('mine')"}
    line = "PYTHONPATH=$PYTHONPATH:. python -c \"import unittest; print('1 passed'); exit(3)\""
    [result] = run(files, line)
    assert (result.status, result.tests, result.log) == (3, {}, "mine\n1 passed")
