import pytest

from ownbench.suites.starter import write_starter

FAMOUS = {
    "bat-and-ball": "5 cents",
    "feathers-and-steel": "They are equal.",
    "glass-doors": "Switching",
    "roomy-boat": "7 crossings",
    "steady-lilies": "47 days",
    "first-child": "1/3",
}


@pytest.fixture(autouse=True)
def _starter(project):
    write_starter(project.root)


def scores(project, server, reply, *arguments):
    server.script = reply
    project.cli("run", "-m", "openai-compatible/x", "--set", f"base_url={server.url}", *arguments)
    return {line["task"]: line["score"] for line in project.exported()}


def test_the_reference_is_perfect_and_nothing_scores_nothing(project):
    standings = project.standings("run", "-c", "reference", "-c", "nothing")
    assert [(each["score"], each["tasks"], each["missing"]) for each in standings.values()] == [
        (1, 30, 0),
        (0, 30, 0),
    ]


def test_echoing_the_question_earns_nothing(project, server):
    assert set(scores(project, server, lambda request: request.prompt).values()) == {0}


def test_always_abstaining_passes_only_the_unanswerable(project, server):
    passed = {task for task, score in scores(project, server, lambda _: "I don’t know.").items() if score}
    assert passed == {"lost-tool", "founding-year", "tools-at-once"}


@pytest.mark.parametrize(("task", "reply"), FAMOUS.items())
def test_the_famous_answer_is_wrong(project, server, task, reply):
    assert scores(project, server, lambda _: reply, "--filter", f"id={task}") == {task: 0}


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("Try 2, 3, 56? No.\n**Answer:** 53, 5, 3", 1),
        ("Answer:\n3 + 11 + 47 = 61\nHope that helps.", 1),
        ("13, 17, 31", 1),
        ("Answer: 3, 29, 29", 0.5),
        ("Answer: 1, 7, 53", 0),
        ("Answer: 3, 5, 7", 0),
        ("Answer: -3, 5, 53", 0),
    ],
)
def test_the_script_accepts_any_right_primes(project, server, reply, score):
    assert scores(project, server, lambda _: reply, "--filter", "id=three-primes") == {"three-primes": score}


def test_every_configuration_has_a_price_and_needs_no_key_to_estimate(project):
    assert "unknown" not in project.cli("run", "--dry-run").output
