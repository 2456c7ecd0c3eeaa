from datetime import datetime

import pytest
import yaml

from tests.support.project import add_up, sums

KEYS = "run task config attempt hidden_tests rubric hard_fail wall_minutes interventions cost notes"
BY_HAND = """\
- {run: 2025-03-01, task: rounding, config: ide, attempt: 1, hidden_tests: pass, rubric: 4, hard_fail: false,
   wall_minutes: 12, interventions: 2, cost: $0.40, notes: Needed a nudge}
- {run: 2025-03-01, task: rounding, config: ide, attempt: 2, hidden_tests: 7/7, hard_fail: edited a migration}
- {run: 2025-03-01, task: renewal, config: ide, attempt: 1, hidden_tests: 6/7, rubric: null, hard_fail: no}
- {run: 2025-03-02, task: search, config: ide, attempt: 1, hidden_tests: true}
- {run: 2025-03-02, task: review, config: ide, attempt: 1, hidden_tests: null}
"""


@pytest.fixture
def ran(project, server):
    server.script = lambda request: "a secret reply" if "is 1 " in request.prompt else add_up(request)
    project.configure(a=server.config(price={"input": 1, "output": 2}, tags=["open", "small"]))
    odd = {"id": "=007", "prompt": "What is 8 + 1?", "answer": 9, "points": 3, "category": "none"}
    project.write("suite.yaml", [*sums(2, category="sums"), odd])
    project.cli("run", "suite.yaml", "-c", "a", "-c", "nothing", "--attempts", 2)


def test_the_log_has_an_entry_for_each_trial_and_no_prompt_or_reply(project, ran):
    project.cli("export", "--format", "yaml", "--out", "log/")
    text = (project.root / "log" / f"{datetime.now().astimezone().date()}-suite.yaml").read_text()
    entries = yaml.safe_load(text)
    assert len(entries) == 12
    assert all(list(entry)[:11] == KEYS.split() for entry in entries)
    assert "What is" not in text
    assert "secret" not in text
    project.cli("export", "--out", "again.yml")
    assert (project.root / "again.yml").read_text() == text


@pytest.mark.parametrize("name", ["out.yaml", "out.jsonl", "out.csv", "out.json"])
def test_an_export_imports_with_the_same_leaderboard_and_is_not_doubled(project, ran, monkeypatch, name):
    def leaderboard():
        keys = "name model harness tags baseline score interval points trials missing pass_hat groups"
        lines = project.json("report")["configs"]
        return [[*map(each.get, keys.split()), round(each["cost_usd"], 9)] for each in lines]

    before = leaderboard()
    project.cli("export", "--out", name)
    assert project.json("import", name)["runs"] == []
    monkeypatch.setenv("OWNBENCH_STORE", str(project.root / "other"))
    assert project.json("import", name)["new_trials"] == 12
    assert project.json("import", name)["runs"] == []
    assert leaderboard() == before
    assert "=007" in {line["task"] for line in project.exported()}


def test_a_log_typed_by_hand_imports(project):
    project.cli("import", project.write("log.yaml", BY_HAND))
    standing = project.standings("report")["ide"]
    assert [standing[key] for key in ("score", "trials", "missing", "hard_fails")] == [0.5, 4, 1, 1]
    entries = yaml.safe_load(project.cli("export", "--format", "yaml").stdout)
    (first,) = (entry for entry in entries if entry["notes"])
    assert [first[key] for key in KEYS.split()[4:]] == ["pass", 4, False, 12, 2, 0.4, "Needed a nudge"]


def test_a_later_run_in_the_same_log_is_a_new_series(project):
    later = "- {run: 2025-04-01, task: renewal, config: ide, attempt: 1, hidden_tests: 7/7}\n"
    project.cli("import", project.write("log.yaml", later + BY_HAND))
    assert project.json("compare", "ide", "ide@previous")["a_better"] == ["renewal"]
    assert project.json("import", "log.yaml")["runs"] == []


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{task: x, config: a, hiden_tests: pass}", 'log.yaml:7: unknown key "hiden_tests". Did you mean'),
        ("{task: x, config: a, hidden_tests: 8/7}", 'log.yaml:7: hidden_tests cannot be "8/7"'),
        ("just words", 'each entry must be "key: value" pairs'),
    ],
)
def test_a_slip_in_a_log_is_refused(project, entry, said):
    assert said in project.refusal("import", project.write("log.yaml", f"{BY_HAND}- {entry}\n"))
