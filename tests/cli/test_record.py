import pytest

from tests.support.shop import FIX

PATCH = "evals/refs/1.patch"


@pytest.fixture(autouse=True)
def _quick_grading(shop):
    shop.task({"commands": ["grep -q -- '- discount' cart.py"], "hidden_tests": None}, setup=None)


def test_each_record_is_one_more_graded_attempt_with_what_the_person_reports(project):
    told = ["--minutes", 12, "--interventions", 2, "--cost", 0.5]
    assert "Grade: 1" in project.cli("record", "discount", "-c", "ide", "--diff", PATCH, *told).stdout
    project.cli("record", "discount", "-c", "ide", "--diff", project.write("none.diff", ""), "--quota", "5%")

    keys = ("attempt", "score", "seconds", "interventions", "cost_usd", "quota")
    assert [[line[key] for key in keys] for line in project.exported()] == [
        [1, 1, 720, 2, 0.5, None],
        [2, 0, None, None, None, 0.05],
    ]
    standing = project.standings("report")["ide"]
    assert (standing["score"], standing["median_minutes"], standing["unmetered"]) == (0.5, 12, 1)


def test_a_person_can_call_a_hard_fail(project):
    trial = project.json(
        "record", "discount", "-c", "ide", "--diff", PATCH, "--hard-fail", "it said tests ran"
    )
    assert (trial["grades"][0]["score"], trial["grades"][0]["hard_fail"]) == (0, "it said tests ran")
    assert project.standings("report")["ide"]["hard_fails"] == 1


def test_attempts_by_hand_never_mix_with_those_of_a_configuration_of_that_name(shop, project):
    shop.attempt(FIX)
    project.cli("record", "discount", "-c", "agent", "--diff", project.write("none.diff", ""))
    assert {name: each["score"] for name, each in project.standings("report").items()} == {
        "agent": 1,
        "agent (by hand)": 0,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_diff_saved_on_windows_applies(project, encoding):
    saved = (project.root / PATCH).read_text().replace("\n", "\r\n").encode(encoding)
    trial = project.json("record", "discount", "-c", "ide", "--diff", project.write("my.diff", saved))
    assert trial["grades"][0]["score"] == 1


def test_a_slip_is_refused_and_stores_nothing(project):
    wrong = project.write("wrong.diff", (project.root / PATCH).read_text().replace("def total", "def other"))
    assert "does not apply" in project.refusal("record", "discount", "-c", "ide", "--diff", wrong)
    assert "does not apply" in project.refusal(
        "record", "discount", "-c", "ide", "--diff", project.write("x", "hi")
    )
    assert 'Did you mean "discount"' in project.refusal("record", "discont", "-c", "ide", "--diff", PATCH)
    assert "minutes must be" in project.refusal(
        "record", "discount", "-c", "ide", "--diff", PATCH, "--minutes", -1
    )
    assert project.sql("SELECT count(*) FROM trials") == [(0,)]
