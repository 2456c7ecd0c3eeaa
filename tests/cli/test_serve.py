import json
import signal

from ownbench.web.server import reachable
from tests.support.browser import GUEST, OWNER, serving
from tests.support.pages import fetched, words
from tests.support.project import add_up, sums


def test_a_script_reads_the_links_and_ctrl_c_ends_the_server(project, server):
    project.write("evals/tasks/sums.yaml", sums(2))
    project.configure(a=server.config(), b=server.config(temperature=1))
    server.script = add_up
    project.cli("run")
    project.cli("review", "new", "--reviewer", "ann", "--reviewer", "bo")
    with project.start("serve", "--port", 0, "--json") as process:
        try:
            links = json.loads(process.stdout.readline())
            assert [each["reviewer"] for each in links["reviewers"]] == ["ann", "bo"]
            for link in (links["owner"], links["guest"], links["reviewers"][1]["link"]):
                assert link.startswith("http://127.0.0.1:")
                assert fetched(link)[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "Serving. Ctrl-C ends it.\n")
    assert process.returncode == 0


def test_revoking_ends_the_links_of_a_server_that_is_running(project):
    with serving() as site:
        assert "Nothing has been run yet" in words(site.link(OWNER))
        links = project.json("serve", "--revoke", "--port", site.port)
        assert fetched(site.link(OWNER))[0] == fetched(site.link(GUEST))[0] == 403
        assert fetched(links["owner"])[0] == 200


def test_a_taken_port_and_a_mistyped_suite_are_refused(project):
    project.cli("run", project.write("sums.yaml", sums(1)), "-c", "reference")
    with serving() as site:
        assert "Choose another --port" in project.refusal("serve", "--port", site.port)
    assert 'Did you mean "sums.yaml"?' in project.refusal("serve", "sum.yaml")


def test_a_suite_can_be_served_before_its_first_run(project):
    project.write("sums.yaml", sums(1))
    with serving("sums.yaml") as site:
        assert "sums.yaml has not been run yet" in words(site.link(OWNER) + "trials")
        project.cli("run", "sums.yaml", "-c", "reference")
        assert "1 trial" in words(site.link(OWNER) + "trials")


def test_a_link_never_names_the_address_that_stands_for_all():
    assert reachable("0.0.0.0") not in ("0.0.0.0", "127.0.0.1", "")
    assert reachable("127.0.0.1") == "127.0.0.1"
