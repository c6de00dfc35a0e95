"""Keypoints are the peaks of the Hessian's determinant over position and scale (§3.3, §3.4)."""

import numpy as np
from numba import njit

from flowerlib.arrays import Array, Mask
from flowerlib.surf.hessian import determinants

# Sampling step: filter sizes. An octave's first and last size serve only as neighbours.
OCTAVES = {
    1: (9, 15, 21, 27),
    2: (15, 27, 39, 51),
    4: (27, 51, 75, 99),
    8: (51, 99, 147, 195),
}
MAX_SHIFT = 1.0  # a fitted peak further than this many samples away is not to be trusted


def find_keypoints(integral: Array, threshold: float, mask: Mask) -> Array:
    """Return the (N, 4) keypoints on the mask, looking only around its bounding box."""
    if not mask.any():
        return np.empty((0, 4), np.float32)
    used_rows, used_columns = mask.max(axis=1), mask.max(axis=0)
    found = []
    for step, sizes in OCTAVES.items():
        rows, columns = _samples(used_rows, step), _samples(used_columns, step)
        layers = determinants(integral, sizes, rows, columns)
        peaks = _peaks(layers, np.float32(threshold))
        shifts = np.empty(peaks.shape)
        _fit_shifts(layers, peaks, shifts)
        trusted = (np.abs(shifts) <= MAX_SHIFT).all(axis=1)
        origin, spacing = (sizes[0], rows.start, columns.start), (sizes[1] - sizes[0], step, step)
        found.append((origin + peaks * spacing + shifts * spacing)[trusted, ::-1])
    keypoints = np.pad(np.concatenate(found), ((0, 0), (0, 1))).astype(np.float32)
    x, y = np.rint(keypoints[:, :2]).astype(np.intp).T
    return keypoints[mask[y, x]]


def _samples(used: Mask, step: int) -> range:
    """Return the multiples of `step` that a keypoint on a used row or column can depend on."""
    first, last = np.flatnonzero(used)[[0, -1]].tolist()
    return range(max(0, first // step - 2) * step, min(len(used), last + 3 * step + 1), step)


@njit(cache=True, nogil=True)
def _peaks(layers: Array, threshold: np.float32) -> Array:
    """Return the layer, row and column of each sample above the threshold and all 26 neighbours.

    A first loop, which vectorises, leaves few samples for the rest. NaN is above and below nothing.
    """
    depth, height, width = layers.shape
    peaks, count = np.empty((layers.size // 8 + 1, 3), np.intp), 0  # no two peaks touch
    passed = np.zeros(width // 8 * 8 + 8, np.uint8)
    eights = passed.view(np.uint64)
    for layer in range(1, depth - 1):
        for row in range(1, height - 1):
            up, here, down = layers[layer, row - 1], layers[layer, row], layers[layer, row + 1]
            for left in range(width - 2):
                value = here[left + 1]
                highest = (value > threshold) & (value > here[left]) & (value > here[left + 2])
                for k in range(3):
                    highest &= (value > up[left + k]) & (value > down[left + k])
                passed[left] = highest
            for eight in range(len(eights)):
                for left in range(8 * eight, 8 * eight + 8 * (eights[eight] != 0)):
                    if passed[left] and _above_both_layers(layers, layer, row, left + 1):
                        peaks[count, 0], peaks[count, 1], peaks[count, 2] = layer, row, left + 1
                        count += 1
    return peaks[:count].copy()


@njit(inline="always")
def _above_both_layers(layers: Array, layer: int, row: int, column: int) -> bool:
    value, highest = layers[layer, row, column], True
    for y in range(row - 1, row + 2):
        for x in range(column - 1, column + 2):
            highest &= (value > layers[layer - 1, y, x]) & (value > layers[layer + 1, y, x])
    return highest


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_shifts(layers: Array, peaks: Array, shifts: Array) -> None:
    """Find how far each peak is from the top of the quadratic through its neighbours."""
    for i in range(len(peaks)):
        s, y, x = peaks[i, 0], peaks[i, 1], peaks[i, 2]
        v = layers[s - 1 : s + 2, y - 1 : y + 2, x - 1 : x + 2]
        gs = (v[2, 1, 1] - v[0, 1, 1]) / 2
        gy = (v[1, 2, 1] - v[1, 0, 1]) / 2
        gx = (v[1, 1, 2] - v[1, 1, 0]) / 2
        ss = v[2, 1, 1] + v[0, 1, 1] - 2 * v[1, 1, 1]
        yy = v[1, 2, 1] + v[1, 0, 1] - 2 * v[1, 1, 1]
        xx = v[1, 1, 2] + v[1, 1, 0] - 2 * v[1, 1, 1]
        sy = (v[2, 2, 1] - v[2, 0, 1] - v[0, 2, 1] + v[0, 0, 1]) / 4
        sx = (v[2, 1, 2] - v[2, 1, 0] - v[0, 1, 2] + v[0, 1, 0]) / 4
        yx = (v[1, 2, 2] - v[1, 2, 0] - v[1, 0, 2] + v[1, 0, 0]) / 4
        # shift = −H⁻¹ g, from the cofactors of the symmetric matrix H of second differences
        css, cyy, cxx = yy * xx - yx * yx, ss * xx - sx * sx, ss * yy - sy * sy
        csy, csx, cyx = sx * yx - sy * xx, sy * yx - sx * yy, sy * sx - ss * yx
        determinant = ss * css + sy * csy + sx * csx
        shifts[i, 0] = -(css * gs + csy * gy + csx * gx) / determinant
        shifts[i, 1] = -(csy * gs + cyy * gy + cyx * gx) / determinant
        shifts[i, 2] = -(csx * gs + cyx * gy + cxx * gx) / determinant
