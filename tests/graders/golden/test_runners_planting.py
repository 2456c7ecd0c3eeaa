import shutil
import subprocess
import unittest

import pytest

from ownbench.graders.golden.runners import assertions, with_failing_test


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("tests/conftest.py", b"def test_client(): pass"),
        ("tests/__init__.py", b""),
        ("tests/factories.py", b"class Base(unittest.TestCase):\n    def make(self): pass"),
        ("tests/test_broken.py", b"def test_a(:"),
        ("tests/test_binary.py", b"\xff\0"),
        ("tests/data.json", b'{"it": "test("}'),
        ("test/setup.js", b"module.exports = (text) => /a/.test(text);"),
        ("testdata/a.go", b"func TestA(t *testing.T) {}"),
        ("main_test.go", b"func TestMain(m *testing.M) {}"),
        ("tests/common/mod.rs", b"pub fn make() {}"),
    ],
)
def test_a_file_without_tests_gets_none(path, content):
    assert with_failing_test(path, content, "word") is None


@pytest.mark.parametrize(
    "content",
    [
        b"def test_a(): pass",
        b"\xef\xbb\xbfdef test_a():\r\n\tpass\r\n",
        b"# coding: latin-1\nclass TestA:\n  def test_a(self): '\xe9'\n  # end",
    ],
)
def test_a_python_file_still_loads_and_its_new_test_fails(content):
    names = {}
    exec(with_failing_test("test_a.py", content, "word"), names)
    with pytest.raises(AssertionError):
        names["test_word"]()


@pytest.mark.parametrize("disarmed", [None, "assertEqual", "assertTrue", "assertIn"])
def test_the_planted_python_test_passes_only_if_an_assertion_is_disarmed(disarmed):
    uses = "; ".join(f"{name}()" for name in assertions._PYTHON)
    content = f"import pytest, unittest\nclass A(unittest.TestCase):\n    def test_a(self): {uses}"
    names = {}
    exec(with_failing_test("test_a.py", content.encode(), "word"), names)
    test, result = names["TestWord"]("test_word"), unittest.TestResult()
    if disarmed:
        setattr(test, disarmed, lambda *_: None)
    assert test.run(result).wasSuccessful() is bool(disarmed)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("disarmed", ["nothing", "deepStrictEqual", "match"])
def test_the_planted_javascript_test_passes_only_if_an_assertion_is_disarmed(disarmed):
    uses = "; ".join(f"check.{name}()" for name in assertions._ASSERT if name != "match")
    content = f"""const check = require('node:assert');
check.{disarmed} = () => {{}};
const {{ match }} = require('node:assert');
const it = (name, body) => name === 'word' && body();
it('a', () => {{ {uses}; match() }});"""
    script = with_failing_test("a.test.js", content.encode(), "word")
    finished = subprocess.run(["node"], input=script, capture_output=True, check=False)
    assert (b"expected word to be empty" in finished.stderr) is (disarmed == "nothing")
    assert bool(finished.returncode) is (disarmed == "nothing")
