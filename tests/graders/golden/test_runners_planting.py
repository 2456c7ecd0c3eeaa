import pytest

from ownbench.graders.golden.runners import with_failing_test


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
