"""The 64 values: sums of wavelet responses over 4 × 4 sub-squares of a turned window (§4.2)."""

import math

import numpy as np
from numba import njit

from flowerlib.arrays import Array, Descriptors
from flowerlib.surf.haar import gaussian_pattern, haar_responses

# 20 × 20 points, one scale apart, listed sub-square by sub-square.
_V, _U = (np.mgrid[:20, :20] - 9.5).reshape(2, 4, 5, 4, 5).swapaxes(2, 3)
SQUARE = gaussian_pattern(_U, _V, sigma=3.3)


def descriptors_of(integral: Array, keypoints: Array) -> Descriptors:
    """Return the (N, 64) descriptors of keypoints that have their angle."""
    descriptors = np.empty((len(keypoints), 64), np.float32)
    _normalised_sums(haar_responses(integral, keypoints, SQUARE, side=2), descriptors)
    return descriptors


@njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"})
def _normalised_sums(responses: Array, descriptors: Array) -> None:
    for k in range(len(responses)):
        energy = np.float32(0)
        for square in range(16):
            for axis in range(2):
                signed = absolute = np.float32(0)
                for i in range(25):
                    signed += responses[k, axis, 25 * square + i]
                    absolute += abs(responses[k, axis, 25 * square + i])
                descriptors[k, 4 * square + axis] = signed
                descriptors[k, 4 * square + axis + 2] = absolute
                energy += signed * signed + absolute * absolute
        if energy > 0:  # unit length makes the descriptor blind to contrast
            for i in range(64):
                descriptors[k, i] /= math.sqrt(energy)
