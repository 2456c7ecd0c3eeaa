import random
from datetime import UTC, datetime

import pytest

from ownbench.records import (
    AUDIT,
    ColumnCount,
    Grade,
    Outcome,
    Result,
    Run,
    SuiteInfo,
    TableCounts,
    Transcript,
    Trial,
    Usage,
    Verdict,
)
from ownbench.store import Keys, open_store

TASKS = [f"task {n}" for n in range(50)]
JUDGE = Transcript(output="?", request=b"{}")


def some_trial(dice, number):
    outcome = dice.choice(list(Outcome))
    usage = dice.choice([None, Usage(number, 2, 3, 4, 1, 1), Usage(5, billed_usd=0.25)])
    where = dice.choice("ab"), "", dice.choice([*TASKS, "gone"])
    figures = dice.choice([None, 1.5]), usage, dice.choice([None, dice.random()])
    served = dice.choice([None, "m1", "m2"]), dice.choice([None, "host"])
    error = None if outcome.counts else f"error {number}"
    return Trial(f"{number:016x}", "run", "", "", *where, 1, number, outcome, *figures, *served, error)


def some_grade(dice, trial):
    verdict = Verdict(
        dice.choice([None, 0, 1 / 3, 1]),
        f"reason {dice.random()}",
        abstained=dice.random() < 0.2,
        hard_fail=dice.choice([None, "tampered"]),
        flags=dice.choice([(), ("odd",)]),
        cost_usd=dice.choice([None, 0.5]),
        transcript=dice.choice([None, JUDGE]),
        table=dice.choice([None, TableCounts(columns={"a": ColumnCount(1, 2)}, rows=2)]),
    )
    key, grader = dice.choice([("now", "judge"), ("now", "judge"), ("before", "judge"), ("audit", AUDIT)])
    return Grade(f"{dice.getrandbits(64):x}", trial.id, key, grader, dice.random(), verdict)


def plainly(trial, grades):
    present, audited = Verdict(None, trial.error), Verdict(None, "")
    for grade in sorted(grades, key=lambda grade: grade.graded):
        verdict = grade.verdict
        undoes_paid_grade = verdict.transcript and verdict.score is None and present.score is not None
        if grade.key == "now" and not undoes_paid_grade:
            present = verdict
        elif grade.grader == AUDIT and verdict.score is not None:
            audited = verdict
    paid = [each.verdict.cost_usd for each in grades if each.verdict.cost_usd is not None]
    return Result(
        trial.id,
        **{name: getattr(trial, name) for name in Result.__struct_fields__[1:9]},
        score=present.score,
        abstained=present.abstained,
        hard_fail=bool(present.hard_fail),
        flagged=bool(present.flags or audited.flags),
        problem=present.reason if present.score is None else None,
        judged=any(each.verdict.transcript for each in grades),
        judge_cost_usd=sum(paid) if paid else None,
        table=present.table,
    )


@pytest.mark.parametrize(("count", "is_packed"), [(500, False), (10_000, True)])
def test_trials_read_back_with_the_grade_that_holds_whether_packed_or_not(project, count, is_packed):
    dice = random.Random(0)
    trials = [some_trial(dice, number) for number in range(count)]
    grades = {trial.id: [some_grade(dice, trial) for _ in range(dice.randrange(4))] for trial in trials}
    later = [grade for each in grades.values() for grade in each]
    dice.shuffle(later)
    suite = SuiteInfo(name="s", version="1")
    run = Run(
        id="run", command="run", started=datetime.now(UTC), suite=suite, entrants=(), attempts=1, versions={}
    )
    with open_store(project.root / ".ownbench", create=True) as store:
        store.runs.start(run, [])
        for start in range(0, len(trials), 1000):
            store.trials.add([(trial, Transcript()) for trial in trials[start : start + 1000]])
        for start in range(0, len(later), 1000):
            store.trials.add(grades=later[start : start + 1000])
        frame = store.trials.frame(("a", ""), Keys(TASKS, ["now"] * len(TASKS)))

    wanted = [trial for trial in trials if trial.fingerprint == "a" and trial.prompt_key in TASKS]
    assert list(frame.results()) == [plainly(trial, grades[trial.id]) for trial in wanted]
    assert [TASKS[position] for position in frame.task] == [trial.prompt_key for trial in wanted]
    assert len(project.sql("SELECT DISTINCT kind FROM packs")) == 2 * is_packed
