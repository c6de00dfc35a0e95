"""Time a method stage by stage, on one core and with nothing taken from the cache.

Times are the processor's, so other work on the machine disturbs them little. They are kept for
one build of the book, so that all its chapters print the same figure, and never for the next.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from flowerlib.arrays import Array
from flowerlib.datasets.collection import Split, draw_split
from flowerlib.errors import check_at_least
from flowerlib.photo import Photo
from flowerlib.photo.collection import Collection
from flowerlib.photo.reader import read_at_size
from flowerlib.pipeline import classify, combine, feature_kernel, scene_of
from flowerlib.runtime import cache
from flowerlib.runtime.fingerprint import fingerprint
from flowerlib.runtime.runs import this_run
from flowerlib.stage import Method

PER_PHOTO = ["read", "segment", "describe", "encode"]
TEST_PER_CLASS = 2


@dataclass(frozen=True, eq=False)
class Timing:
    """Repeated runs of training and testing on one sample of photos."""

    seconds: pd.DataFrame  # a row per run, a column per stage
    describing: pd.DataFrame  # the stage "describe" by feature; shared work counts for the first
    sizes: pd.DataFrame  # a row per feature: descriptors per photo, dimensions, words
    photos: int
    learning_from_all: Array  # per run, an estimate of "learn" if it took every descriptor

    @property
    def milliseconds_per_photo(self) -> float:
        """The time from one photo's file to its vectors, in the median run."""
        return 1000 * self.seconds[PER_PHOTO].sum(axis=1).median() / self.photos


class Stopwatch:
    """Adds up this thread's processor seconds by name."""

    def __init__(self) -> None:
        self.seconds: dict[Any, float] = defaultdict(float)

    def __call__(self, name: Any, work: Callable[..., Any], *arguments: Any) -> Any:
        start = time.thread_time()
        result = work(*arguments)
        self.seconds[name] += time.thread_time() - start
        return result


def time_method(
    method: Method, photos: Collection, seed: int, per_class: int, repeats: int, retime: bool
) -> Timing:
    """Time a method on a sample with `per_class` training photos. `retime` measures it again."""
    check_at_least("the number of timed runs", repeats, 1)
    split = draw_split(photos, seed, per_class, TEST_PER_CLASS)

    def measure() -> Timing:
        pair = split.train.take(np.unique(split.train.labels, return_index=True)[1][:2])
        _one_run(method, replace(split, train=pair, test=pair))  # loads and compiles
        runs = [_one_run(method, split) for _ in range(repeats)]  # in turn: none disturbs another
        stages, features, sizes, from_all = zip(*runs, strict=True)
        count = len(split.train) + len(split.test)
        return Timing(
            pd.DataFrame(stages), pd.DataFrame(features), sizes[0], count, np.array(from_all)
        )

    return cache.fetch(
        fingerprint(time_method, method, split, repeats, this_run()), measure, retime
    )


def _one_run(method: Method, split: Split) -> tuple[Any, ...]:
    method, count = method.seeded(split.seed), len(split.train)
    stage, describing = Stopwatch(), Stopwatch()

    described = []
    for photo in split.train.photos + split.test.photos:
        rgb = stage("read", read_at_size, photo.source, method.size)[0]
        scene = stage("segment", scene_of, method, Photo(rgb, photo.trimap), False)
        described.append([describing(f.name, f.describe, scene) for f in method.features])
    stage.seconds["describe"] = sum(describing.seconds.values())

    kernels, sizes, from_all = [], {}, 0.0
    for feature, descriptors in zip(method.features, zip(*described, strict=True), strict=True):
        pool = np.concatenate(descriptors[:count])
        drawn = np.random.default_rng(split.seed).permutation(len(pool))[: feature.encoder.sample]
        before = stage.seconds["learn"]
        codebook = stage("learn", feature.encoder.fit, pool[drawn], split.seed)
        # Each round of k-means takes time in proportion to the descriptors.
        from_all += (stage.seconds["learn"] - before) * len(pool) / max(len(drawn), 1)
        vectors = np.array([stage("encode", codebook.encode, each) for each in descriptors])
        kernels.append(stage("classify", feature_kernel, feature, vectors, count)[0])
        sizes[feature.name] = {
            "descriptors per photo": len(pool) / count,
            "dimensions": pool.shape[1],
            "words": vectors.shape[1],
        }
    stage("classify", classify, method.classifier, combine(method, kernels), split.train.labels)
    return stage.seconds, describing.seconds, pd.DataFrame(sizes).T, from_all
