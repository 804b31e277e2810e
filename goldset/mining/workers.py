"""Runs the same work on this machine's cores or on a Dask cluster."""

import gc
import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from functools import partial
from typing import TypeVar

from goldset.bulk import PAUSED_THRESHOLD
from goldset.errors import GoldsetError, RefusedError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
"""A cluster that scales from nothing takes a while to start its first worker."""


def in_order(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    scheduler: str | None,
    *,
    here: Callable[[Item], Result],
    stay_here: bool,
) -> Iterator[Result]:
    """Return the result for each item. `here` is the work as this process does it, where no others are of use."""
    if scheduler and stay_here:
        raise RefusedError("A cluster can't read standard input or a pipe. Name files or URLs that its workers reach.")
    if scheduler:
        return _on_cluster(work, items, scheduler)
    workers = min(len(items), cores())
    if stay_here or workers < 2:
        return map(here, items)
    return _on_cores(work, items, workers)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_cores(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    # A fork would copy the locks of the threads that draw progress and talk to remote stores.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_prepare_worker)
    try:
        yield from _submit(pool, work, items, ahead=2 * workers)
    except BrokenExecutor:
        raise GoldsetError(
            "A worker process died: it ran out of memory, or the calling script lacks `if __name__ == '__main__':`."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    """Make a worker's imports cheaper.

    It must run before numpy is imported, so this module must not import that.
    """
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Otherwise numpy starts a thread for each core, and each spins a while.
    gc.set_threshold(PAUSED_THRESHOLD)


def _on_cluster(work: Callable[[Item], Result], items: Sequence[Item], address: str) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise RefusedError("--scheduler needs Dask. Install goldset with its `dask` extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise RefusedError(
            f"No Dask scheduler answers at {address}. Check the address, as in tcp://host:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
            executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
            yield from _submit(executor, work, items, ahead=2 * threads)
        except (KilledWorker, ImportError, RuntimeError, OSError) as error:
            raise GoldsetError(
                f"The cluster at {address} failed ({type(error).__name__}). "
                "Check that it has workers, and that they and the scheduler have this version of goldset."
            ) from None


def _submit(executor: Executor, work: Callable[[Item], Result], items: Sequence[Item], ahead: int) -> Iterator[Result]:
    """Yield the results in order. Work runs only so far `ahead` of the reader, so that results don't pile up."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(executor.submit(partial(work, item)))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
