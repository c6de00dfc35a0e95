"""Choose settings and kernel weights: on the test photos as the paper does, or fairly."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from flowerlib.arrays import Array
from flowerlib.classifiers import Svm, folds, held_out_scores
from flowerlib.datasets.collection import Split
from flowerlib.errors import check_at_least
from flowerlib.kernels import weighted_sum
from flowerlib.pipeline import classify
from flowerlib.runtime import workers
from flowerlib.runtime.cache import cached
from flowerlib.stage import Classifier, Method
from flowerlib.study.experiment import Outcome, feature_kernels, measure, run
from flowerlib.training.scores import average_rate

Judge = Callable[[Classifier, Array, Split], float]
INNER_FOLDS = 3


def on_test_photos(classifier: Classifier, kernel: Array, split: Split) -> float:
    """Judge a kernel by the test ARR. The best of many such figures is optimistic."""
    return average_rate(split.test.labels, classify(classifier, kernel, split.train.labels))


def by_cross_validation(classifier: Classifier, kernel: Array, split: Split) -> float:
    """Judge a kernel on the training photos alone. The folds share the split's vocabularies."""
    labels = split.train.labels
    fold_of = folds(labels, INNER_FOLDS, split.seed, split.twin_groups)
    scores = held_out_scores(classifier, kernel[: len(labels)], labels, fold_of)
    return average_rate(labels, scores.argmax(axis=1))


def simplex(count: int, steps: int) -> Array:
    """Return all `count` multiples of 1 / `steps` that sum to 1, the most even first."""
    check_at_least("the number of weight steps", steps, 1)
    parts = [part for part in product(range(steps + 1), repeat=count) if sum(part) == steps]
    return np.array(sorted(parts, key=lambda part: np.dot(part, part))) / steps


@cached
def size_rates(method: Method, split: Split, sizes: Sequence[int], judge: Judge) -> Array:
    """Return the ARR of each feature alone at each vocabulary size, (features, sizes)."""
    check_at_least("the number of vocabulary sizes", len(sizes), 1)
    singles = [method.only(name).but(words=size) for name in method.names for size in sizes]
    kernels = [kernel for (kernel,) in feature_kernels(singles, split)]
    rates = workers.each(lambda kernel: judge(method.classifier, kernel, split), kernels, "Sizes")
    return np.reshape(list(rates), (len(method.features), len(sizes)))


@cached
def weight_rates(method: Method, split: Split, steps: int, judge: Judge) -> Array:
    """Return the ARR at each point of `simplex`. Each feature's kernel is computed once."""
    (kernels,) = feature_kernels([method], split)

    def rate(weights: list[float]) -> float:
        return judge(method.classifier, weighted_sum(kernels, weights), split)

    return np.array(list(workers.each(rate, simplex(len(kernels), steps).tolist(), "Weights")))


def tune(method: Method, splits: Sequence[Split], judge: Judge, steps: int) -> Method:
    """Return the method with the weights of the best mean ARR."""
    rates = np.mean([weight_rates(method, split, steps, judge) for split in splits], axis=0)
    best = simplex(len(method.features), steps)[rates.argmax()]
    return method.weighted(dict(zip(method.names, best, strict=True)))


def run_tuned_fairly(method: Method, splits: Sequence[Split], steps: int) -> Outcome:
    """Tune on each split's own training photos, then test."""
    tuned = [tune(method, [split], by_cross_validation, steps) for split in splits]
    return run_each(tuned, splits)


@cached
def search_everything(variants: Sequence[Method], split: Split, steps: int) -> Method:
    """Assemble a method from the variants' parts, by cross-validation on the training photos.

    First each feature's own settings, judged alone; then the classifier; then the weights.
    The search starts from `Svm()` whatever the method, so that it treats all alike.
    """
    options = list(dict.fromkeys(f for variant in variants for f in variant.features))
    plain = replace(variants[0], classifier=Svm())
    singles = [replace(plain, features=(f,)).only(f.name) for f in options]
    alone = dict(zip(options, measure(by_cross_validation, singles, [split])[0], strict=True))
    best = tuple(
        max((f for f in options if f.name == name), key=alone.__getitem__)
        for name in variants[0].names
    )
    even = replace(variants[0], features=best).only(*variants[0].names)
    rivals = [replace(even, classifier=c) for c in dict.fromkeys(v.classifier for v in variants)]
    chosen = rivals[int(np.argmax(measure(by_cross_validation, rivals, [split])[0]))]
    return tune(chosen, [split], by_cross_validation, steps)


def run_each(methods: Sequence[Method], splits: Sequence[Split]) -> Outcome:
    """Test each split with the method that was chosen for it."""
    pairs = zip(methods, splits, strict=True)
    return Outcome(splits, [run(own, [split]).predictions[0] for own, split in pairs])
