from urllib.parse import urlencode

import pytest
from msgspec.structs import replace

from ownbench.records import Step, Transcript
from ownbench.store import open_store
from tests.graders.table.tables import write_task
from tests.support import pictures
from tests.support.browser import OWNER
from tests.support.pages import addresses, fetched, markup, words
from tests.support.project import add_up, sums
from tests.support.server import failure

A_TRIAL = r"/trials/\w+$"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def home(site):
    return site.link(OWNER)


def found(home, **search):
    return addresses(f"{home}trials?{urlencode(search)}", A_TRIAL)


def run(project, server, tasks, script, status=0, **settings):
    project.write("evals/tasks/tasks.yaml", tasks)
    project.configure(a=server.config(), **settings)
    server.script = script
    project.cli("run", "-c", "a", status=status)


def test_trials_are_searched_filtered_and_paged(project, server, home):
    odd = {3: "ÉCLAIR: 100% of [none]", 4: "100 of none"}
    tasks = sums(30, category="small") + sums(60, category="large")[30:]
    run(project, server, tasks, lambda request: odd.get(int(add_up(request)) - 1) or add_up(request))
    project.cli("run", "-c", "nothing")

    pages = [found(home, page=number) for number in (1, 2, 3)]
    assert [len(page) for page in pages] == [50, 50, 20]
    assert len({trial for page in pages for trial in page}) == 120
    assert found(home, page=99) == pages[-1]
    assert "config=a&amp;page=2" in markup(home + "trials?config=a")

    (eclair,) = found(home, config="a", task="q3")
    for text in ("éclair", "100%", "Of [None]", "éclair: 100% of [n"):
        assert found(home, text=text) == [eclair]
    assert len(found(home, text="WHAT IS 17 +")) == len(found(home, text="q17")) == 2
    assert found(home, text="1_0") == found(home, config="nobody") == found(home, result="hard fail") == []
    assert len(found(home, config="a", result="failed")) == 2
    assert len(found(home, config="a", result="passed", category="small")) == 28
    assert found(home, config="a", order="lowest score")[0] == eclair


def test_an_error_is_neither_passed_nor_failed(project, server, home):
    run(project, server, sums(1), lambda _: failure(500, "overloaded"), status=3)
    (trial,) = found(home, outcome="error")
    assert found(home, result="unscored") == [trial]
    assert found(home, result="failed") == found(home, result="passed") == []
    assert "overloaded" in words(trial)
    assert "1 unscored" in words(home + "tasks/q0")


def test_a_bad_link_says_what_is_wrong(project, server, home):
    run(project, server, sums(1), add_up)
    assert "is not the id of one trial" in words(home + "trials/nothing", 400)
    assert 'has no task "q9"' in words(home + "tasks/q9", 400)
    for path in ("trials?page=x", "trials?outcome=fine", "picture?task=q0&file=../ownbench.yaml&page=0"):
        assert fetched(home + path)[0] == 400
    assert found(home, text="\0'\"", page=-1) == []


@pytest.mark.parametrize(("name", "path"), [("sums/é 1?#", "sums%2F%C3%A9%201%3F%23"), ("..", "?id=..")])
def test_a_task_is_shown_across_configurations_whatever_its_id(project, server, home, name, path):
    run(project, server, [sums(1)[0] | {"id": name}], add_up)
    project.cli("run", "-c", "nothing")
    (task,) = addresses(found(home)[0], "/tasks/")
    assert task.endswith(f"/tasks/{path}")
    assert "a 1 of 1 100.0% nothing 0 of 1 0.0%" in words(task)


def test_a_trial_has_its_present_grade_and_its_earlier_ones(project, server, home):
    run(project, server, sums(1), lambda _: "7")
    (trial,) = found(home, result="failed")
    project.write("evals/tasks/tasks.yaml", sums(1, answer=7))
    project.cli("grade")
    assert found(home, result="passed") == [trial]
    present, _, earlier = words(trial).partition("1 earlier grade")
    assert "✓ passed" in present
    assert "7 is not 1" in earlier

    project.write("evals/tasks/tasks.yaml", sums(1, prompt="Something else"))
    project.cli("run", "-c", "a")
    assert "not among those that the report counts" in words(trial)
    assert "What is 0 + 1?" in words(trial)


def test_the_exchange_with_the_judge_is_shown(project, server, home):
    project.write("evals/tasks/tasks.yaml", sums(1, grader="judge"))
    project.configure(judge="j", a=server.config(), j=server.config("openai-compatible/judge"))
    server.script = lambda request: "So it is.\nVERDICT: PASS" if request.model == "judge" else "a unit"
    project.cli("run", "-c", "a")
    asked, _, said = words(found(home)[0]).partition("It was asked")[2].partition("It said")
    assert "a unit" in asked
    assert said.startswith(" So it is.")


@pytest.mark.parametrize("reference", [None, "Not a table."])
def test_wrong_cells_are_told_in_words(project, server, home, reference):
    truth = "id,height,note,height_literal\na,2.95,x,29.5\nb,4,y,\nc,5,z,\n"
    suite = write_task(project, truth, key=["id"])
    if reference:
        suite.write_text(suite.read_text() + f"  reference: {reference}\n")
    project.configure(a=server.config())
    server.reply_with("```csv\nid,height,note\na,29.5,x\nb,4,y\nq,1,1\n```")
    project.cli("run", suite)
    page = words(found(home)[0])
    between = "✓" if reference else "x b 4 y"
    assert f"a ✕ 29.5 expected 2.95 the sheet says 29.5 copied {between} c row missing expected 5" in page
    assert "1 invented row id height note q 1 1" in page


def test_an_agents_long_work_is_folded_and_paged_with_the_whole_to_hand(project, server, home):
    run(project, server, sums(1), add_up)
    patch = "diff --git a/{0} b/{0}\n--- a/{0}\n+++ b/{0}\n@@ -7,1 +7,1 @@\n-pass\n{1}"
    diff = patch.format("small.py", f"+return '{MARKUP}'\n") + patch.format("big.py", "+x\n" * 5000)
    steps = [Step("call", '{"path": "cart.py"}', "read"), *(Step("result", f"line {n}.") for n in range(150))]
    work = Transcript(output="x" * 3_000_000 + " The end.", diff=diff.encode(), steps=tuple(steps))
    with open_store(project.root / ".ownbench") as store:
        (first,) = store.trials.starting_with("")
        store.trials.add([(replace(first, id="long", attempt=2), work)])

    trial = home + "trials/long"
    source, page = markup(trial), words(trial)
    assert len(source) < 1_200_000
    assert "<img" not in source
    assert '<span class="keyword">return</span>' in source
    for part in ("The end.", "characters left out", "big.py +5000 −1", "It calls read path cart.py"):
        assert part in page
    assert "line 149." not in page
    assert "line 149." in words(trial + "?page=2")
    assert fetched(trial + "/diff.txt") == (200, work.diff)


def test_pictures_lose_their_metadata_and_are_missed_once_gone(project, server, home):
    photo = project.write("evals/tasks/photo.jpg", pictures.photo("JPEG", sideways=True))
    project.write("evals/tasks/form.pdf", pictures.blank_pdf(2))
    run(project, server, sums(1, files=["photo.jpg", "form.pdf"]), add_up)
    for page in (found(home)[0], home + "tasks/q0"):
        shown = [pictures.opened(fetched(each)[1]) for each in addresses(page, "/picture")]
        assert len(shown) == 3
        assert not shown[0].getexif()
    photo.unlink()
    assert "no longer where they were" in words(home + "tasks/q0")


def test_imported_results_have_pages(project, home):
    project.write("results.csv", "task,config,score,hard_fail\nt1,a,1,false\nt1,b,0.5,false\nt1,c,0,true\n")
    project.cli("import", "results.csv")
    assert "The prompt was not recorded" in words(home + "tasks/t1")
    assert "✕ 50.0%" in words(found(home, config="b")[0])
    (breach,) = found(home, result="hard fail")
    assert words(breach).startswith("c at t1")
    assert "✕ hard fail" in words(breach)
    assert project.cli("show", "t1").stdout.startswith("Task t1, imported with its scores\n")


def test_a_person_finds_a_trial_and_zooms_in_on_its_picture(project, server, home, browser):
    project.write("evals/tasks/sheet.png", pictures.saved(pictures.sheet((600, 400))))
    run(project, server, sums(2, files=["sheet.png"]), lambda request: f"{MARKUP} reply {add_up(request)}")
    tab = browser.open(home + "trials", width=390)
    tab.get_by_label("Search").fill("reply 2")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**text=reply*")
    tab.get_by_role("link", name="a at q1").click()
    assert tab.locator(".card > .reply").inner_text() == f"{MARKUP} reply 2"
    assert tab.evaluate("document.documentElement.scrollWidth") == 390

    tab.locator(".pictures img").evaluate("image => (image.scrollIntoView(), image.decode())")
    tab.get_by_label("Zoom in on sheet.png").click()
    fitted = tab.locator("dialog img").bounding_box()["width"]
    tab.keyboard.press("+")
    assert tab.locator("dialog img").bounding_box()["width"] > fitted
    tab.keyboard.press("Escape")
    tab.locator("dialog").wait_for(state="detached")
