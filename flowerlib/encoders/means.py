"""The one loop of k-means that is too slow in NumPy."""

import numpy as np
from numba import njit

from flowerlib.arrays import Array


@njit(cache=True, nogil=True)
def move_to_means(centres: Array, points: Array, words: Array) -> None:
    """Move each centre to the mean of its points. One that has none stays where it is."""
    sums, members = np.zeros(centres.shape), np.zeros(len(centres))
    for row in range(len(points)):
        own = sums[words[row]]
        members[words[row]] += 1
        for axis in range(points.shape[1]):
            own[axis] += points[row, axis]
    for word in range(len(centres)):
        for axis in range(centres.shape[1] if members[word] else 0):
            centres[word, axis] = sums[word, axis] / members[word]
