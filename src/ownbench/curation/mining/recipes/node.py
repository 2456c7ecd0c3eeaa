"""JavaScript and TypeScript projects."""

import json
import re
import shlex
from collections.abc import Sequence

from ownbench.curation.mining.history import Snapshot
from ownbench.curation.mining.recipes.recipe import Recipe, home_of, whole_then_narrow, within

_RUNNERS = {"vitest": "npx vitest run", "jest": "npx jest", "mocha": "npx mocha"}
# A script that does more than test, such as check formatting or size, would fail honest work.
_ONLY_TESTS = re.compile(r"(?:\w+=\S+ |nyc |c8 )*(?:vitest|jest|mocha|node .*--test)\b(?!.*--watch)[^&;|]*")
# These have install scripts, but work without them.
_NEED_NO_BUILD = ("esbuild", "fsevents")


def recipe(before: Snapshot, after: Snapshot, tests: Sequence[str]) -> Recipe | None:
    if (home := home_of(["package.json"], tests, before)) is None:
        return None
    try:
        package = json.loads(before.text(f"{home}package.json"))
    except ValueError:
        return None
    script = package.get("scripts", {}).get("test", "")
    dependencies = {**package.get("dependencies", {}), **package.get("devDependencies", {})}
    known = [name for name in _RUNNERS if name in script] or [
        name for name in _RUNNERS if name in dependencies
    ]
    runner = _RUNNERS[known[0]] if known else "node --test"
    whole = (
        "npm test"
        if _ONLY_TESTS.fullmatch(script) or (script and not known and "--test" not in script)
        else runner
    )
    files = [path.removeprefix(home) for path in tests if re.search(r"\.[cm]?[jt]sx?$", path)]
    setup = _install(before, home) if dependencies else ()
    return within(home, Recipe(setup, whole_then_narrow(whole, runner, files)))


def _install(snapshot: Snapshot, home: str) -> tuple[str, ...]:
    if {f"{home}pnpm-lock.yaml", "pnpm-lock.yaml"} & snapshot.files:
        return ("npx --yes pnpm install --frozen-lockfile",)
    if {f"{home}yarn.lock", "yarn.lock"} & snapshot.files:
        return ("npx --yes yarn install --frozen-lockfile",)
    lock = snapshot.text(f"{home}package-lock.json")
    install = f"npm {'ci' if lock else 'install'} --ignore-scripts --no-audit --no-fund"
    try:
        packages = json.loads(lock or "{}").get("packages", {})
    except ValueError:
        packages = {}
    built = {
        path.rpartition("node_modules/")[2]
        for path, each in packages.items()
        if path and each.get("hasInstallScript") and not each.get("dev")
    }
    native = sorted(built - set(_NEED_NO_BUILD))
    return (install, f"npm rebuild {shlex.join(native)}") if native else (install,)
