"""The integral image, which gives the sum of any upright box from its four corners (§3.1)."""

import numpy as np
from numba import njit

from flowerlib.arrays import Array, Image
from flowerlib.errors import FlowerError


def integral_image(gray: Image) -> Array:
    """Return the (H + 1, W + 1) uint32 array whose entry [r, c] is the sum of ``gray[:r, :c]``.

    Beyond 16 megapixels the entries may wrap around. Box sums stay exact, since they are taken
    modulo 2³² as well.
    """
    gray = np.asarray(gray)
    if gray.ndim != 2 or gray.dtype != np.uint8:
        raise FlowerError(
            f"SURF needs a gray (H, W) uint8 image, not {gray.dtype} of shape {gray.shape}: "
            "convert it first, for example with cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)"
        )
    integral = np.zeros(np.add(gray.shape, 1), np.uint32)
    # Numba would compile again for a strided or a read-only array.
    _accumulate(np.require(gray, requirements=["C", "W"]), integral)
    return integral


@njit(cache=True, nogil=True)
def _accumulate(gray: Image, integral: Array) -> None:
    for row in range(gray.shape[0]):
        above, here = integral[row, 1:], integral[row + 1, 1:]
        total = 0
        for column in range(gray.shape[1]):
            total += gray[row, column]
            here[column] = above[column] + total
