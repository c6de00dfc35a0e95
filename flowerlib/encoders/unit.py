"""The encoder of descriptors that need no codebook."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from flowerlib.arrays import Array, Descriptors
from flowerlib.stage import Stage


def unit_length(vectors: Array) -> Array:
    """Scale each vector along the last axis to length 1. Zero stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]


@dataclass(frozen=True)
class UnitLength(Stage):
    """A photo's one descriptor, scaled to length 1. There is nothing to learn."""

    sample: ClassVar[int] = 0

    def fit(self, descriptors: Descriptors, seed: int) -> "UnitLength":
        return self

    def encode(self, descriptors: Descriptors) -> Array:
        return unit_length(descriptors.astype(np.float32).ravel())
