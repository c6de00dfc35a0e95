"""SURF, after Bay, Ess, Tuytelaars and Van Gool (2008), whose sections the modules cite.

A keypoint is one float32 row: x, y, size, angle.

- x is the column and y the row, with pixel centres at whole numbers.
- size is the side of the box filter that responds most, in pixels. The keypoint's scale is
  s = 1.2 × size / 9. Its angle is measured within a radius of 6s, and its descriptor in a square
  of side 20s (2.67 × size) turned by that angle.
- angle is in degrees, 0 to 360, from the x axis towards the y axis: clockwise on the screen.
  It points from dark to bright.
"""

import numpy as np

from flowerlib.arrays import Array, Descriptors, Image, Mask
from flowerlib.errors import FlowerError, check_at_least
from flowerlib.surf.description import descriptors_of
from flowerlib.surf.detection import find_keypoints
from flowerlib.surf.hessian import determinants
from flowerlib.surf.integral import integral_image
from flowerlib.surf.orientation import angles_of, responses_around

__all__ = [
    "describe",
    "detect",
    "detect_and_describe",
    "hessian_response",
    "integral_image",
    "orientation_samples",
]

BATCH = 128  # keypoints whose wavelet responses fit the processor's cache together


def detect(gray: Image, threshold: float = 100, mask: Mask | None = None) -> Array:
    """Find the blobs of an image.

    Parameters
    ----------
    gray
        (H, W) uint8.
    threshold
        The least `hessian_response` of a keypoint, on about OpenCV's scale.
    mask
        (H, W). If given, only keypoints whose rounded position is on it are returned.

    Returns
    -------
    keypoints
        (N, 4) float32, with angle 0.
    """
    check_at_least("the Hessian threshold", threshold, 0)
    integral = integral_image(gray)
    if mask is not None and np.shape(mask) != np.shape(gray):
        raise FlowerError(f"the mask must have the shape {np.shape(gray)}, not {np.shape(mask)}")
    mask = np.ones(np.shape(gray), bool) if mask is None else np.asarray(mask, bool)
    return find_keypoints(integral, threshold, mask)


def describe(gray: Image, keypoints: Array) -> tuple[Array, Descriptors]:
    """Give each keypoint its angle and its 64 values.

    Returns
    -------
    keypoints
        (N, 4) float32, a copy in the same order with the angles filled in.
    descriptors
        (N, 64) float32, of unit length, or zero where the image is flat. The values run over the
        4 × 4 sub-squares row by row, with Σdx, Σdy, Σ|dx|, Σ|dy| for each.
    """
    integral, keypoints = integral_image(gray), _upright_copy(keypoints)
    descriptors = np.empty((len(keypoints), 64), np.float32)
    for start in range(0, len(keypoints), BATCH):
        batch = keypoints[start : start + BATCH]
        batch[:, 3] = angles_of(integral, batch)
        descriptors[start : start + BATCH] = descriptors_of(integral, batch)
    return keypoints, descriptors


def detect_and_describe(gray: Image, threshold: float = 100) -> tuple[Array, Descriptors]:
    """Return the (N, 4) keypoints of an (H, W) uint8 image and their (N, 64) descriptors."""
    return describe(gray, detect(gray, threshold))


def hessian_response(gray: Image, filter_size: int) -> Array:
    """Return the (H, W) Hessian determinants at one filter size, 0 where it overhangs the image."""
    if filter_size < 9 or filter_size % 6 != 3:
        raise FlowerError(f"the filter size must be one of 9, 15, 21, 27, ..., not {filter_size!r}")
    integral = integral_image(gray)
    rows, columns = map(range, np.shape(gray))
    return np.nan_to_num(determinants(integral, [int(filter_size)], rows, columns)[0])


def orientation_samples(gray: Image, keypoint: Array) -> Array:
    """Return the (n, 2) weighted wavelet responses dx, dy that decide one keypoint's angle."""
    return responses_around(integral_image(gray), _upright_copy(np.atleast_2d(keypoint)))[0].T


def _upright_copy(keypoints: Array) -> Array:
    keypoints = np.asarray(keypoints)
    if keypoints.ndim != 2 or keypoints.shape[1] < 3 or keypoints.dtype.kind not in "fiu":
        raise FlowerError(
            f"keypoints must be rows of x, y, size, not {keypoints.dtype} {keypoints.shape}"
        )
    upright = np.zeros((len(keypoints), 4), np.float32)
    upright[:, :3] = keypoints[:, :3]
    if not (np.isfinite(upright).all() and (upright[:, 2] > 0).all()):
        raise FlowerError("every keypoint needs a finite position and a size above 0")
    return upright
