import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from PIL import Image

import ownbench
from tests.support.browser import GUEST, OWNER, serving
from tests.support.guests import Guest
from tests.support.project import sums

WORDS = {"alpha-one": "apple", "beta-two": "berry", "gamma-three": "melon"}


@pytest.fixture
def run(project, server):
    """Each configuration answers with its own word and the prompt, unless the script is replaced."""
    server.script = lambda request: f"{WORDS[request.model]} {request.prompt}"

    def run(tasks, *names, **settings):
        project.write("sums.yaml", sums(tasks))
        project.configure(**{name: server.config(f"openai-compatible/{name}", **settings) for name in WORDS})
        project.cli("run", "sums.yaml", *(f"-c{name}" for name in names))

    return run


def for_apples(left, right):
    return "left" if "apple" in left else "right" if "apple" in right else "tie"


def test_a_person_votes_by_mouse_and_keyboard_and_the_owner_sees_ratings(run, server, site, browser):
    server.script = lambda request: f"{WORDS[request.model]} <img src=x onerror=alert(1)>"
    run(3, "alpha-one", "beta-two")
    tab = browser.open(site.link(GUEST))
    tab.get_by_label("Your name").fill("Voter 1")
    tab.keyboard.press("Enter")
    assert "<img src=x" in tab.inner_text("#left")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Both bad").click()
    tab.goto(site.link(GUEST))
    tab.get_by_text("1 vote as Voter 1").wait_for()
    tab.wait_for_load_state()
    for key in ("a" if "apple" in tab.inner_text("#left") else "b", "s"):
        with tab.expect_navigation():
            tab.keyboard.press(key)
    assert "No pair is waiting" in tab.inner_text("main")
    best = ownbench.arena().configs[0]
    assert (best.name, best.wins, best.both_bad, best.losses) == ("alpha-one", 1, 1, 0)
    tab.goto(site.link(OWNER) + "ratings")
    assert tab.locator(".track").count() == 4
    assert "none is named until each has votes on 10 tasks" in tab.inner_text(".verdict")


def test_pairs_cover_configurations_and_tasks_evenly_and_come_once_and_never_from_a_baseline(run, site):
    run(6, *WORDS, "reference", "nothing")
    seen = Guest(site, "Voter 1").vote_on_all(lambda *_: "tie")
    pairs = [frozenset(answer[:5] for answer in pair) for pair in seen]
    tasks = [left[5:] for left, _ in seen]
    assert len(seen) == len(set(zip(pairs, tasks, strict=True))) == 18
    assert sorted(Counter(pairs[:6]).values()) == [2, 2, 2]
    assert len(set(tasks[:6])) == 6
    assert Guest(site, " voter  1").pair() is None


def test_either_answer_may_come_first(run, site):
    run(1, "alpha-one", "beta-two")
    assert {Guest(site, f"Voter {n}").pair()[1][:5] for n in range(24)} == {"apple", "berry"}


def test_nothing_in_the_page_tells_whose_answers_they_are(project, run, server, site):
    server.script = lambda request: f"<think>pondering</think>I am {request.model}, made by OpenAI."
    run(1, "alpha-one", "beta-two")
    page = Guest(site, "Voter 1").page("arena")
    assert page.count("I am [name]") == 2
    telling = [cell for row in project.sql("SELECT id, run, fingerprint FROM trials") for cell in row]
    assert not re.findall("|".join([*telling, *WORDS, "OpenAI", "pondering"]), page)


def test_a_ticket_outlives_reloads_and_restarts_and_counts_once(run):
    run(5, "alpha-one", "beta-two")
    with serving() as site, ThreadPoolExecutor(4) as tabs:
        (pair,) = set(tabs.map(lambda _: Guest(site, "Voter 1").pair(), range(4)))
    with serving() as site:
        voter = Guest(site, "Voter 1")
        assert voter.pair() == pair
        counted = [voter.vote(pair[0], choice)["counted"] for choice in (for_apples(*pair[1:]), "tie")]
        assert counted == [True, False]
        assert "not drawn here" in voter.vote("0123456789abcdef", "left")["error"]
    assert [(each.wins, each.ties) for each in ownbench.arena().configs] == [(1, 0), (0, 0)]


def test_votes_follow_a_rename_but_not_a_change(project, run, server, site):
    run(12, "alpha-one", "beta-two")
    Guest(site, "Voter 1").vote_on_all(for_apples)
    assert "Voters prefer alpha-one" in project.cli("review", "arena").stdout
    project.configure(renamed=server.config("openai-compatible/alpha-one"))
    project.cli("run", "sums.yaml")
    assert project.json("review", "arena", "sums.yaml")["winner"] == "renamed"
    run(12, "beta-two", temperature=0.5)
    after = project.json("review", "arena")
    assert (after["votes"], after["configs"]) == (0, [])
    assert after["notes"] == ["Left out, since their configuration or task has changed: 12 votes."]
    assert Guest(site, "Voter 1").pair()


def test_a_lead_that_comes_from_a_taste_for_length_is_not_a_win_with_style_held_equal(run, server, site):
    def script(request):
        is_usual = int(request.prompt.split()[2]) % 7 > 0
        return "word " * (30 if is_usual == (request.model == "alpha-one") else 10)

    server.script = script
    run(28, "alpha-one", "beta-two")
    Guest(site, "Voter 1").vote_on_all(lambda left, right: "left" if len(left) > len(right) else "right")
    arena = ownbench.arena()
    assert (arena.winner, arena.controlled_winner) == ("alpha-one", None)
    length, *formatting = arena.effects
    assert length.interval[0] > 0
    assert {each.points for each in formatting} == {None}


def test_a_style_that_only_one_configuration_has_cannot_be_held_equal(run, server, site):
    server.script = lambda request: "**apple**" if request.model == "alpha-one" else "a berry!!"
    run(12, "alpha-one", "beta-two")
    Guest(site, "Voter 1").vote_on_all(lambda *_: "tie")
    assert "can hardly tell style from substance" in ownbench.arena().notes[0]


def test_groups_that_no_vote_joins_are_not_compared(project, site):
    project.write("sums.yaml", sums(2))
    for task, names in (("q0", "ab"), ("q1", "cd")):
        configs = {name: {"function": str.upper, "version": name} for name in names}
        ownbench.run("sums.yaml", configs, filters=[f"id={task}"], progress=False)
    Guest(site, "Voter 1").vote_on_all(lambda *_: "left")
    arena = ownbench.arena()
    assert {each.name: each.group for each in arena.configs} == {"a": 1, "b": 1, "c": 2, "d": 2}
    assert "cannot be compared" in arena.verdict[0]


def test_a_voter_gets_the_tasks_pictures_by_their_ticket(project, server, site):
    Image.new("RGB", (30, 20)).save(project.root / "sheet.png")
    project.write("sums.yaml", sums(1, files=["sheet.png"]))
    project.configure(one=server.config(), two=server.config(temperature=1))
    project.cli("run", "sums.yaml")
    (path,) = re.findall(r'<img src="/[^/]+/(arena/[^"]+)"', Guest(site, "Voter 1").page("arena"))
    with urlopen(site.link(GUEST) + path) as reply:
        assert Image.open(reply).size == (30, 20)


def test_agents_diffs_are_shown_without_their_tools_files(project, shop, site):
    scripts = {
        "one": "echo pear > cart.py; mkdir .claude; echo x > .claude/notes",
        "two": "echo plum > cart.py",
    }
    project.configure(
        **{name: {"harness": "command", "command": ["sh", "-c", each]} for name, each in scripts.items()}
    )
    project.cli("run")
    voter = Guest(site, "Voter 1")
    assert set(re.findall("pear|plum|claude", " ".join(voter.pair()[1:]))) == {"pear", "plum"}
    assert voter.tasks() == []


def test_imported_scores_give_nothing_to_vote_on_or_to_play(project, site):
    project.cli("import", project.write("scores.csv", "config,task,score\na,t,1\nb,t,0\n"))
    voter = Guest(site, "Voter 1")
    assert (voter.pair(), voter.tasks()) == (None, [])
    assert "No votes yet" in project.cli("review", "arena").stdout


@pytest.mark.parametrize("name", ["", "=1+1", "a|b", "<b>", "x" * 41, "a\x1b[31m"])
def test_a_name_is_held_to_words(site, name):
    assert "Give a name of up to 40 letters" in Guest(site, name).page("arena")
