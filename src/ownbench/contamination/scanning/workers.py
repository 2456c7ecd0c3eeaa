"""Scanning shards on this machine's cores.

Workers are fresh interpreters. Those of multiprocessing would run the caller's script again, or fork a
process that has threads, and neither is safe from a notebook or a script with no main guard.
"""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from multiprocessing.connection import Connection, wait

from ownbench.contamination.scanning import corpus
from ownbench.contamination.scanning.index import Index
from ownbench.contamination.scanning.reading import Advance, scan_shard
from ownbench.contamination.scanning.shards import Partial, Problem, Shard

_Job = list[tuple[int, Shard]]
_Scanned = tuple[int, Shard, Partial]
"""With the shard's place in the corpus."""

_MOST_SHARDS_IN_A_JOB = 500
_SECONDS_BETWEEN_REPORTS = 0.2
_LOST = Problem(None, "the process that was reading it died, perhaps for want of memory. Scan it again.")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def scan_shards(
    index: Index, shards: Iterable[Shard], workers: int, advance: Advance
) -> Generator[_Scanned, None, None]:
    """In the order in which they finish."""
    jobs = _jobs(shards)
    first = list(islice(jobs, 2))
    if workers > 1 and len(first) > 1:
        yield from _in_parallel(index, chain(first, jobs), workers, advance)
    else:
        for number, shard in chain.from_iterable(chain(first, jobs)):
            yield number, shard, scan_shard(index, shard, advance)


def _jobs(shards: Iterable[Shard]) -> Iterator[_Job]:
    """Small files travel together."""
    job: _Job = []
    size = 0
    for number, shard in enumerate(shards):
        job.append((number, shard))
        size += shard.size
        if size >= corpus.SHARD_BYTES // 4 or len(job) == _MOST_SHARDS_IN_A_JOB:
            yield job
            job, size = [], 0
    if job:
        yield job


def _in_parallel(index: Index, jobs: Iterator[_Job], most: int, advance: Advance) -> Iterator[_Scanned]:
    pickled = pickle.dumps(index, pickle.HIGHEST_PROTOCOL)
    busy: dict[Connection, _Job] = {}
    idle: list[Connection] = []
    with contextlib.ExitStack() as stack:
        while True:
            taken = list(islice(jobs, most - len(busy)))
            fresh = [stack.enter_context(_worker()) for _ in taken[len(idle) :]]
            for job in taken:
                is_fresh = not idle
                worker = (idle or fresh).pop()
                busy[worker] = job
                with contextlib.suppress(OSError):  # its death is met below
                    if is_fresh:
                        worker.send_bytes(pickled)
                    worker.send([shard for _, shard in job])
            if not busy:
                return
            ready = wait(list(busy))
            for worker in [each for each in busy if each in ready]:
                try:
                    message = worker.recv()
                except (EOFError, OSError):
                    yield from ((*each, Partial([], {}, problem=_LOST)) for each in busy.pop(worker))
                    continue
                if isinstance(message, int):
                    advance(message)
                else:
                    idle.append(worker)
                    yield from ((*each, got) for each, got in zip(busy.pop(worker), message, strict=True))


@contextlib.contextmanager
def _worker() -> Iterator[Connection]:
    ours, theirs = socket.socketpair()
    with Connection(ours.detach()) as connection:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C reaches only the coordinator, which ends the workers
            )
        try:
            yield connection
        finally:
            process.kill()
            process.wait()


def _serve(connection: Connection) -> None:
    unreported, reported_at = 0, time.monotonic()

    def advance(size: int) -> None:
        nonlocal unreported
        unreported += size
        if time.monotonic() - reported_at >= _SECONDS_BETWEEN_REPORTS:
            send(unreported)

    def send(message: int | list[Partial]) -> None:
        nonlocal unreported, reported_at
        try:
            connection.send(message)
        except OSError:  # the coordinator is gone
            sys.exit()
        unreported, reported_at = 0, time.monotonic()

    with contextlib.suppress(EOFError, ConnectionError):
        index = connection.recv()
        while True:
            partials = [scan_shard(index, shard, advance) for shard in connection.recv()]
            send(unreported)
            send(partials)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
