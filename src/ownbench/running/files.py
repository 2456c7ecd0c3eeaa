"""Whether each configuration can be shown its tasks' files, known before anything is spent."""

from collections.abc import Sequence

from ownbench.errors import InputError
from ownbench.harnesses import prompt_for
from ownbench.providers import provider_for, showing
from ownbench.records import Config, Task
from ownbench.text import counted


def check_files(configs: Sequence[Config], tasks: Sequence[Task]) -> list[str]:
    """Raises `InputError`. Returns warnings of what models and judges will not see in full."""
    with_files = [task for task in tasks if task.files]
    showers = [config for config in configs if config.harness in ("chat", "loop") and with_files]
    alike: dict[str, list[str]] = {}
    for config in showers:
        if shrinking := _check(config, with_files):
            alike.setdefault(shrinking, []).append(config.name)
    warnings = [
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} shown {shrinking}"
        for shrinking, names in alike.items()
    ]
    if blind := [task for task in with_files if task.judged and not task.answers]:
        warnings.append(
            "A judge is not shown a task's files. Give it their facts as an answer or as criteria, "
            f"in {counted(len(blind), 'task')} with files and no answer, such as {blind[0].id}."
        )
    return warnings


def _check(config: Config, tasks: Sequence[Task]) -> str | None:
    provider = provider_for(config)
    pages: dict[tuple[str, int, int], showing.Page] = {}
    for task in tasks:
        try:
            if config.harness == "loop":
                showing.require_sight(provider, [file for file in task.files if file.is_image])
            else:
                planned = showing.planned(prompt_for(task, config), provider).pages
                pages |= {(page.file.content, page.file.page, page.number): page for page in planned}
        except InputError as error:
            raise error.at(task.place) from None
    if not (shrunk := [page for page in pages.values() if page.size != page.original]):
        return None
    most = min(shrunk, key=lambda page: max(page.size) / max(page.original))
    return (
        f"{len(shrunk):,} of {counted(len(pages), 'image')} downscaled to fit, "
        f"at worst from {most.original[0]}×{most.original[1]} to {most.size[0]}×{most.size[1]} pixels."
    )
