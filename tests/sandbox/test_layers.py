import pytest

from ownbench.sandbox.layers import underlying
from tests.support.boxes import in_a_box

NPM = "npm ci --ignore-scripts --no-audit --no-fund"


@pytest.mark.parametrize(
    ("command", "files", "shared"),
    [
        ("pip install -q pytest 'attrs>=23'", {}, True),
        ("python -m pip install pytest", {}, True),
        ("pip install -r needs.txt pytest", {"needs.txt": "# See https://example.com/\nsix==1\n"}, True),
        ("pip install -r needs.txt", {"needs.txt": "six\n-e .\n"}, False),
        ("pip install -r needs.txt", {"needs.txt": "-r more.txt\n"}, False),
        ("pip install -r needs.txt", {"needs.txt": "libs/cart\n"}, False),
        ("pip install -r needs/test.txt", {}, False),
        ("pip install -e .", {}, False),
        ("pip install cart.tgz", {}, False),
        ("pip install cart-1.0.tar.gz", {}, False),
        ("pip install six && make", {}, False),
        (NPM, {"package.json": "{}"}, True),
        (NPM, {"package.json": '{"workspaces": ["a"]}'}, False),
        (NPM, {"package.json": '{"dependencies": {"a": "file:a"}}'}, False),
        ("npm ci", {"package.json": "{}"}, False),
        ("go mod download", {"go.mod": "module a"}, True),
        ("go mod download", {"go.mod": "replace b => ./b"}, False),
    ],
)
def test_only_a_command_that_needs_no_code_is_shared(repository, command, files, shared):
    repository.commit(files)
    below = underlying(repository.workspace(setup=(command, "make", "pip install six")))
    assert below.setup == ((command,) if shared else ())


def test_other_dependencies_make_another_layer(repository):
    def layer(files):
        repository.commit(files)
        return underlying(repository.workspace(setup=(NPM,))).preparation()

    assert layer({"package.json": "{}"}) == layer({"a.js": ""}) != layer({"package-lock.json": "{}"})


def test_commits_with_the_same_dependencies_install_once_and_share_no_code(repository, bubblewrap):
    # A copy keeps a file's time, and a second install would not.
    look = "stat -c %y /env/python/lib/*/site-packages/six.py; grep -rlI 'secret-[o]f' /app /env"
    seen = []
    for files in ({"later.py": "secret-of-later"}, {"later.py": None, "earlier.py": "secret-of-earlier"}):
        repository.commit({**files, "needs.txt": "six\n"})
        result, _ = in_a_box(look, repository.workspace(setup=("pip install -r needs.txt",)))
        seen.append(result.log.splitlines())
    installed = seen[0][0]
    assert installed[:4].isdigit()
    assert seen == [[installed, "/app/later.py"], [installed, "/app/earlier.py"]]
