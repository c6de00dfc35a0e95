import time

import pandas as pd

from flowerlib.datasets.collection import draw_split
from flowerlib.runtime import runs, store
from flowerlib.study.measures import descriptor_counts
from flowerlib.study.timing import Timing, time_method


def test_timings_bypass_the_cache_and_last_for_one_run(small_paper, drawn, monkeypatch):
    counts = descriptor_counts(small_paper, draw_split(drawn.annotated, 0, 2, 2).train.photos)
    reads, read = [], store.read
    monkeypatch.setattr("time.thread_time", time.perf_counter)  # never the same twice
    monkeypatch.setenv(runs.VARIABLE, "one build")

    def timed(retime=False):
        return time_method(small_paper, drawn.annotated, 0, 2, 1, retime)

    first = timed()
    assert first.sizes["descriptors per photo"].tolist() == counts.mean(axis=0).tolist()
    assert timed().seconds.equals(first.seconds)
    second = timed(retime=True)
    assert not second.seconds.equals(first.seconds)
    monkeypatch.setenv(runs.VARIABLE, "the next build")
    assert not timed().seconds.equals(second.seconds)

    monkeypatch.setattr(store, "read", lambda name: reads.append(name) or read(name))
    timed(retime=True)
    assert not reads


def test_the_time_per_photo_leaves_out_learning():
    stages = {"read": 1, "segment": 2, "describe": [3, 4, 99], "encode": 5, "learn": 50}
    assert Timing(pd.DataFrame(stages), None, None, 100, None).milliseconds_per_photo == 120
