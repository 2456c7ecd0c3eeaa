"""The provider. It is cheap to make, because torch is imported only when it is used."""

import asyncio
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ownbench.errors import InputError, missing_extra
from ownbench.providers.chat_completions import chat_messages
from ownbench.providers.documents import Json
from ownbench.providers.local.request import Request, Sampling
from ownbench.providers.local.worker import Worker
from ownbench.providers.protocol import Reply
from ownbench.records import FREE, Config, Price, Prompt, digest
from ownbench.validation import build


class Local:
    concurrency = 16
    dialect = "local"
    efforts: frozenset[str] = frozenset()
    max_output = None  # the room left in the context differs from prompt to prompt

    def __init__(self, config: Config) -> None:
        self._sampling = _sampling(config)
        self._source = config.model_id
        self._worker: Worker | None = None
        folder = Path(self._source).expanduser()
        if folder.is_dir():
            self._source = str(folder.resolve())
            config = replace(config, version=config.version or _stamp(folder))
        elif self._source.startswith((".", "/", "~")):
            raise InputError(f'there is no folder "{self._source}". Check the path.')
        self.config = config

    @property
    def endpoint(self) -> str:
        return f"local/{self._source}"

    def listed_price(self) -> Price:
        return FREE

    def cap_price(self, price: Price) -> Price:
        return price

    def check(self) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise missing_extra("a local/ model", "local")
        if self.config.effort:
            raise InputError(
                "local/ models take no effort. Remove it, or set the chat template's own switch, as in "
                "extra_body: {chat_template_kwargs: {enable_thinking: false}}."
            )

    def check_tools(self) -> None:
        from ownbench.providers.local.template import check_tools

        check_tools(self._source)

    def parameters(self) -> Json:
        return {"model": self.config.model_id, **msgspec.to_builtins(self._sampling)}

    def encode(self, prompt: Prompt) -> bytes:
        return msgspec.json.encode(Request(chat_messages(prompt), prompt.max_tokens, self._sampling))

    async def ready(self) -> None:
        await asyncio.shield(asyncio.wrap_future(self._held().loaded))

    async def send(self, request: bytes) -> Reply:
        return await asyncio.wrap_future(self._held().submit(msgspec.json.decode(request, type=Request)))

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await asyncio.to_thread(worker.release)

    def _held(self) -> Worker:
        self._worker = self._worker or Worker.shared(self._source)
        return self._worker


def _sampling(config: Config) -> Sampling:
    sampling: Sampling = build(Sampling, config.extra_body or {}, "extra_body", "")
    return sampling if config.temperature is None else replace(sampling, temperature=config.temperature)


def _stamp(folder: Path) -> str:
    """A checkpoint that is saved over another must not inherit its trials. Hashing weights takes minutes."""
    files = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
    return digest({name: (stat.st_size, stat.st_mtime_ns) for name, stat in files.items()})[:12]
