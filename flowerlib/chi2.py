"""The χ² distance, apart from the other kernels so that they need not load Numba."""

import numpy as np
from numba import njit

from flowerlib.arrays import Array


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def chi2_distances(first: Array, second: Array) -> Array:
    """Return Σ (x − y)² / (x + y) between all rows of two float32 histogram matrices."""
    distances = np.empty((len(first), len(second)), np.float32)
    tiny = np.float32(1e-20)  # makes 0 / 0 count as 0 without a branch
    for start in range(0, len(second), 64):  # these rows stay in the processor's cache
        for i in range(len(first)):
            for j in range(start, min(start + 64, len(second))):
                total = np.float32(0)
                for word in range(first.shape[1]):
                    x, y = first[i, word], second[j, word]
                    total += (x - y) * (x - y) / (x + y + tiny)
                distances[i, j] = total
    return distances
