import json
import re

import pytest
from msgspec.structs import replace

import ownbench
from ownbench.api.publishing import overview
from ownbench.records import Reading
from ownbench.suites import Project, load_suite
from ownbench.suites.rotation import Rotation
from tests.support import rounds
from tests.support.project import sums
from tests.support.server import failure

SUITE = "evals/ZZsuite"
RUBRIC = "# ZZrubric\n\n## ZZcriterion (0-5)\n\nZZguidance\n"


def marked(name, **fields):
    words = {
        key: f"ZZ{key}-{name}" for key in ("id", "title", "prompt", "answer", "difficulty", "notes", "system")
    }
    more = {"tags": [f"ZZtag-{name}"], "metadata": {"ZZkey": f"ZZvalue-{name}"}, "category": "billing"}
    return words | more | {"human_minutes": 5 + len(name)} | fields


def answering(request):
    if request.model == "judge":
        return "ZZverdict\nPASS"
    if "broken" in request.prompt:
        return failure(400, f"ZZerror {request.prompt}")
    if "table" in request.prompt:
        return json.dumps([{"ZZrow": "ZZcell", "ZZcolumn": "1", "ZZaside": "x"}])
    return "ZZreply " + request.prompt.replace("prompt", "answer") * (request.model == "alpha")


@pytest.fixture
def results(project, server):
    table = {"truth": "evals/ZZtruth.csv", "key": ["ZZrow"], "columns": {"ZZaside": {"scored": False}}}
    tasks = [
        *(marked(f"plain{n}") for n in range(4)),
        marked("choice", choices=["ZZone", "ZZtwo"], answer="A"),
        marked("judged", grader={"judge": "ZZcriteria"}),
        marked("table", grader={"table": table}, answer=None),
        marked("file", files=["evals/ZZfile.txt"], rubric="evals/ZZrubric.md"),
        marked("pending", answer=None, resolves="2020-01-01", origin="ZZorigin", rewordings=["ZZagain"]),
        marked("resolved", resolves="2020-01-01"),
        marked("retired"),
        {"id": "open-task", "title": "An open title", "prompt": "ZZprompt-open", "answer": "ZZanswer-open"},
        marked("broken"),
    ]
    project.write(f"{SUITE}/ZZtasks.yaml", {"system": "ZZheader", "tasks": tasks})
    project.write("evals/ZZtruth.csv", "ZZrow,ZZcolumn,ZZaside\nZZcell,1,y\nZZother,2,z\n")
    project.write("evals/ZZfile.txt", "ZZcontent")
    names = ("alpha", "beta", "judge")
    project.write("ownbench.yaml", {"configs": {n: server.config(f"openai-compatible/{n}") for n in names}})
    server.script = answering
    run = ("run", SUITE, "-c", "alpha", "-c", "beta", "--judge", "judge")
    project.cli(*run, "--filter", "id!=*broken")
    project.cli(*run, status=3)
    suite = load_suite(Project.find(), project.root / SUITE, Reading())
    retired, released = suite.tasks[-3:-1]
    rotation = Rotation(Project.find())
    rotation.record_retirement(suite, [retired], day="2025-01-01", reason="ZZreason")
    rotation.record_release(suite, [released], day="2999-01-01", batch="ZZbatch", canary="ZZcanary")


def markers(text):
    return set(re.findall(r"(?i)zz[a-z]{2,}", re.sub(r"base64,[^\"]*", "", text)))


def test_a_public_report_has_no_mark_of_any_private_task(project, results):
    everything = ("--include", "released", "--include", "retired", "--points", "dynamic")
    assert {"ZZid", "ZZtitle", "ZZcolumn", "ZZsuite"} <= markers(json.dumps(overview(to_send=True).to_dict()))
    assert not markers(json.dumps(overview(public=True, by="status").to_dict()))
    for form in ([], ["--markdown"]):
        assert not markers(project.cli("report", "--public", *everything, *form).output)
    printed = project.cli("report", "--public", "--html", "r.html", "--json", *everything).output
    page = (project.root / "r.html").read_text()
    assert not markers(printed + page)
    assert "add --include" not in project.cli("report", "--public").output
    for words in (
        "open-task",
        "An open title",
        "private #01",
        "billing",
        "columns of private tasks",
        "hindsight",
    ):
        assert words in page

    def figures(report):
        return [replace(each, tables=each.tables.cell_accuracy, horizon=None) for each in report.configs]

    assert figures(overview(public=True).report) == figures(ownbench.report())
    for flags in (["--by", "ZZkey"], ["--by", "id"], ["--filter", "tag=ZZtag-table"], ["--filter", "id!=x"]):
        assert "a public report cannot show" in project.refusal("report", "--public", *flags)


def test_rubrics_and_early_stops_name_nothing(project, server):
    tasks = [each | {"id": f"ZZid{each['id']}"} for each in sums(20)]

    def script(request):
        return rounds.add_up(request) if request.model == "alpha" else "no"

    rounds.run_models(project, server, tasks, script=script, options=["--until-decided"])
    project.cli("review", "new", "--rubric", project.write("r.md", RUBRIC), "--reviewer", "a")
    rounds.score(project, "a", rounds.by_config(alpha=4, beta=1))
    project.cli("review", "reveal", "--yes")
    assert {"ZZidq", "ZZcriterion"} <= markers(project.cli("report", "--json").stdout)
    assert not markers(json.dumps(overview(public=True).to_dict()))


def test_the_order_of_the_rows_tells_nothing_of_the_order_of_the_suite(project, server):
    def script(request):
        n = int(rounds.add_up(request))
        return str(n * (n % 2 == (request.model == "alpha") or n % 5 == 0))

    def rows(tasks):
        rounds.run_models(project, server, tasks, script=script)
        found = overview(public=True)
        return found.grid, found.duels[0].widest, found.dynamic.dynamic_points

    assert rows(sums(12)) == rows(sums(12)[::-1])
