"""Whether each configuration can be shown its tasks' files, known before anything is spent."""

from collections.abc import Sequence

from ownbench.errors import InputError
from ownbench.harnesses import prompt_for
from ownbench.providers import provider_for, showing
from ownbench.records import Config, Task
from ownbench.text import counted


def check_files(configs: Sequence[Config], tasks: Sequence[Task]) -> list[str]:
    """Raises `InputError`. Returns a warning for each configuration that will see images downscaled."""
    with_files = [task for task in tasks if task.files]
    showers = [config for config in configs if config.harness in ("chat", "loop") and with_files]
    return [warning for config in showers if (warning := _check(config, with_files))]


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
        f"{config.name} is shown {len(shrunk):,} of {counted(len(pages), 'image')} downscaled to its limits, "
        f"at worst from {most.original[0]}×{most.original[1]} to {most.size[0]}×{most.size[1]} pixels."
    )
