import io

import pytest
from PIL import Image

ROWS = "Plot,Year,Height,District\n7,2010,1.5,east\n7,2020,1.9,east\n17,2010,3,west\n"


def scan(shade):
    held = io.BytesIO()
    Image.new("L", (8, 8), shade).save(held, "PNG")
    return held.getvalue()


@pytest.fixture
def lay(project):
    def lay(rows=ROWS, scans=("7.png", "17.png"), folder="scans", **keys):
        project.write("master.csv", rows)
        for shade, name in enumerate(scans):
            project.write(f"scans/{name}", scan(shade))
        header = {
            "from": "master.csv",
            "task_per": "Plot",
            "scans": folder,
            "prompt": "Read plot {plot}, {height}.",
            "grader": {"table": {"key": ["year"]}},
        } | keys
        project.write("evals/tasks/plots.yaml", {key: value for key, value in header.items() if value})

    return lay


def tasks(project):
    project.cli("run", "-c", "reference")
    return {line["task"]: project.json("show", line["task"])["task"] for line in project.exported()}


def scans_of(project):
    return {
        name: [file["path"].split("/scans/")[1] for file in task["files"]]
        for name, task in tasks(project).items()
    }


def test_each_id_is_a_task_graded_on_its_own_rows(project, lay):
    lay(columns={"category": "district"}, points=2)
    found = tasks(project)
    assert {name: (task["prompt"], task["category"], task["points"]) for name, task in found.items()} == {
        "7": ("Read plot 7, {height}.", "east", 2),
        "17": ("Read plot 17, {height}.", "west", 2),
    }
    assert "district" not in found["7"]["instructions"]["chat"].lower()
    standing = project.standings("report")["reference"]
    assert (standing["score"], standing["tables"]["rows"]) == (1, 3)


def test_scans_go_to_the_id_that_they_are_named_after(project, lay):
    lay(
        scans=[
            "7/front.png",
            "plot7.png",
            "sheet 7 (2).png",
            "17_page_7.png",
            "index.png",
            "70.png",
            "[17].png",
            "7/Thumbs.db",
        ],
        spare_scans=True,
    )
    assert {name: sorted(files) for name, files in scans_of(project).items()} == {
        "7": ["7/front.png", "plot7.png", "sheet 7 (2).png"],
        "17": ["17_page_7.png", "[17].png"],
    }


def test_patterns_can_name_each_tasks_files_and_one_that_all_share(project, lay):
    lay(scans=["7_a.png", "17_a.png", "form.png"], folder=None, files=["scans/{id}_*", "scans/form.png"])
    assert scans_of(project) == {"7": ["7_a.png", "form.png"], "17": ["17_a.png", "form.png"]}


def test_a_filter_keeps_whole_tasks_and_needs_no_scans_for_the_others(project, lay):
    lay(scans=["17.png"], filter={"district": "west"})
    assert list(tasks(project)) == ["17"]


def test_correcting_a_cell_regrades_that_task_alone(project, lay):
    lay()
    before = tasks(project)
    lay(ROWS.replace("1.9", "2.0"))
    after = tasks(project)
    assert [before[name]["grade_key"] == after[name]["grade_key"] for name in ("7", "17")] == [False, True]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"scans": ["7.png"]}, 'master.csv:4: no scan is named after plot "17"'),
        ({"scans": ["7.png", "17.png", "IMG_0007.JPG", "a.txt"]}, "IMG_0007.JPG: no plot is in its name"),
        ({"scans": ["7.png", "plot 7 and 17.png"]}, 'has both "7" and "17"'),
        ({"rows": ROWS + ",2020,4,west\n"}, "master.csv:5: this row has no plot"),
        ({"task_per": "plto"}, 'there is no column "plto". Did you mean "plot"?'),
        ({"filter": {"year": 2010}}, 'the filter keeps only some rows of "7"'),
        ({"columns": {"category": "year"}}, 'master.csv:3: year is "2020" here and "2010" above'),
        ({"columns": {"answer": "height"}}, 'a column cannot fill "answer"'),
        ({"files": "scans/*{id}.png"}, 'scans/17.png would go to both "7" and "17"'),
        ({"grader": "exact"}, "needs a table grader"),
        ({"from": None}, 'needs "from"'),
        ({"scnas": "scans"}, 'Did you mean "scans"?'),
    ],
)
def test_a_slip_is_refused_by_name(project, lay, change, words):
    lay(**change)
    assert words in project.refusal("run", "-c", "nothing")


def test_opaque_names_do_not_keep_the_order_of_the_real_ones(project, lay):
    scans = [f"7_{page}.png" for page in range(1, 12)]
    lay(scans=[*scans, "17.png"])
    assert scans_of(project)["7"] == scans
    lay(scans=[*scans, "17.png"], opaque_names=True)
    shuffled = scans_of(project)["7"]
    assert set(shuffled) == set(scans)
    assert shuffled not in (scans, sorted(scans))
