import threading
from contextlib import closing
from pathlib import Path

import pytest

from flowerlib.building import schedule


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(schedule, "cpu_count", lambda: 2)


def chapters(*numbers, dataset="drawn"):
    return {Path(f"{number}_x"): {"dataset": dataset} for number in numbers}


def test_chapters_overlap_but_wait_for_what_they_quote():
    both, events = threading.Barrier(2, timeout=30), []

    def work(notebook):
        events.append(f"start {notebook.name[:2]}")
        if notebook.name[:2] in ("07", "08"):
            both.wait()
        events.append(f"end {notebook.name[:2]}")

    waits = schedule.prerequisites(chapters("06", "07", "08", "10", "11"))
    assert [future.result() for _, future in schedule.as_finished(work, waits, None)] == [None] * 5
    for before, after in (("06", "07"), ("06", "08"), ("07", "10")):
        assert events.index(f"end {before}") < events.index(f"start {after}")


def test_chapters_that_time_real_photos_run_alone():
    waits = schedule.prerequisites(chapters("05", "08", "10", "11", dataset="oxford17"))
    numbers = [sorted(path.name[:2] for path in own) for own in waits.values()]
    assert numbers == [[], ["05", "11"], ["05", "08", "11"], []]


def test_giving_up_stops_the_running_chapter_and_starts_no_other():
    stopped, started = threading.Event(), []

    def work(notebook):
        started.append(notebook.name[:2])
        return notebook.name[:2] == "00" or stopped.wait(30)

    waits = schedule.prerequisites(chapters("00", "01", "02"))
    with closing(schedule.as_finished(work, waits, stopped.set)) as finishing:
        assert next(finishing)[0] == Path("00_x")
    assert stopped.is_set() and sorted(started) == ["00", "01"]
