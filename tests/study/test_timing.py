from flowerlib import surf
from flowerlib.study.measures import descriptor_counts
from flowerlib.study.timing import time_stages


def test_timings_bypass_the_cache_and_are_kept_until_asked_again(small_paper, split, monkeypatch):
    counts = descriptor_counts(small_paper, split.train.photos)
    calls, detect = [], surf.detect
    monkeypatch.setattr(surf, "detect", lambda *given: calls.append(1) or detect(*given))
    seconds, sizes = time_stages(small_paper, split)
    once = len(calls)
    assert once >= len(split.train) + len(split.test)
    assert sizes["descriptors per photo"].tolist() == counts.mean(axis=0).tolist()
    assert time_stages(small_paper, split)[0].equals(seconds)
    assert len(calls) == once
    time_stages(small_paper, split, retime=True)
    assert len(calls) == 2 * once
