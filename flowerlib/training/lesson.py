"""Training photos in an order, and in folds, that their content alone decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from flowerlib.arrays import Array, Labels
from flowerlib.classifiers import folds
from flowerlib.errors import check_at_least
from flowerlib.photo import Photo

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that a model is fitted on. `labels` index the sorted `classes`."""

    photos: list[Photo]
    labels: Labels
    fold_of: Array
    classes: tuple[Any, ...]
    seed: int

    @classmethod
    def of(
        cls, photos: Sequence[Photo], labels: Sequence[Any] | Array, groups: Array, seed: int
    ) -> Self:
        """Put photos in order, and deal them into folds that keep each of the `groups` whole."""
        classes, indices = np.unique(labels, return_inverse=True)
        check_at_least("the number of classes", len(classes), 2)
        order, fold_of = deal(photos, indices, groups, seed)
        ordered = [photos[index] for index in order]
        return cls(ordered, indices[order], fold_of[order], tuple(classes.tolist()), seed)


def deal(photos: Sequence[Photo], labels: Labels, groups: Array, seed: int) -> tuple[Array, Array]:
    """Return an order of the photos and each one's fold, both decided by content alone."""
    order = np.lexsort([labels, marks_of(photos)])
    _, first, group_of = np.unique(groups[order], return_index=True, return_inverse=True)
    return order, folds(labels[order], FOLDS, seed, first[group_of])[np.argsort(order)]


def marks_of(photos: Sequence[Photo]) -> Array:
    """Return 48 bits of each photo's hash: enough to know it again, and no more."""
    return np.array([int(photo.digest()[:12], 16) for photo in photos], np.int64)
