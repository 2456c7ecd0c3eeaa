import asyncio
import contextlib
import threading
import time
from functools import partial

from playwright.sync_api import expect

from ownbench.api.watching import pulse
from ownbench.records import Mark, Reveal
from ownbench.store import open_store
from tests.support.browser import GUEST, OWNER
from tests.support.pages import addresses, fetched, words
from tests.support.project import add_up, sums

PATIENCE = 60_000


@contextlib.contextmanager
def held_run(project, server, tasks, answered):
    """A run in a process of its own, whose later replies wait until the event is set."""
    released = threading.Event()

    async def script(request):
        if int(add_up(request)) > answered:
            await asyncio.to_thread(released.wait)
        return add_up(request)

    server.script = script
    project.write(
        "evals/tasks/sums.yaml", [task | {"category": "ab"[n % 2]} for n, task in enumerate(sums(tasks))]
    )
    project.configure(a=server.config(concurrency=tasks))
    with project.start("run") as process:
        try:
            yield process, released
        finally:
            released.set()
            process.communicate()


def test_the_report_follows_a_run_and_keeps_the_readers_place(project, server, site, browser):
    tab = browser.open(site.link(OWNER))
    expect(tab.get_by_text("Nothing has been run yet")).to_be_visible()
    with held_run(project, server, tasks=8, answered=5) as (_, released):
        expect(tab.locator(".going")).to_contain_text("5 of 8 trials", timeout=PATIENCE)
        fold = tab.locator("details:not([open])").last.element_handle()
        fold.query_selector("summary").click()
        task = tab.locator("#tasks").get_by_role("link", name="q1", exact=True)
        task.focus()
        tab.locator("#tasks").evaluate("part => scrollBy(0, part.getBoundingClientRect().top + 5)")
        place = tab.locator("#tasks").bounding_box()["y"]
        released.set()
        expect(tab.locator(".going")).to_have_count(0, timeout=PATIENCE)

    expect(tab.locator("#tasks").get_by_role("link", name="q7", exact=True)).to_be_visible()
    expect(task).to_be_focused()
    assert fold.evaluate("fold => fold.isConnected && fold.open")
    assert abs(tab.locator("#tasks").bounding_box()["y"] - place) < 2


def test_a_killed_run_is_not_said_to_be_going(project, server, site):
    with held_run(project, server, tasks=1, answered=0) as (process, _):
        while not server.requests and process.poll() is None:
            time.sleep(0.02)
        assert "Running a 0 of 1 trial" in words(site.link(OWNER))
        assert "to resume it" not in words(site.link(OWNER))
        assert "No trial has finished yet" in words(site.link(OWNER) + "trials")
        process.kill()
        process.wait()
        assert "Running a" not in words(site.link(OWNER))
        assert "to resume it" in words(site.link(OWNER))


def test_only_entries_that_the_report_shows_make_it_out_of_date(project):
    project.cli("run", project.write("sums.yaml", sums(1)), "-c", "reference")

    def outdates(entry):
        before = pulse(None)
        with open_store(project.root / ".ownbench") as store:
            store.journal.add([entry])
        return pulse(None) != before

    mark = partial(Mark, item="i", reviewer="ann", points={})
    entries = mark(round="a"), Reveal(round="a"), mark(round="a"), mark(round="b")
    assert [outdates(each) for each in entries] == [False, True, True, False]


def test_the_report_notices_an_edited_suite(project, site):
    project.write("evals/tasks/sums.yaml", sums(1))
    project.cli("run", "-c", "reference")
    assert "The suite has changed" not in words(site.link(OWNER))
    project.write("evals/tasks/sums.yaml", sums(2))
    assert "The suite has changed" in words(site.link(OWNER))


def test_the_owner_alone_moves_between_suites(project, site):
    for name, count in (("one.yaml", 1), ("twö.yaml", 2)):
        project.cli("run", project.write(name, sums(count)), "-c", "reference")
    last, first = addresses(site.link(OWNER) + "suites", "/report")
    assert words(first).startswith("one.yaml")
    assert words(last).startswith("twö.yaml")
    assert len(addresses(first.replace("/report", "/trials"), r"~.*/trials/")) == 1
    assert words(site.link(OWNER)).startswith("twö.yaml")

    choice = first.partition("~")[2].partition("/")[0]
    assert fetched(f"{site.link(GUEST)[:-1]}~{choice}/arena")[0] == 403
    assert fetched(f"{site.link(OWNER)[:-1]}~!/report")[0] == 403
