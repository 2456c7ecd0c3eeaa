import json
import os
import time

import pytest

import ownbench
from tests.support.marking import FULL_MARKS, Panel, change, page_data
from tests.support.project import sums

HEADER = "Item,Reviewer,Correctness (0-4),scope,Code quality,Tests,Communication,Hard fails,Notes\n"


@pytest.fixture
def panel(project, server):
    return Panel(project, server, sums(1), "--out", "packet.html")


@pytest.fixture
def items(project, panel):
    return list(page_data((project.root / "packet.html").read_text())["queue"]["items"])


def download(project, panel, name, *changes, **head):
    scores = {"ownbench_scores": 1, "round": panel.round, "reviewer": "ann", **head, "changes": changes}
    return project.write(name, json.dumps(scores, indent=1)).name


def imported(project, *files):
    (counts,) = project.json("review", "import", *files)["files"]
    return {key: count for key, count in counts.items() if isinstance(count, int) and count}


def test_twice_adds_nothing_and_an_older_file_overwrites_nothing(project, panel, items):
    older = download(project, panel, "older.json", change(items[0], "points/Scope", 0, time.time() - 9))
    newer = download(project, panel, "newer.json", change(items[0], "points/Scope", 2, time.time()))
    assert imported(project, newer) == {"taken": 1}
    before = project.sql("SELECT * FROM journal")
    assert (imported(project, newer), imported(project, older)) == ({"known": 1}, {"outdated": 1})
    assert project.sql("SELECT * FROM journal") == before


def test_scores_imported_after_the_reveal_are_marked_unless_made_before_it(project, panel, items):
    def full(item):
        return [change(item, f"points/{name}", points, time.time()) for name, points in FULL_MARKS.items()]

    project.write("bo.csv", HEADER + "".join(f"{item},bo,4,2,2,1,1,,\n" for item in items))
    project.cli("review", "import", "bo.csv")
    early = full(items[0])
    project.cli("review", "reveal")
    late = [*full(items[1]), change(items[0], "notes", "An afterthought", time.time())]
    project.cli("review", "import", download(project, panel, "ann.json", *early, *late))
    revealed = project.json("review", "reveal")["items"]
    assert {each["item"]: each["after_reveal"] for each in revealed} == {items[0]: [], items[1]: ["ann"]}
    assert sorted(each["rubric"]["imported_late"] for each in project.json("report")["configs"]) == [0, 1]
    assert "blind only by the reviewer's clock: 1 form." in ownbench.report().to_markdown()


def test_a_round_can_be_scripted_from_python(project, panel):
    made = ownbench.new_round(reviewers=["cy", "di"])
    assert "default rubric is written for changes to code" in made.notes[0]
    assert ownbench.export_packet(out="mine.html", reviewer="cy").items == 2
    item = next(iter(page_data((project.root / "mine.html").read_text())["queue"]["items"]))
    project.write("typed.csv", f"{HEADER}{item},cy,4,2,2,1,1,,\n{item},di,0,0,0,1,1,,\n")
    ownbench.import_scores("typed.csv")
    assert [each.item for each in ownbench.discuss_round().disputes] == [item]
    assert ownbench.round_status().revealed is None
    assert [each.mean for each in ownbench.reveal_round(made.round).items if each.item == item] == [6]


def test_scores_can_be_typed_into_a_table(project, panel, items):
    project.write(
        "typed.csv", f"{HEADER}{items[0].upper()},Ann,4/4,2.0,2,1,1,no,Good\n{items[1]},ann,,,,,,tamper,\n"
    )
    assert imported(project, "typed.csv") == {"taken": 2}
    forms = panel.forms("ann")
    assert (forms[items[0]]["points"], forms[items[0]]["notes"]) == (FULL_MARKS, "Good")
    assert forms[items[1]]["hard_fails"] == ["Tampered with tests"]


def test_saving_a_table_again_does_not_renew_its_old_cells(project, panel, items):
    table = project.write("typed.csv", f"item,reviewer,scope\n{items[0]},ann,0\n")
    os.utime(table, (1000, 1000))
    project.cli("review", "import", table)
    project.cli(
        "review", "import", download(project, panel, "a.json", change(items[0], "points/Scope", 2, 2000))
    )
    project.write("typed.csv", f"item,reviewer,scope\n{items[0]},ann,0\n{items[1]},ann,1\n")
    assert imported(project, table) == {"taken": 1, "outdated": 1}
    assert panel.forms("ann")[items[0]]["points"] == {"Scope": 2}


def test_one_bad_file_imports_nothing_and_names_the_place(project, panel, items):
    fine = change(items[0], "points/Scope", 2, 5)
    good = download(project, panel, "good.json", fine)
    download(project, panel, "other.json", fine, round="feed")
    download(project, panel, "high.json", fine | {"value": 3})
    project.write("cut.json", (project.root / good).read_text()[:-9])
    tables = {
        "half.csv": f"{HEADER}{items[0]},ann,2.5",
        "who.csv": f"{HEADER}{items[0]},cy,2",
        "what.csv": f"{HEADER}zzzzzz,ann,2",
        "yes.csv": f"{HEADER}{items[0]},ann,,,,,,yes",
        "twice.csv": f"{HEADER}{items[0]},ann,2\n{items[0]},ann,3",
        "column.csv": f"item,reviewer,scoep\n{items[0]},ann,2",
    }
    for name, text in tables.items():
        project.write(name, text)
    for start in [
        "other.json:1: these scores are for round feed",
        'high.json:6: "Scope" cannot score 3',
        "cut.json:",
        "packet.html:1: this is a page",
        "half.csv:2: Correctness must be a whole number",
        'who.csv:2: "cy" is not a reviewer',
        "what.csv:2: round",
        'yes.csv:2: "yes" does not name one hard fail',
        "twice.csv:3: twice.csv:2 gives ann another score",
        'column.csv:2: this item\'s form has no "scoep". Did you mean "scope"?',
    ]:
        assert start in project.refusal("review", "import", good, start.split(":")[0])
    assert panel.forms("ann") == {}


def test_only_a_packet_for_one_reviewer_holds_scores(project, panel, items):
    project.cli(
        "review", "import", download(project, panel, "a.json", change(items[0], "notes", "Secret", 5))
    )
    for options, is_held in ((["--reviewer", "Ann"], True), (["--reviewer", "bo"], False), ([], False)):
        project.cli("review", "export", "--out", "again.html", *options)
        assert ("Secret" in (project.root / "again.html").read_text()) == is_held
