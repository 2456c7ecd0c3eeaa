import re
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
from playwright.sync_api import expect

from tests.support.browser import serving
from tests.support.marking import FULL_MARKS, Panel, change, fetch, page_data
from tests.support.pictures import saved, sheet
from tests.support.project import sums


@pytest.fixture
def panel(project, server):
    project.write("evals/tasks/sheet.png", saved(sheet()))
    return Panel(project, server, sums(2, files=["sheet.png"]), "--out", "packet.html")


def score_all(tab, right, wrong, count=4):
    for number in range(1, count + 1):
        expect(tab.locator("#heading")).to_have_text(f"Item {number} of {count}")
        tab.keyboard.type(wrong if "99" in tab.locator("#work .pair .reply").first.inner_text() else right)
        tab.keyboard.press("Enter")
    expect(tab.locator("#finished")).to_be_visible()


def totals(panel, reviewer):
    forms = panel.forms(reviewer).values()
    return sorted(0 if form.get("hard_fails") else sum(form["points"].values()) for form in forms)


def test_nothing_that_a_reviewer_can_fetch_unblinds(project, panel, site):
    link = panel.link(site, 0)
    seen = [fetch(link), fetch(link, []), (project.root / "packet.html").read_text()]
    for item in page_data(seen[0])["queue"]["items"]:
        seen += [fetch(f"{link}/{item}"), fetch(f"{link}/{item}/0/0")]
        for path, posted in [(f"/{item}/1/0", None), (f"/{item}/0/1", None), ("/none", None), ("", [{}])]:
            with pytest.raises(HTTPError) as refusal:
                fetch(link + path, posted)
            with refusal.value as reply:
                assert reply.code == 400
                seen.append(reply.read().decode())
    everything = "\n".join(seen).lower()
    assert "[name]). &lt;b&gt;answer" in everything
    planted = ["night-owl", "zorblax", "claude", "sonnet", "wombat", "anthropic", "co-authored", "openai"]
    for row in project.sql("SELECT id, run, fingerprint, cost_usd, seconds FROM trials"):
        planted += [*row[:3], str(row[3])[:7], str(row[4])[:7]]
    assert [word for word in planted if word in everything] == []
    assert link.split("/")[3][-32:] not in seen[2]


def test_saves_may_come_late_twice_or_at_once(panel, site):
    ann, bo = panel.link(site, 0), panel.link(site, 1)
    item = next(iter(page_data(fetch(ann))["queue"]["items"]))
    saves = [(ann, change(item, f"points/{name}", points, 20)) for name, points in FULL_MARKS.items()]
    saves += [(ann, change(item, "points/Scope", 0, 10)), (bo, change(item, "notes", "Mine", 30))]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda save: fetch(save[0], [save[1]]), saves * 2))
    assert panel.forms("ann")[item]["points"] == FULL_MARKS
    assert "Mine" in fetch(bo)
    assert "Mine" not in fetch(ann)


@pytest.mark.parametrize(
    ("field", "value"), [("points/Scope", 3), ("points/Scope", True), ("reviewer", "bo")]
)
def test_a_save_that_does_not_fit_the_form_is_refused_whole(panel, site, field, value):
    item = next(iter(page_data(fetch(link := panel.link(site, 0)))["queue"]["items"]))
    with pytest.raises(HTTPError, match="400") as refusal:
        fetch(link, [change(item, "notes", "Fine", 1), change(item, field, value, 1)])
    refusal.value.close()
    assert panel.forms("ann") == {}


def test_two_reviewers_go_through_a_round_by_keyboard_to_the_reveal(project, panel, site, browser):
    ann, bo = (browser.open(panel.link(site, seat)) for seat in (0, 1))
    score_all(ann, right="42211", wrong="02101")
    expect(ann.locator("#state")).to_have_text("Saved")
    score_all(bo, right="32211", wrong="b")
    expect(bo.locator("#discuss button")).to_have_count(2)
    assert (totals(panel, "ann"), totals(panel, "bo")) == ([4, 4, 10, 10], [0, 0, 9, 9])

    revealed = project.cli("review", "reveal").stdout
    assert re.search(r"night-owl.*9\.5", revealed)
    assert re.search(r"zorblax.*2\.0", revealed)

    ann.reload()
    expect(ann.locator("#revealed")).to_be_visible()
    ann.locator("#discuss button").first.press("Enter")
    ann.locator("#work .pair").wait_for()
    ann.keyboard.type("1")
    expect(ann.locator("#state")).to_have_text("Saved")
    assert sum(form.get("after_reveal", False) for form in panel.forms("ann").values()) == 1


def test_no_score_is_lost_to_a_second_tab_a_reload_or_a_restart(panel, browser):
    with serving() as site:
        tab = browser.open(panel.link(site, 0))
        other = tab.context.new_page()
        other.goto(panel.link(site, 0))
        for each, keys in ((other, "jj1"), (tab, "3tHalf a no")):
            each.locator("#work .pair").wait_for()
            each.keyboard.type(keys)
        tab.reload()
        expect(tab.locator("#notes")).to_have_value("Half a no")
        expect(other.locator("#notes")).to_have_value("Half a no")
        other.close()
        tab.locator("#work .pair").wait_for()
        tab.wait_for_load_state("networkidle")
    tab.keyboard.type("2i7")
    expect(tab.locator("#state")).to_have_text("Kept in this browser")
    tab.goto("about:blank")
    with serving(port=site.port):
        tab.goto(panel.link(site, 0))
        expect(tab.locator("#state")).to_have_text("Saved")
        tab.close()
    (form,) = panel.forms("ann").values()
    assert form["points"] == {"Correctness": 3, "Scope": 2, "Code quality": 1}
    assert (form["notes"], form["interventions"]) == ("Half a no", 7)
    browser.complaints[:] = [line for line in browser.complaints if "net::ERR_" not in line]


def test_a_packet_is_scored_from_a_file_and_its_scores_are_imported(project, panel, browser):
    tab = browser.open((project.root / "packet.html").as_uri())
    tab.get_by_role("button", name="bo", exact=True).click()
    score_all(tab, right="42211", wrong="00001")
    tab.reload()
    with tab.expect_download() as download:
        tab.locator("#finished button").click()
    download.value.save_as(project.root / "scores.json")
    assert "Took in 4 forms" in project.cli("review", "import", "scores.json").stdout
    assert (totals(panel, "ann"), totals(panel, "bo")) == ([], [1, 1, 10, 10])
