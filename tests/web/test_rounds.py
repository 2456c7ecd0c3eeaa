import re
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from ownbench.review.passes import Visitor
from tests.support.browser import GUEST, OWNER
from tests.support.marking import fetch
from tests.support.pictures import saved, sheet
from tests.support.project import sums
from tests.support.rounds import by_config, last_round, only, run_models, score


def test_the_owner_sees_disputes_blind_and_is_warned_before_the_reveal(project, server, site, browser):
    run_models(project, server, 2)
    project.cli("review", "new")
    score(project, "reviewer-1", by_config(alpha=9, beta=4), notes="<img src=x> is only text")
    score(project, "reviewer-2", only("q0", "alpha", 2))
    tab = browser.open(site.link(OWNER) + "rounds")
    tab.click("a.round")
    expect(tab.locator(".dispute")).to_contain_text("<img src=x> is only text")
    assert "alpha" not in tab.inner_html("main")
    assert tab.locator(".seat input").first.input_value().startswith(site.link(OWNER).partition("/owner")[0])

    tab.click("text=See the work")
    expect(tab.locator("main")).to_contain_text("What is 0 + 1?")
    assert "alpha" not in tab.inner_html("main")
    tab.go_back()
    tab.click("#ask")
    expect(tab.locator("dialog")).to_contain_text("reviewer-2 has 3 unfinished forms")
    tab.keyboard.press("Enter")
    assert project.json("review", "status")["revealed"] is None
    tab.click("#ask")
    tab.click("#reveal")
    expect(tab.locator(".verdict")).to_contain_text("alpha leads beta by 3.25 points of 10")


def test_the_owner_sees_an_item_with_its_tasks_files(project, server, site):
    project.write("evals/tasks/sheet.png", saved(sheet()))
    project.write("evals/tasks/legend.txt", "Red means damp.")
    run_models(project, server, sums(1, files=["sheet.png", "legend.txt"]))
    made = project.json("review", "new")["round"]
    link = f"{site.link(OWNER)}rounds/{made}/{last_round(project).items[0].id}"
    page = fetch(link)
    assert "Red means damp." in page
    assert "image/png" in fetch(urljoin(link, re.search(r'<img src="(/[^"]+)', page)[1]))


def test_only_the_owner_opens_a_round_or_reveals_it(project, server, site):
    with urlopen(site.link(OWNER) + "rounds") as reply:
        assert b"ownbench review new" in reply.read()
    run_models(project, server, 1)
    made = project.json("review", "new")["round"]
    for visitor in (GUEST, Visitor("reviewer", made, 0)):
        page = f"{site.link(visitor)}rounds/{made}"
        for request in (page, Request(f"{page}/reveal", b"{}", {"Content-Type": "application/json"})):
            with pytest.raises(HTTPError, match="403") as refusal:
                urlopen(request)
            refusal.value.close()
    assert project.json("review", "status")["revealed"] is None
