"""Fisher vectors: how a photo's descriptors depart from a mixture of Gaussians.

A histogram counts the descriptors near each word. A Fisher vector (Perronnin et al. 2010) records
their mean and spread around it, so that a few dozen words say more than a thousand counts.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from flowerlib.arrays import Array, Descriptors
from flowerlib.encoders.unit import unit_length
from flowerlib.encoders.words import k_means
from flowerlib.errors import check_at_least
from flowerlib.stage import Stage

BLOCK = 1024  # descriptors whose posteriors stay in the processor's cache
FLOOR = 0.01  # added to every variance, as a share of the mean variance
PER_GAUSSIAN = 20  # with fewer descriptors than this for each, the mixture shrinks


def moments(points: Array, priors: Array, means: Array, variances: Array) -> Array:
    """Return each Gaussian's sums of 1, x and x², weighted by its posterior: (K, 1 + 2 D)."""
    # The log density is linear in (1, x, x²), so one product gives it and another the sums.
    constants = np.log(priors) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    slopes = np.column_stack([constants, means / variances, -0.5 / variances])
    sums = np.zeros_like(slopes)
    for start in range(0, len(points), BLOCK):
        block = points[start : start + BLOCK].T
        powers = np.vstack([np.ones_like(block[:1]), block, block**2])
        odds = slopes @ powers
        odds -= odds.max(axis=0)
        np.exp(np.maximum(odds, -30, out=odds), out=odds)  # subnormal numbers are slow
        odds /= odds.sum(axis=0)
        sums += odds @ powers.T
    return sums


def _parts(sums: Array) -> list[Array]:
    return np.split(sums, [1, 1 + sums.shape[1] // 2], axis=1)


def fit_gaussians(points: Array, count: int, iterations: int, seed: int) -> tuple[Array, ...]:
    """Return the priors, means and variances of up to `count` Gaussians, by EM from k-means."""
    means = k_means(points[: 100 * count], count, 3, seed)
    spread = float(points.var(axis=0).mean()) or 1.0
    priors = np.full(len(means), 1 / len(means), np.float32)
    variances = np.full_like(means, spread / 4)
    for _ in range(iterations):
        mass, first, second = _parts(moments(points, priors, means, variances))
        priors, means = (mass[:, 0] + 1) / (mass + 1).sum(), first / mass
        variances = np.maximum(second / mass - means**2, 0) + FLOOR * spread
    return priors, means, variances


@dataclass(frozen=True, eq=False)
class Mixture(Stage):
    """Principal axes, and K Gaussians with diagonal covariance along them. All float32."""

    centre: Array  # (descriptor length,)
    axes: Array  # (descriptor length, D)
    priors: Array  # (K,)
    means: Array  # (K, D)
    variances: Array  # (K, D)

    def gradients(self, descriptors: Descriptors) -> Array:
        """Return how the descriptors pull on each Gaussian's mean and deviation: (K, 2 D)."""
        points = (self.axes.T @ descriptors.T).T - self.centre @ self.axes
        mass, first, second = _parts(moments(points, self.priors, self.means, self.variances))
        shift = (first - mass * self.means) / np.sqrt(self.variances)
        stretch = (second - 2 * self.means * first + mass * self.means**2) / self.variances - mass
        return np.hstack([shift, stretch / 2**0.5]) / np.sqrt(self.priors)[:, None]

    def encode(self, descriptors: Descriptors) -> Array:
        """Return the gradients' signed square roots at unit length; zero for no descriptors."""
        gradients = self.gradients(descriptors).ravel()
        return unit_length(np.sign(gradients) * np.sqrt(abs(gradients))).astype(np.float32)


@dataclass(frozen=True)
class Fisher(Stage):
    """Learn `dimensions` principal axes and `words` Gaussians, or fewer from few descriptors."""

    stored: ClassVar[bool] = False

    words: int = 64
    dimensions: int = 48
    sample: int = 40_000
    iterations: int = 8

    def __post_init__(self) -> None:
        check_at_least("the number of words", self.words, 1)
        check_at_least("the number of dimensions", self.dimensions, 1)

    def fit(self, descriptors: Descriptors, seed: int) -> Mixture:
        if not len(descriptors):
            descriptors = np.zeros((1, descriptors.shape[1]))
        shuffled = np.random.default_rng(seed).permutation(descriptors).astype(np.float32)
        centre = shuffled.mean(axis=0)
        shuffled -= centre
        axes = np.linalg.eigh(shuffled.T @ shuffled)[1][:, ::-1][:, : self.dimensions].copy()
        count = max(min(self.words, len(shuffled) // PER_GAUSSIAN), 1)
        return Mixture(centre, axes, *fit_gaussians(shuffled @ axes, count, self.iterations, seed))
