"""Running a stage's tests on what an agent left, and reading the reward that they write."""

import contextlib
import json
import math
from collections.abc import Mapping
from statistics import fmean

from ownbench.records import Record, Workspace
from ownbench.records.machine import Stage, State
from ownbench.sandbox.box import Box
from ownbench.sandbox.machines.pool import Machines
from ownbench.sandbox.machines.room import REWARDS, TESTS
from ownbench.sandbox.machines.variables import redacted, secrets_of
from ownbench.sandbox.output import shortened
from ownbench.text import excerpt

MAIN = "reward"
_KEPT_LOG = 1 << 16


class Reward(Record, frozen=True, kw_only=True):
    values: Mapping[str, float] = {}
    """With the score under `MAIN`, unless there is a `problem`."""
    problem: str | None = None
    log: str = ""
    refused: tuple[str, ...] = ()
    """Changes that the image would not have allowed, which the tests did not see."""

    def falls_short(self, stage: Stage) -> bool:
        wanted = stage.min_reward.items()
        return not self.problem and any(self.values.get(key, -math.inf) < least for key, least in wanted)


async def verify(machines: Machines, workspace: Workspace, stage: Stage, state: State) -> Reward:
    """In a machine of its own, which the agent has never been in."""
    assert stage.tests
    assert workspace.machine
    async with machines.room(workspace, verifying=True, network=stage.tests.network) as room:
        refused = await room.restore(state)
        await room.box.run(f"rm -rf {REWARDS}/*; mkdir -p {REWARDS}", seconds=None, folder="/")
        finished = await room.run_script(stage.tests, TESTS, "test.sh")
        as_json, as_text = await _written(room.box, "reward.json"), await _written(room.box, "reward.txt")
    secrets = secrets_of(workspace.machine.host_variables)
    log = redacted(finished.log, secrets)
    values = _values(as_json, as_text)
    if finished.breach:
        problem: str | None = f"test.sh used {finished.breach}"
    elif as_json is None and as_text is None:
        last_words = excerpt(log.rpartition("\n")[2], 200) or f"status {finished.status}"
        problem = f"test.sh wrote no reward to {REWARDS}: {last_words}"
    elif MAIN not in values:
        problem = (
            f'the reward is "{excerpt(redacted(as_text or as_json or "", secrets))}", which is not a number'
        )
    else:
        problem = (
            None if 0 <= values[MAIN] <= 1 else f"the reward is {values[MAIN]:g}, which is not from 0 to 1"
        )
    return Reward(values=values, problem=problem, log=shortened(log, _KEPT_LOG), refused=tuple(refused))


async def _written(box: Box, name: str) -> str | None:
    try:
        return (await box.read(f"{REWARDS}/{name}")).decode("utf-8-sig", errors="replace")
    except OSError:
        return None


def _values(as_json: str | None, as_text: str | None) -> dict[str, float]:
    """Harbor allows only numbers in reward.json. Real tasks also put a whole report there."""
    given = _parsed(as_json)
    named = given if isinstance(given, Mapping) else {} if given is None else {MAIN: given}
    values = {key: number for key, value in named.items() if (number := _number(value)) is not None}
    is_flat = bool(values) and len(values) == len(named)
    if MAIN in named:
        return values
    if not (is_flat and len(values) == 1) and (plain := _number(as_text)) is not None:
        return values | {MAIN: plain}
    is_scores = len(values) == 1 or all(0 <= value <= 1 for value in values.values())
    return values | {MAIN: fmean(values.values())} if is_flat and is_scores else values


def _parsed(text: str | None) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text or "")
    return None


def _number(value: object) -> float | None:
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and math.isfinite(number := float(value)):
            return number
    return None
