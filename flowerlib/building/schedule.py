"""Two chapters at a time: one draws or waits for Python's lock while the other computes."""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from joblib import cpu_count

Result = TypeVar("Result")
AT_ONCE = 2  # more would pass the limit on memory
TIMED = ("06", "07", "08", "10")
AFTER = {"07": "06", "08": "06", "10": "07"}  # 06's timings are quoted, and 07's table extended


def prerequisites(values: Mapping[Path, Mapping[str, Any]]) -> dict[Path, set[Path]]:
    """Return what each chapter waits for.

    Those that time methods on real photos run last and alone, since a neighbour blurs the times.
    """
    alone = [
        path for path, own in values.items() if path.name[:2] in TIMED and own["dataset"] != "drawn"
    ]
    return {
        notebook: set(values) - set(alone[alone.index(notebook) :])
        if notebook in alone
        else {other for other in values if other.name[:2] == AFTER.get(notebook.name[:2])}
        for notebook in values
    }


def as_finished(
    work: Callable[[Path], Result], waits_for: Mapping[Path, set[Path]], stop: Callable[[], None]
) -> Generator[tuple[Path, Future[Result]], None, None]:
    """Start the chapters in order as they become ready. If closed early, `stop` the others."""
    waiting, finished, lanes = list(waits_for), set[Path](), min(AT_ONCE, cpu_count())
    running: dict[Future[Result], Path] = {}
    with ThreadPoolExecutor(lanes) as pool:
        try:
            while waiting or running:
                ready = [notebook for notebook in waiting if waits_for[notebook] <= finished]
                for notebook in ready[: lanes - len(running)]:
                    waiting.remove(notebook)
                    running[pool.submit(work, notebook)] = notebook
                # Without a timeout, Windows would not hear Ctrl-C.
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    finished.add(running[future])
                    yield running.pop(future), future
        finally:
            while not all(future.done() for future in running):
                stop()
                wait(running, 0.1)
