"""Visual words: a k-means vocabulary, and a photo's histogram over it (§2.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flowerlib.arrays import Array, Descriptors
from flowerlib.errors import check_at_least
from flowerlib.stage import Stage


def nearest(points: Array, centres: Array) -> Array:
    """Return the index of each point's nearest centre."""
    return _search(centres)(points)


def _search(centres: Array) -> Callable[[Array], Array]:
    from flowerlib.encoders.search import Bounded  # not at the top: fisher predicts without Numba

    return Bounded(centres).nearest


def k_means(points: Array, count: int, iterations: int, seed: int) -> Array:
    """Return up to `count` centres by Lloyd's algorithm, started from distinct random points.

    Written out because a fitted vocabulary needs `nearest` anyway, and because the sums
    here have one order, so the centres do not depend on the number of threads.
    """
    from flowerlib.encoders.means import move_to_means

    points = points.astype(np.float32, order="C")
    drawn = points[np.random.default_rng(seed).permutation(len(points))[: 8 * count]]
    rows = drawn.view(f"V{4 * points.shape[1]}").ravel()
    centres = drawn[np.sort(np.unique(rows, return_index=True)[1])[:count]]
    for _ in range(iterations):
        move_to_means(centres, points, nearest(points, centres))
    return centres


@dataclass(frozen=True, eq=False)
class Vocabulary(Stage):
    """Learned words, (words, D) float32."""

    centres: Array

    def words_of(self, descriptors: Descriptors) -> Array:
        """Return the nearest word of each descriptor."""
        are_colours = descriptors.dtype == np.uint8 and descriptors.shape[1] == 3
        return (self._of_colours if are_colours else self._of_others)(descriptors)

    def encode(self, descriptors: Descriptors) -> Array:
        """Return each word's share of the descriptors; all zero if there are none."""
        counts = np.bincount(self.words_of(descriptors), minlength=len(self.centres))
        return (counts / max(len(descriptors), 1)).astype(np.float32)

    @cached_property
    def _of_colours(self) -> Callable[[Array], Array]:
        from flowerlib.encoders.colour_table import ColourTable

        return ColourTable(self.centres).nearest

    @cached_property
    def _of_others(self) -> Callable[[Array], Array]:
        return _search(self.centres)

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Vocabulary, (self.centres,)


@dataclass(frozen=True)
class Words(Stage):
    """Learn `words` visual words, or fewer if the descriptors do not hold that many."""

    words: int
    sample: int = 50_000
    iterations: int = 10

    def __post_init__(self) -> None:
        check_at_least("the number of words", self.words, 1)

    def fit(self, descriptors: Descriptors, seed: int) -> Vocabulary:
        check_at_least(f"the sample for {self.words} words", self.sample, self.words)
        if not len(descriptors):
            return Vocabulary(np.zeros((1, descriptors.shape[1]), np.float32))
        return Vocabulary(k_means(descriptors, self.words, self.iterations, seed))
