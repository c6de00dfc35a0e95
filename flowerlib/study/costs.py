"""The claims about cost: what keypoint colour saves, and whether the method is faster."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from flowerlib.arrays import Array
from flowerlib.datasets.collection import Split
from flowerlib.features.keypoints import Keypoints
from flowerlib.pipeline import learn_codebooks, scene_of
from flowerlib.runtime import cache
from flowerlib.runtime.fingerprint import fingerprint
from flowerlib.runtime.runs import this_run
from flowerlib.stage import Feature, Method
from flowerlib.study.audit import Findings
from flowerlib.study.claims import FASTER, FEWER_VALUES, QUICKER_ALONE, QUICKER_INSIDE
from flowerlib.study.intervals import interval
from flowerlib.study.readings import Grid
from flowerlib.study.timing import PER_PHOTO, Stopwatch, Timing

WORK = {"naming a photo": PER_PHOTO, "training and testing": [*PER_PHOTO, "learn", "classify"]}
UNSAMPLED = "training with k-means on all descriptors"


def colour_savings(grid: Grid, split: Split, retime: bool = False) -> Findings:
    """Compare keypoint colour with all pixels, photo by photo, on one split's test photos.

    Alone, it must pay for finding the keypoints. In the full method SURF needs them anyway.
    """
    plan: dict[tuple[Feature, ...], dict[str, Any]] = {}
    for reading in grid.readings(["patch", "filter", "threshold", "all pixels"]):
        pair = tuple(grid.entry(name, reading).features[0] for name in ("lab", "everywhere"))
        plan.setdefault(pair, reading)
    features = list(dict.fromkeys(feature for pair in plan for feature in pair))
    joint = replace(grid.paper, features=tuple(features))
    key = fingerprint(_colour_costs, joint, split, this_run())
    costs = dict(
        zip(features, cache.fetch(key, lambda: _colour_costs(joint, split), retime), strict=True)
    )

    rows = []
    for (patches, everywhere), reading in plan.items():
        values, work, detection = costs[everywhere] - costs[patches]
        saved = {
            FEWER_VALUES: 100 * values / costs[everywhere][0].mean(),
            QUICKER_INSIDE: work,
            QUICKER_ALONE: work + detection,
        }
        rows.append({c: {**reading, **c.judge([interval(each)])} for c, each in saved.items()})
    return {claim: pd.DataFrame(row[claim] for row in rows) for claim in rows[0]}


def race(paper: Timing, baselines: Mapping[str, Timing], surfs: Mapping[str, float]) -> Findings:
    """Judge "it is faster" against each baseline, with SURF slowed by each factor in `surfs`."""
    rows = []
    for surf, work, baseline in product(surfs, [*WORK, UNSAMPLED], baselines):
        own, rival = (_seconds(t, work) for t in (paper, baselines[baseline]))
        own = own + (surfs[surf] - 1) * paper.describing["surf_foreground"]
        reading = {"SURF": surf, "work": work, "baseline tuning": baseline}
        rows.append(reading | FASTER.judge([interval(100 * (1 - own / rival).to_numpy())]))
    return {FASTER: pd.DataFrame(rows)}


def break_even(paper: Timing, baseline: Timing, stages: Sequence[str]) -> float:
    """Return how many times slower SURF may get before these stages take as long in both."""
    own, rival = (t.seconds[stages].sum(axis=1).median() for t in (paper, baseline))
    return 1 + (rival - own) / paper.describing["surf_foreground"].median()


def _seconds(timing: Timing, work: str) -> pd.Series:
    if work == UNSAMPLED:
        return timing.seconds.drop(columns="learn").sum(axis=1) + timing.learning_from_all
    return timing.seconds[WORK[work]].sum(axis=1)


def _colour_costs(method: Method, split: Split) -> Array:
    """Return (features, 3, photos): values, ms to read and encode them, and ms to find keypoints."""
    codebooks = learn_codebooks(method, split.train.photos, split.seed)
    thresholds: list[Any] = [
        getattr(feature.describer, "threshold", None) for feature in method.features
    ]
    costs = []
    for photo in split.test.photos[:1] + split.test.photos:  # the first run loads and compiles
        scene, watch, row = scene_of(method, photo, use_cache=False), Stopwatch(), []
        _ = scene.lab  # all the features need it, and the first must not pay for it alone
        for threshold in set(thresholds) - {None}:
            watch(("detect", threshold), scene.get, Keypoints(threshold))
        for feature, codebook, threshold in zip(
            method.features, codebooks, thresholds, strict=True
        ):
            values = watch(feature, feature.describe, scene)
            watch(feature, codebook.encode, values)
            seconds = watch.seconds[feature], watch.seconds["detect", threshold]
            row.append([len(values), *(1000 * each for each in seconds)])
        costs.append(row)
    return np.moveaxis(np.array(costs[1:]), 0, -1)
