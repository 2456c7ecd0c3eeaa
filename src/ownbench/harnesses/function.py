"""A Python function as the system under test."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from msgspec.structs import replace

from ownbench import media
from ownbench.errors import InputError
from ownbench.harnesses.protocol import Harness, Services
from ownbench.providers.showing import quoted
from ownbench.records import Attachment, Attempt, Config, Outcome, Prompt, Task, Transcript
from ownbench.text import excerpt, well_formed
from ownbench.validation import as_text

_USUAL_CONCURRENCY = 4


class Function(Harness):
    opaque: ClassVar[bool] = True

    def __init__(self, config: Config, services: Services) -> None:
        if config.name not in services.functions:
            raise InputError(
                'a function is given from Python, as in ownbench.run(suite, {"mine": function}).'
            )
        self._function = services.functions[config.name]
        self.lane = "functions"
        self.concurrency = services.concurrency or config.concurrency or _USUAL_CONCURRENCY

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        text = prompt.messages[-1].content
        if not task.files:
            return await self._call(text, task, prompt)
        with TemporaryDirectory(prefix="ownbench-", ignore_cleanup_errors=True) as folder:
            try:
                files = await media.in_background(_copies, task.files, Path(folder))
                if not self._function.wants_task:
                    text = "\n\n".join([*await media.in_background(_in_words, files), text])
            except OSError as error:
                return Attempt(outcome=Outcome.ERROR, error=well_formed(str(error)))
            return await self._call(text, replace(task, files=files), prompt)

    async def _call(self, text: str, task: Task, prompt: Prompt) -> Attempt:
        started = time.monotonic()
        try:
            async with asyncio.timeout(prompt.timeout) as limit:
                returned = await self._function(text, task)
        except Exception as error:
            if limit.expired():
                return Attempt(outcome=Outcome.TIMEOUT, seconds=prompt.timeout)
            return Attempt(outcome=Outcome.ERROR, error=well_formed(excerpt(repr(error), 400)))
        transcript = Transcript(output="" if returned is None else as_text(returned))
        return Attempt(outcome=Outcome.OK, transcript=transcript, seconds=time.monotonic() - started)


def _copies(files: Sequence[Attachment], folder: Path) -> tuple[Attachment, ...]:
    """As an agent would find them. The originals have their metadata and their real names."""
    for file in files:
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.name).write_bytes(media.cleaned(file))
    return tuple(replace(file, path=str(folder / file.name)) for file in files)


def _in_words(files: Sequence[Attachment]) -> list[str]:
    return [quoted(file) if file.is_text else f"File: {file.path}" for file in files]
