import time

import cv2
import pandas as pd
import pytest

from flowerlib.features.colour import ColourOfPhoto, ColourPixels
from flowerlib.methods import NILSBACK
from flowerlib.segmentation.whole import Whole
from flowerlib.study import claims, costs
from flowerlib.study.measures import descriptor_counts
from flowerlib.study.readings import Grid, with_colour
from flowerlib.study.timing import PER_PHOTO, Timing
from flowerlib.study.verdict import FAILS, HOLDS


def timing(describe, learn, surf=0):
    stages = dict.fromkeys([*PER_PHOTO, "classify"], 0) | {"describe": describe, "learn": learn}
    return Timing(
        pd.DataFrame([stages] * 2),
        pd.DataFrame({"surf_foreground": [surf] * 2}),
        None,
        1,
        3 * learn,
    )


def test_the_race_turns_at_the_break_even():
    paper, baseline = timing(2, 2, surf=1), timing(10, 10)
    assert [costs.break_even(paper, baseline, stages) for stages in costs.WORK.values()] == [9, 17]
    table = costs.race(paper, {"tuned": baseline}, {"ours": 1, "slow": 13})[claims.FASTER]
    assert table["ours"].tolist() == pytest.approx([80, 80, 80, -40, 20, 50])
    assert table["direction"].tolist() == [HOLDS, HOLDS, HOLDS, FAILS, HOLDS, HOLDS]


def test_the_values_saved_are_those_that_the_features_give(small_paper, split):
    savings = costs.colour_savings(Grid(small_paper, NILSBACK, ["all pixels"]), split)
    lab = small_paper.only("lab")
    own = descriptor_counts(lab, split.test.photos).mean()
    rivals = [with_colour(lab, ColourPixels(repeats=each)) for each in ("colours", "none")]
    rivals.append(with_colour(lab, ColourOfPhoto()))
    expected = [100 * (1 - own / descriptor_counts(r, split.test.photos).mean()) for r in rivals]
    assert savings[claims.FEWER_VALUES]["ours"].tolist() == pytest.approx(expected)


def test_only_the_feature_alone_pays_for_its_keypoints(small_paper, split, monkeypatch):
    from flowerlib import surf

    clock, detect = [0.0], surf.detect

    def slow(*given):
        clock[0] += 0.007
        return detect(*given)

    monkeypatch.setattr(surf, "detect", slow)
    monkeypatch.setattr("time.thread_time", lambda: clock[0])
    savings = costs.colour_savings(Grid(small_paper, NILSBACK), split, retime=True)
    assert savings[claims.QUICKER_INSIDE]["ours"].tolist() == [0]
    assert savings[claims.QUICKER_ALONE]["ours"].tolist() == pytest.approx([-7])


def test_no_colour_feature_pays_for_the_conversion_that_all_share(small_paper, split, monkeypatch):
    conversions, convert = [], cv2.cvtColor
    monkeypatch.setattr(
        cv2, "cvtColor", lambda a, code: conversions.append(code) or convert(a, code)
    )
    monkeypatch.setattr(time, "thread_time", lambda: conversions.count(cv2.COLOR_RGB2Lab))
    grid = Grid(small_paper.but(segmenter=Whole()), NILSBACK)
    assert costs.colour_savings(grid, split)[claims.QUICKER_INSIDE]["ours"].tolist() == [0]
