import threading
from contextlib import closing
from pathlib import Path

import pytest

from flowerlib.building import schedule


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(schedule, "cpu_count", lambda: 2)


def chapters(*numbers, **own):
    return {Path(f"{number}_x"): own if number == "10" else {} for number in numbers}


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


def test_oxford_102_runs_alone_and_no_chapter_waits_for_one_that_is_left_out():
    waits = schedule.prerequisites(chapters("08", "10", "11", with_oxford102=True))
    assert list(waits.values()) == [set(), {Path("08_x"), Path("11_x")}, set()]


def test_giving_up_stops_the_running_chapter_and_starts_no_other():
    stopped, started = threading.Event(), []

    def work(notebook):
        started.append(notebook.name[:2])
        return notebook.name[:2] == "00" or stopped.wait(30)

    waits = schedule.prerequisites(chapters("00", "01", "02"))
    with closing(schedule.as_finished(work, waits, stopped.set)) as finishing:
        assert next(finishing)[0] == Path("00_x")
    assert stopped.is_set() and sorted(started) == ["00", "01"]
