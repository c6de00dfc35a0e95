"""What a rate is worth on photos of another kind: train on half of each class, test on the rest."""

from collections.abc import Sequence

import numpy as np

from flowerlib.arrays import Array
from flowerlib.datasets.collection import Split
from flowerlib.photo.collection import Collection
from flowerlib.stage import Method
from flowerlib.study.experiment import run


def first_half(photos: Collection, ranks: Array) -> Array:
    """Say which photos are in the lower half of their class, by `ranks`."""
    medians = [np.median(ranks[photos.labels == label]) for label in range(len(photos.classes))]
    return ranks < np.array(medians)[photos.labels]


def recognised(method: Method, photos: Collection, halves: Sequence[Array], seed: int) -> Array:
    """Say, for each division and photo, whether a model of the other half names it rightly."""
    tested = [part for half in halves for part in (half, ~half)]
    splits = [
        Split(photos.take(np.flatnonzero(~own)), photos.take(np.flatnonzero(own)), seed)
        for own in tested
    ]
    right = np.empty((len(halves), len(photos)), bool)
    for index, found in enumerate(run(method, splits).predictions):
        right[index // 2, tested[index]] = found == splits[index].test.labels
    return right
