"""A task's environment: how it is built, and what in it cannot be had here."""

import re
from collections.abc import Iterator
from pathlib import Path
from stat import S_IXUSR
from typing import NamedTuple

from ownbench.records import digest
from ownbench.records.machine import ROOT, Build, BuildStep, Obstacle
from ownbench.sandbox.machines.owners import user_of
from ownbench.suites.harbor.consent import Consent
from ownbench.suites.harbor.dockerfile import Reader, is_the_hosts
from ownbench.suites.harbor.folders import within
from ownbench.suites.harbor.settings import Table
from ownbench.suites.project import Project
from ownbench.text import well_formed

USE_HARBOR = "Run this task with Harbor, or leave it out with --filter."
_USUAL_IMAGE, _USUAL_WORKDIR = "ubuntu:24.04", "/app"


class Environment(NamedTuple):
    build: Build
    workdir: str | None
    user: str | None
    seen: str
    """A hash of what the agent finds there."""
    files: dict[Path, str]
    refusals: list[Obstacle]


def read_environment(project: Project, consent: Consent, task: Path, settings: Table) -> Environment:
    table, name = settings.table("environment"), project.name_of(task)
    folder = within(task, task / "environment", name)
    reader = Reader(project, consent, task)
    workdir = str(Path("/", written)) if (written := table.get("workdir", str)) else None
    found = [path for path in (folder / "Dockerfile", task / "Dockerfile") if path.is_file()]
    if found:
        reader.read(within(task, found[0], name))
    else:
        image = table.get("docker_image", str)
        workdir = workdir or (None if image else _USUAL_WORKDIR)
        reader.start_from(image or _USUAL_IMAGE, workdir, folder, table.place("docker_image"))
    if workdir and is_the_hosts(workdir) and not reader.obstacle:
        problem = f"{workdir} is in the system's folders. Use Docker or Podman, or move it to /app."
        reader.obstacle = Obstacle(problem, table.place("workdir"))
    files = {path: project.digest_of(path) for path in reader.files}
    programs = [_programs_in(path) for path in files]
    texts = [recipe.dockerfile for recipe in reader.recipes]
    agents_user = _agents_users(settings)[0]
    user = user_of(agents_user or reader.user)
    closed = {
        Path(each) for step in reader.steps if _is_closed(step, reader.steps, user) for each in step.sources
    }
    build = Build(
        # An engine may read any file of the context, as through RUN --mount.
        content=digest(
            (texts, list(files.values()), programs, reader.obstacle and project.digest_of(folder))
        ),
        recipes=tuple(reader.recipes),
        steps=tuple(reader.steps),
        needs=tuple(reader.needs),
        env=reader.env,
        user=reader.user,
        workdir=reader.workdir,
        obstacle=reader.obstacle,
    )
    seen = digest((texts, [content for path, content in files.items() if path not in closed | set(found)]))
    refusals = [*_refusals(project, task, settings), *filter(None, [reader.entrypoint])]
    return Environment(build, workdir, agents_user, seen, files, refusals)


def _programs_in(source: Path) -> list[str]:
    """A file's hash leaves out its mode, and a chmod +x must not find the old build."""
    paths = (
        path for path in (source, *source.rglob("*")) if path.is_file() and path.stat().st_mode & S_IXUSR
    )
    return sorted(well_formed(path.relative_to(source).as_posix()) for path in paths)


def _agents_users(settings: Table) -> list[str | None]:
    """One for each step."""
    usual = settings.table("agent").get("user", str)
    return [step.table("agent").get("user", str) or usual for step in settings.tables("steps")] or [usual]


def _is_closed(step: BuildStep, steps: list[BuildStep], user: str) -> bool:
    """Whether the Dockerfile plainly keeps what it copies here from the agent, and makes nothing of it.

    Mending such a file, which is the truth or its scorer, then costs no new trials.
    """
    target = step.target.rstrip("/")
    if user == ROOT or user_of(step.user) != ROOT or not step.sources or not target:
        return False
    later = steps[steps.index(step) + 1 :]
    commands = [part.strip() for each in later for part in re.split(r"&&|;", each.text.removeprefix("RUN "))]
    about_it = [command for command in commands if target in command]
    closes = re.compile(rf"chmod (?:-R )?0?[4-7]00 {re.escape(target)}/?")
    is_shared = sum(bool(set(step.sources) & set(each.sources)) for each in steps) > 1
    gives_away = any(f" {parent} " in f"{each} " for each in commands for parent in Path(target).parents)
    return (
        any(map(closes.fullmatch, about_it))
        and all(re.match(r"chmod (?:-R )?0?[4-7]00 ", command) for command in about_it)
        and not (is_shared or gives_away)
    )


def _refusals(project: Project, task: Path, settings: Table) -> Iterator[Obstacle]:
    def refusal(need: str, place: str) -> Obstacle:
        return Obstacle(f"this task needs {need}, which ownbench does not provide. {USE_HARBOR}", place)

    table = settings.table("environment")
    if (table.get("os", str) or "linux").lower() != "linux":
        yield refusal("a system other than Linux", table.place("os"))
    for file in sorted((task / "environment").glob("*compose.y*ml")):
        yield refusal("containers that Compose starts", project.name_of(file))
    for key, need in {"mcp_servers": "MCP servers", "gpus": "a GPU", "tpu": "a TPU"}.items():
        if table.values.get(key):
            yield refusal(need, table.place(key))
    for verifier in (each.table("verifier") for each in (settings, *settings.tables("steps"))):
        if "environment" in verifier.values or verifier.get("environment_mode", str) == "separate":
            key = "environment_mode" if "environment_mode" in verifier.values else "environment"
            yield refusal("a separate image for its tests", verifier.place(key))
    if len(set(_agents_users(settings))) > 1:
        yield refusal("an agent whose user changes between steps", settings.place("steps"))
    if (file := task / "trajectory.json").exists():
        yield refusal("an earlier conversation handed to the agent", project.name_of(file))
