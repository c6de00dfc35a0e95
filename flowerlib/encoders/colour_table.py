"""An exact short cut to the nearest word of a colour: each is looked for only once."""

import numpy as np
from numba import njit

from flowerlib.arrays import Array


class ColourTable:
    """Finds the nearest centre of 8-bit colours, which recur from photo to photo."""

    def __init__(self, centres: Array) -> None:
        self.channels = np.array(centres.T, float, order="C")
        self.known = np.zeros(256**3, np.uint16 if len(centres) < 2**16 else np.uint32)

    def nearest(self, colours: Array) -> Array:
        """Return the index of the nearest centre of (N, 3) uint8 colours."""
        found = np.empty(len(colours), np.intp)
        # Numba would compile again for each kind of array that is strided or read-only.
        _look_up(np.require(colours, None, ["C", "W"]), self.channels, self.known, found)
        return found


@njit(cache=True, nogil=True)
def _look_up(colours: Array, channels: Array, known: Array, found: Array) -> None:
    """`known` holds 1 + each colour's word, and is filled in cubes of 4 × 4 × 4 as they are met."""
    for row in range(len(colours)):
        x, y, z = np.int64(colours[row, 0]), np.int64(colours[row, 1]), np.int64(colours[row, 2])
        cube = np.uint64((x >> 2) << 18 | (y >> 2) << 12 | (z >> 2) << 6)
        code = cube + np.uint64((x & 3) << 4 | (y & 3) << 2 | z & 3)
        if not known[code]:
            _fill_cube(x & ~3, y & ~3, z & ~3, channels, known[cube : cube + np.uint64(64)])
        found[row] = known[code] - 1


@njit(cache=True, nogil=True)
def _fill_cube(x: np.int64, y: np.int64, z: np.int64, channels: Array, cube: Array) -> None:
    a, b, c = channels[0], channels[1], channels[2]
    to_middle = (a - (x + 1.5)) ** 2 + (b - (y + 1.5)) ** 2 + (c - (z + 1.5)) ** 2
    closest = to_middle.view(np.int64).min()
    # No word wins here that is further from the middle than the closest, plus the cube's diagonal.
    reach = (np.sqrt(np.int64(closest).view(np.float64)) + 5.2) ** 2
    least, best = np.full(64, np.inf), np.zeros(64, np.int64)
    for word in range(len(a)):
        if to_middle[word] <= reach:
            p, q, r = a[word] - x, b[word] - y, c[word] - z
            for i in range(64):
                distance = (p - (i >> 4)) ** 2 + (q - (i >> 2 & 3)) ** 2 + (r - (i & 3)) ** 2
                best[i] = word if distance < least[i] else best[i]
                least[i] = min(distance, least[i])
    for i in range(64):  # only final values, since other threads read along
        cube[i] = best[i] + 1
