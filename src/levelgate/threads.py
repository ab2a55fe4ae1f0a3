"""Sharing work among threads. Results come in the order of the work, so threads change none."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar

from levelgate.arrays import as_count

# What the running job may use. Each of its further threads starts from 1 again.
allowed = ContextVar("threads", default=1)


def threaded[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """`work` on each item, on `n_jobs` threads (-1: one for each core; none: the job's own).

    It works ahead by no more items than there are threads, which bounds the memory.
    """
    n_jobs = allowed.get() if n_jobs is None else n_jobs
    count = (os.process_cpu_count() or 1) if n_jobs == -1 else as_count(n_jobs, "n_jobs")
    if count == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(count) as pool:
        yield from pool.map(lambda item: Context().run(work, item), items, buffersize=count)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    return list(threaded(work, items, n_jobs))
