"""The thread that loads one model and generates with it, for every configuration that names it."""

import contextlib
import os
import threading
from concurrent.futures import Future, InvalidStateError
from queue import SimpleQueue
from typing import TYPE_CHECKING, ClassVar

from ownbench.providers.local.request import Request
from ownbench.providers.protocol import Fault, ProviderError, Reply
from ownbench.text import excerpt

if TYPE_CHECKING:
    from ownbench.providers.local.model import ChatModel
    from ownbench.providers.local.row import Row


class Worker:
    _running: ClassVar[dict[str, "Worker"]] = {}
    _lock = threading.Lock()

    def __init__(self, source: str) -> None:
        self.loaded: Future[None] = Future()
        self._source = source
        self._holders = 0
        self._inbox: SimpleQueue[tuple[Request, Future[Reply]] | None] = SimpleQueue()
        # A daemon, so that Ctrl-C need not wait for a download.
        self._thread = threading.Thread(target=self._work, name=source, daemon=True)
        self._thread.start()

    @classmethod
    def shared(cls, source: str) -> "Worker":
        """Each call needs its `release`."""
        with cls._lock:
            worker = cls._running[source] = cls._running.get(source) or cls(source)
            worker._holders += 1
            return worker

    def release(self) -> None:
        """The last holder ends the thread, which frees the weights."""
        with self._lock:
            self._holders -= 1
            if self._holders:
                return
            del self._running[self._source]
        self._inbox.put(None)
        if self.loaded.done():
            self._thread.join()

    def submit(self, request: Request) -> Future[Reply]:
        """Cancelling the future drops the request at the next step."""
        future: Future[Reply] = Future()
        self._inbox.put((request, future))
        return future

    def _work(self) -> None:
        # Threads that spin while they wait make torch several times slower when any core is busy.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            from ownbench.providers.local.model import ChatModel

            model = ChatModel(self._source)
        except Exception as error:
            self.loaded.set_exception(_failure(error, f"{self._source} cannot be loaded", Fault.FATAL))
        else:
            self.loaded.set_result(None)
            self._serve(model)

    def _serve(self, model: "ChatModel") -> None:
        from ownbench.providers.local.batching import Batcher

        batcher = Batcher(model.network)
        waiting: dict[Row, Future[Reply]] = {}
        while True:
            while not waiting or not self._inbox.empty():
                if (asked := self._inbox.get()) is None:
                    return
                request, future = asked
                try:
                    waiting[model.begin(request)] = future
                except Exception as error:
                    _settle(future, _failure(error, "the model's chat template fails", Fault.REQUEST))
            rows = batcher.next_rows(list(waiting))
            try:
                batcher.step(rows)
                for row in rows:
                    if row.outcome:
                        _settle(waiting[row], model.reply(row, row.outcome))
            except Exception as error:  # most likely a lack of memory, which a smaller batch may mend
                fault = Fault.THROTTLED if len(rows) > 1 else Fault.REQUEST
                for row in rows:
                    _settle(waiting[row], _failure(error, "generation failed", fault))
            waiting = {row: future for row, future in waiting.items() if not future.done()}


def _settle(future: Future[Reply], result: Reply | ProviderError) -> None:
    with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
        if isinstance(result, Reply):
            future.set_result(result)
        else:
            future.set_exception(result)


def _failure(error: Exception, what: str, fault: Fault) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    return ProviderError(f"{what}: {excerpt(str(error) or repr(error), 300)}", fault)
