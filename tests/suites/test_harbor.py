"""Reading Harbor's task folders, and refusing those that cannot run."""

import pytest

from ownbench.records import Reading
from ownbench.suites import Project, load_suite
from tests.support.harbor import PLAIN, harbor_task
from tests.support.project import sums


def loaded(path="evals/tasks"):
    project = Project.find()
    return {task.id: task for task in load_suite(project, project.root / path, Reading()).tasks}


def test_task_folders_mix_with_yaml_and_their_own_files_are_not_tasks(project):
    harbor_task(project, files={"tests/cases.json": "[1]", "environment/data.csv": "a,b\n1,2\n"})
    harbor_task(project, "more/bare", files={"task.toml": None})
    harbor_task(project, "_draft", files={"notes.yaml": "{"})
    project.write("evals/tasks/registry.json", '{"recipes": []}')
    project.write("evals/tasks/sums.yaml", sums(1))
    assert set(loaded()) == {"greet", "bare", "q0"}
    assert set(loaded("evals/tasks/greet")) == set(loaded("evals/tasks/greet/task.toml")) == {"greet"}


def test_folders_of_one_name_are_told_apart_by_their_paths(project):
    harbor_task(project, "easy/greet")
    harbor_task(project, "hard/greet")
    assert set(loaded()) == {"easy/greet", "hard/greet"}


def test_labels_and_timeouts_carry_over_from_settings_that_harbor_would_reject(project):
    settings = """
        [task]
        authors = ["A plain string"]
        description = "Greets"
        keywords = ["shell"]
        [metadata]
        category = "files"
        difficulty = 3
        tags = "easy, shell"
        made = 2026-01-02
        [agent]
        timeout_sec = "90"
        [unheard_of]
        anything = 1
    """
    prompt = "\ufeff<!-- A CANARY\nGUID 1 -->\r\n# canary 2\n\n# Greeting\nMind the canary.\n"
    harbor_task(project, settings=settings, files={"instruction.md": prompt})
    task = loaded()["greet"]
    assert task.prompt == "# Greeting\nMind the canary."
    assert (task.title, task.category, task.difficulty, task.timeout) == ("Greets", "files", "3", 90)
    assert (task.tags, task.metadata) == (("easy", "shell"), {"made": "2026-01-02"})


def test_making_a_copied_file_a_program_makes_a_new_build(project):
    folder = harbor_task(project, dockerfile=f"{PLAIN}COPY . .\n", files={"environment/bin/run": "true"})
    before = loaded()["greet"].workspace.machine.build.content
    (folder / "environment/bin/run").chmod(0o755)
    assert loaded()["greet"].workspace.machine.build.content != before


def test_a_step_names_the_agents_user_but_cannot_change_it(project):
    steps = '[[steps]]\nname = "a"\nagent = {user = "guest"}\n'
    harbor_task(project, settings=steps, files={"steps/a/instruction.md": "A", "steps/b/instruction.md": "B"})
    assert loaded()["greet"].workspace.machine.user == "guest"
    project.write("evals/tasks/greet/task.toml", f'{steps}[[steps]]\nname = "b"')
    assert "task.toml:1: this task needs an agent whose user changes" in project.refusal(
        "run", "-c", "nothing"
    )


def test_an_unproven_task_that_asks_for_a_file_in_the_hosts_system_needs_an_engine(project):
    prompt = "With /bin/sh, read /app/usr/a and /usr/src/b, and write /usr/local/bin/no-such-tool."
    harbor_task(project, files={"instruction.md": prompt, "solution/solve.sh": None})
    said = project.refusal("run", "-c", "nothing", "--sandbox", "bubblewrap")
    assert "instruction.md: an agent could neither find nor write /usr/local/bin/no-such-tool. Use" in said


def test_moving_a_task_changes_no_hash(project):
    folder = harbor_task(project, dockerfile=f"{PLAIN}COPY a .\n", files={"environment/a": "1"})
    before = loaded()["greet"].content_hash()
    (project.root / "elsewhere").mkdir()
    folder.rename(project.root / "elsewhere/greet")
    assert loaded("elsewhere")["greet"].content_hash() == before


@pytest.mark.parametrize(
    ("file", "content", "refusal"),
    [
        ("task.toml", "\n[agent\n", "task.toml:2: is not TOML"),
        ("task.toml", "[agent]\ntimeout_sec = -1", "task.toml:2: timeout_sec must be a number above 0"),
        ("task.toml", '[[steps]]\nname = "lost"', 'task.toml:2: a step needs a "name", and a folder'),
        ("task.toml", "[environment]\n\ngpus = 1", "task.toml:3: this task needs a GPU"),
        ("task.toml", '[verifier]\nenvironment_mode = "separate"', "task.toml:2: this task needs a separate"),
        ("task.toml", '[verifier.env]\nA = "${HOME}"', "task.toml:2: this task asks for this machine's"),
        ("instruction.md", "<!-- canary -->\n", "instruction.md: holds no prompt"),
        ("instruction.md", None, "instruction.md: cannot be read"),
        ("tests/test.sh", None, "greet: there is no tests/test.sh"),
        ("tests/test.sh", "# pip install a\nuvx \\\n pytest", "test.sh:2: this line downloads"),
        (
            "environment/docker-compose.yaml",
            "services: {}",
            "docker-compose.yaml: this task needs containers",
        ),
    ],
)
def test_a_task_that_cannot_run_is_refused_with_its_place(project, file, content, refusal):
    harbor_task(project, files={file: content})
    assert refusal in project.refusal("run", "-c", "nothing")


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        ("FROM postgres:16", '1: the image "postgres:16" needs an engine'),
        ("FROM debian\nFROM debian", "2: a build in several stages"),
        ("FROM debian\nCOPY --from=tools /a /a", "2: COPY from another image"),
        ("FROM debian\nRUN cat <<END > /a\nsome text\nEND\nRUN true", "2: a here-document"),
        (
            "FROM debian\nRUN apt-get update && \\\n apt-get -y install no-such-tool",
            "2: this machine lacks no-",
        ),
        ("FROM debian\nRUN true && apk add jq", '2: "apk" changes the system'),
        ("FROM debian\nRUN ln -s /a /usr/bin/a", '2: "ln -s /a /usr/bin/a" changes the system'),
        ("FROM debian\nWORKDIR /usr/share/app", "2: /usr/share/app is in the system's folders"),
        ("FROM debian\nCOPY . /app", "2: .dockerignore may leave out keys/answer"),
        ("FROM debian\nCOPY absent /app", '2: "absent" is not there'),
        ('FROM debian\nENTRYPOINT ["/serve.sh"]', "2: an ENTRYPOINT is never run"),
        ("FROM debian\nENV a=1 b", "2: this ENV line cannot be read"),
        ("FROM debian\nCPOY a b", '2: "CPOY" is not a Dockerfile instruction'),
    ],
)
def test_a_dockerfile_that_a_box_cannot_follow_is_refused_with_its_line(project, lines, refusal):
    files = {"environment/.dockerignore": "**/answer\n", "environment/keys/answer": "42"}
    harbor_task(project, dockerfile=lines, files=files)
    said = project.refusal("run", "-c", "nothing", "--sandbox", "bubblewrap")
    assert f"evals/tasks/greet/environment/Dockerfile:{refusal}" in said


@pytest.mark.parametrize("file", ["instruction.md", "environment/a"])
def test_a_link_cannot_bring_in_a_file_from_outside_the_task(project, file):
    folder = harbor_task(project, dockerfile=f"{PLAIN}COPY a .\n", files={"environment/a": "1", file: None})
    (folder / file).symlink_to(project.write("private.txt", "mine"))
    assert "leads out of the task's folder" in project.refusal("run", "-c", "nothing")


def test_what_has_no_box_or_could_see_the_tests_is_refused(project, server, bubblewrap):
    folder = harbor_task(project)
    project.configure(
        talker=server.config(), nosy={"harness": "command", "command": ["true"], "mounts": [str(folder)]}
    )
    assert 'which talker cannot do. Give it an agent, as in "harness: loop"' in project.refusal(
        "run", "-c", "talker"
    )
    assert "would show the agent a task's own files" in project.refusal("run", "-c", "nosy")
    assert "not --sandbox none" in project.refusal("run", "-c", "nothing", "--sandbox", "none")
    assert not server.requests
