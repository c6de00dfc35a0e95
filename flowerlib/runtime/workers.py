"""Run one function over many items, on every core or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from flowerlib.errors import FlowerError
from flowerlib.runtime.cluster import Cluster, connected
from flowerlib.runtime.fingerprint import Digests, one_look
from flowerlib.runtime.threads import one_core

Item = TypeVar("Item")
Result = TypeVar("Result")
Bar = Callable[[Iterable[Any], str, int], Iterable[Any]]
BATCH = 8  # photos per task on a cluster: the codebooks travel with each


@dataclass(frozen=True)
class _Settings:
    jobs: int = -1
    cluster: Cluster | None = None
    progress: bool | None = None  # None leaves it to `show_progress`


_settings = ContextVar("settings", default=_Settings())  # noqa: B039 (frozen)
_bar: Bar | None = None


def show_progress(bar: Bar | None) -> None:
    """Outside `using`, pass each job's results through `bar(results, task, total)`."""
    global _bar
    _bar = bar


@contextmanager
def using(jobs: int = -1, scheduler: str | None = None, progress: bool = False) -> Iterator[None]:
    """Set the number of threads (-1: one per core), a Dask scheduler, and progress bars."""
    if jobs == 0:
        raise FlowerError("cannot work with 0 jobs: give 1 or more, or -1 for one per core")
    with connected(scheduler) if scheduler else nullcontext() as cluster:
        token = _settings.set(_Settings(jobs, cluster, progress))
        try:
            yield
        finally:
            _settings.reset(token)


def each(
    function: Callable[[Item], Result], items: Sequence[Item], task: str, per_photo: bool = False
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order. Only `per_photo` work goes to a cluster."""
    settings = _settings.get()
    with one_look() as digests:
        alone = partial(_alone, function, digests)
    results: Iterable[Result]
    if len(items) < 2 or (settings.jobs == 1 and not settings.cluster):
        results = map(alone, items)
    elif per_photo and settings.cluster:
        results = _on_cluster(settings.cluster, function, items)
    else:
        results = _on_threads(settings.jobs, alone, items)
    if len(items) > 1 and settings.progress:
        from tqdm import tqdm

        results = tqdm(results, task, len(items), leave=False)
    elif len(items) > 1 and settings.progress is None and _bar:
        results = _bar(results, task, len(items))
    with one_core():  # once for the job, so that the tasks need not set and lift the limits
        yield from results


def _alone(function: Callable[[Item], Result], digests: Digests, item: Item) -> Result:
    """Run one task without thread pools of its own: the cores are already shared out."""
    with one_look(digests), one_core(), using(jobs=1):
        return function(item)


def _on_threads(jobs: int, function: Callable[..., Any], items: Sequence[Any]) -> Iterator[Any]:
    from joblib import cpu_count  # which knows a container's share of the cores

    threads = jobs if jobs > 0 else max(cpu_count() + 1 + jobs, 1)
    pool = ThreadPoolExecutor(threads)
    try:
        yield from map(Future.result, _ahead(partial(pool.submit, function), items, 16 * threads))
    finally:
        pool.shutdown(cancel_futures=True)


def _on_cluster(
    cluster: Cluster, function: Callable[..., Any], items: Sequence[Any]
) -> Iterator[Any]:
    batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
    submit = partial(cluster.submit, partial(_batch, function))
    for future in _ahead(submit, batches, 4 * max(cluster.threads(), 2)):
        yield from cluster.result(future)


def _batch(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(partial(_alone, function, {}), items))


def _ahead(submit: Callable[[Any], Any], tasks: Iterable[Any], count: int) -> Iterator[Any]:
    """Yield the tasks' futures, with only `count` more under way: results may be large."""
    waiting: deque[Any] = deque()
    for task in tasks:
        waiting.append(submit(task))
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
