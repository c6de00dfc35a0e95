"""Train on a split, test on it, and keep the predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeVar

import numpy as np

from flowerlib import pipeline
from flowerlib.arrays import Array, Labels
from flowerlib.datasets.collection import Split
from flowerlib.runtime import cache, workers
from flowerlib.runtime.fingerprint import fingerprint, one_look
from flowerlib.stage import Classifier, Feature, Method
from flowerlib.training.rounds import Round, vectors_in_turn
from flowerlib.training.scores import average_rate, confusion_counts

Name = TypeVar("Name")
Result = TypeVar("Result")
Work = Callable[[Classifier, Array, Split], Result]
KERNEL_BYTES = 600e6


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's predictions for the test photos of several splits."""

    splits: Sequence[Split]
    predictions: Sequence[Labels]

    @property
    def rates(self) -> Array:
        """The ARR of each split, in %."""
        pairs = zip(self.splits, self.predictions, strict=True)
        return np.array([average_rate(split.test.labels, found) for split, found in pairs])

    @property
    def confusions(self) -> Array:
        """(splits, true class, predicted class), in % of each true class."""
        pairs = zip(self.splits, self.predictions, strict=True)
        counts = np.array(
            [confusion_counts(s.test.labels, p, len(s.test.classes)) for s, p in pairs]
        )
        return 100 * counts / counts.sum(axis=2, keepdims=True)

    @property
    def class_rates(self) -> Array:
        """The RR of each split and class, in %."""
        return np.diagonal(self.confusions, axis1=1, axis2=2)


def run(method: Method, splits: Sequence[Split]) -> Outcome:
    """Train and test one method on each split."""
    return run_all({"": method}, splits)[""]


def run_all(methods: Mapping[Name, Method], splits: Sequence[Split]) -> dict[Name, Outcome]:
    """Train and test several methods, which share whatever they have in common."""
    distinct = {id(method): method for method in methods.values()}
    per_split = measure(_predict, list(distinct.values()), splits)
    found = dict(zip(distinct, zip(*per_split, strict=True), strict=True))
    return {name: Outcome(splits, found[id(method)]) for name, method in methods.items()}


def feature_kernels(methods: Sequence[Method], split: Split) -> list[list[Array]]:
    """Return a kernel per method and feature: training then test photos, against training."""
    return _kernels(methods, next(_vectors(methods, [split])), len(split.train))


@one_look()
def measure(
    work: Work[Result], methods: Sequence[Method], splits: Sequence[Split]
) -> list[list[Result]]:
    """Return `work(classifier, kernel, split)` for each split and method, through the cache."""

    def compute(missing: list[tuple[int, int]]) -> Iterator[Result]:
        wanted: dict[int, list[Method]] = {}
        for row, column in missing:
            wanted.setdefault(row, []).append(methods[column])
        needed = [methods[column] for column in sorted({column for _, column in missing})]
        vectors = _vectors(needed, [splits[row] for row in wanted])
        for row, own in wanted.items():
            yield from _with_kernels(work, own, splits[row], next(vectors))

    inputs = [fingerprint(measure, work, split) for split in splits]
    settings = [fingerprint(method) for method in methods]
    pairs = list(product(range(len(splits)), range(len(methods))))
    found = cache.fetch_each(pairs, lambda p: fingerprint(inputs[p[0]], settings[p[1]]), compute)
    return [found[row * len(methods) : (row + 1) * len(methods)] for row in range(len(splits))]


def _predict(classifier: Classifier, kernel: Array, split: Split) -> Labels:
    return pipeline.classify(classifier, kernel, split.train.labels)


def _with_kernels(
    work: Work[Result], methods: Sequence[Method], split: Split, vectors: dict[Any, Array]
) -> list[Result]:
    """Do the work for each method, holding only so many kernels at once."""
    count = len(split.train)
    room = KERNEL_BYTES / (4 * count * (count + len(split.test)))
    batches: list[list[Method]] = [[]]
    held: set[Any] = set()
    for method in methods:
        own = {_kernel_name(method, feature) for feature in method.features}
        if held and len(held | own) > room:
            batches, held = [*batches, []], set()
        batches[-1].append(method)
        held |= own

    def run_one(job: tuple[Method, list[Array]]) -> Result:
        return work(job[0].classifier, pipeline.combine(*job), split)

    def run_batch(batch: list[Method]) -> list[Result]:
        jobs = list(zip(batch, _kernels(batch, vectors, count), strict=True))
        return list(workers.each(run_one, jobs, "Classifying"))

    return [result for batch in batches for result in run_batch(batch)]


def _vectors(methods: Sequence[Method], splits: Sequence[Split]) -> Iterator[dict[Any, Array]]:
    """Encode each split's photos once for each view, describer and encoder."""
    rounds = [Round(s.train.photos, s.train.photos + s.test.photos, s.seed) for s in splits]
    names, views = [], []
    for view in dict.fromkeys((method.segmenter, method.size) for method in methods):
        alike = [method for method in methods if (method.segmenter, method.size) == view]
        distinct = {_kernel_name(m, f)[0]: f for m in alike for f in m.features}
        names += list(distinct)
        views.append(vectors_in_turn(replace(alike[0], features=tuple(distinct.values())), rounds))
    for _ in splits:
        yield dict(zip(names, (matrix for view in views for matrix in next(view)), strict=True))


def _kernels(methods: Sequence[Method], vectors: dict[Any, Array], count: int) -> list[list[Array]]:
    distinct = {_kernel_name(m, f): f for m in methods for f in m.features}

    def build(name: tuple[Any, ...]) -> Array:
        return pipeline.feature_kernel(distinct[name], vectors[name[0]], count)[0]

    built = dict(zip(distinct, workers.each(build, list(distinct), "Kernels"), strict=True))
    return [[built[_kernel_name(m, f)] for f in m.features] for m in methods]


def _kernel_name(method: Method, feature: Feature) -> tuple[Any, ...]:
    """Return what decides a feature's vectors, and then what else decides its kernel."""
    vectors = method.segmenter, method.size, feature.describer, feature.encoder
    return (
        vectors,
        id(feature.kernel) if callable(feature.kernel) else feature.kernel,
        feature.width,
    )
