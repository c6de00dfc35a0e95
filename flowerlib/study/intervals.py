"""Confidence intervals for a mean over splits that share photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from flowerlib.arrays import Array
from flowerlib.datasets.collection import Split
from flowerlib.errors import check_at_least


@dataclass(frozen=True)
class Interval:
    """A mean with its 95 % confidence limits."""

    mean: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        return f"{self.mean:{style}} [{self.low:{style}}, {self.high:{style}}]".replace("-", "−")


def interval(values: Array, splits: Sequence[Split] = (), comparisons: int = 1) -> Interval:
    """Return Student's interval for the mean of one value per split, or of independent values.

    Splits reuse photos, so their results agree more than fresh ones would. After Nadeau and
    Bengio, the variance is scaled by 1/J + test/train rather than by 1/J. With several
    `comparisons`, the 5 % chance of error is shared among them (Bonferroni).
    """
    count = len(values)
    check_at_least("the number of splits or repeats behind an interval", count, 2)
    shared = np.mean([len(split.test) / len(split.train) for split in splits]) if splits else 0
    error = np.std(values, ddof=1) * np.sqrt(1 / count + shared)
    reach = float(stdtrit(count - 1, 1 - 0.025 / comparisons) * error)
    mean = float(np.mean(values))
    return Interval(mean, mean - reach, mean + reach)
