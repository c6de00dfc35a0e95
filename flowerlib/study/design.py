"""Compare designs without touching a test photo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flowerlib.arrays import Array
from flowerlib.cache import cached
from flowerlib.datasets.collection import Collection, Split
from flowerlib.stage import Method
from flowerlib.study.experiment import feature_kernels, weighted_sum
from flowerlib.study.tuning import by_cross_validation

DEALS = 3  # how often the photos are dealt into folds


@cached
def cross_validated_rates(
    methods: Sequence[Method], photos: Collection, twin_groups: Array, seed: int
) -> Array:
    """Return each method's ARR within `photos`. The folds share codebooks and keep twins whole."""
    split = Split(photos, photos.take(np.arange(0)), seed, twin_groups)
    deals = [replace(split, seed=seed + deal) for deal in range(DEALS)]
    rates = []
    for method, kernels in zip(methods, feature_kernels(methods, split), strict=True):
        kernel = weighted_sum(kernels, [feature.weight for feature in method.features])
        rates.append([by_cross_validation(method.classifier, kernel, deal) for deal in deals])
    return np.mean(rates, axis=1)
