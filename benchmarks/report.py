"""How long `report` and `compare` take on a large store, and how much memory.

python benchmarks/report.py [--configs 10] [--tasks 20000] [--attempts 5]

The trials are made up, and are written as a run writes them: interleaved, with usage, cost and a grade each.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from measuring import measure


def fill(folder: Path, configs: int, tasks: int, attempts: int) -> None:
    from ownbench import records as r
    from ownbench.harnesses import prompt_keys
    from ownbench.store import open_store

    dice = random.Random(0)
    suite = [
        r.Task(id=f"q{n}", prompt=f"{n} + 1?", grading=r.Grading("number"), category=f"kind {n % 12}")
        for n in range(tasks)
    ]
    setups = [r.Config(name=f"c{n}", model=f"ollama/m{n}", price=r.Price(1, 4)) for n in range(configs)]
    entrants = tuple(r.Entrant(config=config, fingerprint=config.fingerprint()) for config in setups)
    info, now = r.SuiteInfo(name="large", version="1"), datetime.now(UTC)
    run = r.Run(
        id="r", command="run", started=now, suite=info, entrants=entrants, attempts=attempts, versions={}
    )
    keys, ease = prompt_keys(suite, setups[0]), [dice.random() for _ in suite]
    with open_store(folder / ".ownbench", create=True) as store:
        store.runs.start(run, suite)
        trials, grades = [], []
        for attempt, task, rank in product(range(1, attempts + 1), range(tasks), range(configs)):
            config, when = setups[rank], time.time()
            where = run.id, config.name, suite[task].id, entrants[rank].fingerprint, "", keys[task], attempt
            usage = r.Usage(dice.randrange(2000), dice.randrange(2000))
            spent = dice.random(), usage, r.cost_of(usage, config.price)
            trial = r.Trial(r.new_id(), *where, when, r.Outcome.OK, *spent, config.model, None, None)
            verdict = r.Verdict(float(dice.random() < ease[task] * (1 - rank / configs / 4)), "made up")
            trials.append((trial, r.Transcript(output="42")))
            grades.append(r.Grade(r.new_id(), trial.id, "", "number", when, verdict))
            if len(trials) == 2000:
                store.trials.add(trials, grades)
                trials, grades = [], []
        store.trials.add(trials, grades)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("--configs", 10), ("--tasks", 20_000), ("--attempts", 5)):
        parser.add_argument(name, type=int, default=usual)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
            apart.submit(fill, folder, given.configs, given.tasks, given.attempts).result()
        print(f"{given.configs * given.tasks * given.attempts:,} trials")
        for command in (["report"], ["report", "--points", "dynamic"], ["compare", "c0", "c1"]):
            took = measure([sys.executable, "-m", "ownbench", *command, "--json"], folder)
            if command[0] == "report":
                counted = sum(each["trials"] for each in json.loads(took.stdout)["configs"])
                assert counted == given.configs * given.tasks * given.attempts
            print(
                f"{' '.join(command):24} {took.wall_seconds:5.2f} s  "
                f"{took.cpu_seconds:5.2f} CPU-s  {took.peak_mib:4.0f} MiB"
            )


if __name__ == "__main__":
    main()
