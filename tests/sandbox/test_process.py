import asyncio
import os
import select
import sys

import pytest

from ownbench.sandbox import Finished, run_process

ENV = {"PATH": os.environ["PATH"]}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture
def shell(tmp_path):
    def start(script, seconds=20, **options):
        return run_process(["bash", "-c", script], cwd=tmp_path, env=ENV, seconds=seconds, **options)

    return start


@pytest.fixture
def lifeline(tmp_path):
    """A named pipe, which reads as ended once every process that holds it is dead."""
    os.mkfifo(tmp_path / "lifeline")
    pipe = os.open(tmp_path / "lifeline", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda: os.read(pipe, 9) if select.select([pipe], [], [], 5)[0] else None
    os.close(pipe)


def test_input_output_and_status_pass_through(shell):
    finished = asyncio.run(shell(r"cat; printf '\377' >&2; exit 3", stdin="é".encode()))
    assert finished == Finished(3, "é", "\ufffd")


def test_the_environment_is_exactly_the_one_given(tmp_path):
    finished = asyncio.run(run_process(["/usr/bin/env"], cwd=tmp_path, env={"ONLY": "this"}, seconds=20))
    assert finished.stdout == "ONLY=this\n"


def test_a_missing_program_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        asyncio.run(run_process([str(tmp_path / "absent")], cwd=tmp_path, env=ENV, seconds=20))


def test_input_that_is_never_read_does_not_block(shell):
    assert asyncio.run(shell("echo done", stdin=b"x" * 5_000_000)) == Finished(0, "done\n", "")


def test_long_output_keeps_its_start_and_its_end(shell):
    finished = asyncio.run(shell("printf start; head -c 3000000 /dev/zero; printf 'end.\n'", output_limit=10))
    assert finished.stdout == "start\n[3,000,000 bytes left out]\nend.\n"


@pytest.mark.parametrize(
    "child",
    [
        "sleep 30",
        "(trap '' TERM; sleep 30 & wait)",
        pytest.param("set -m; sleep 30", marks=linux_only),
        pytest.param("setsid sleep 30", marks=linux_only),
    ],
)
def test_the_time_limit_ends_the_whole_tree_and_keeps_the_output(shell, lifeline, child):
    finished = asyncio.run(shell(f"exec 3>lifeline; {child} & echo started; wait", seconds=0.5))
    assert (finished.status, finished.stdout) == (None, "started\n")
    assert lifeline() == b""


@pytest.mark.parametrize("child", ["sleep 30", pytest.param("set -m; sleep 30", marks=linux_only)])
def test_a_background_child_that_holds_the_pipes_ends_with_its_parent(shell, lifeline, child):
    assert asyncio.run(shell(f"exec 3>lifeline; {child} & echo done")) == Finished(0, "done\n", "")
    assert lifeline() == b""


@pytest.mark.parametrize("turns", [2, 50], ids=["while starting", "while running"])
def test_cancelling_ends_the_tree(shell, lifeline, turns):
    async def cancel_once_started():
        running = asyncio.create_task(shell("exec 3>lifeline; (sleep 9; echo late >&3) & echo up >&3; wait"))
        for _ in range(turns):
            await asyncio.sleep(0)
        assert lifeline() == b"up\n"
        running.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_once_started())
    assert lifeline() == b""
