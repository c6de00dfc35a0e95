import numpy as np
import pytest
from scipy.signal import correlate2d

from flowerlib import surf
from flowerlib.errors import FlowerError
from flowerlib.surf.hessian import determinants


@pytest.mark.parametrize("size", [9, 15, 27, 51])
def test_response_equals_the_box_filters_applied_pixel_by_pixel(size):
    gray = np.random.default_rng(size).integers(0, 256, (70, 83), np.uint8)
    lobe, reach = size // 3, size // 2
    distance = np.abs(np.arange(size) - reach)
    xx = np.outer(distance < lobe, np.repeat([1, -2, 1], lobe))
    sides = np.sign(np.arange(size) - reach) * (distance <= lobe)
    filters = xx, xx.T, np.outer(sides, sides)
    dxx, dyy, dxy = (correlate2d(gray, f / (lobe * (2 * lobe - 1)), "valid") for f in filters)
    expected = np.pad(dxx * dyy - (0.9 * dxy) ** 2, reach)
    np.testing.assert_allclose(surf.hessian_response(gray, size), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("step", [1, 2, 4, 8])
def test_a_sampled_window_is_part_of_the_whole_response(texture, step):
    rows, columns = range(8, 240, step), range(16, 297, step)
    (layer,) = determinants(surf.integral_image(texture), [51], rows, columns)
    whole = surf.hessian_response(texture, 51)
    np.testing.assert_array_equal(np.nan_to_num(layer), whole[np.ix_(rows, columns)])


@pytest.mark.parametrize("size", [3, 12, 13])
def test_a_filter_without_a_centre_is_refused(texture, size):
    with pytest.raises(FlowerError, match="9, 15, 21"):
        surf.hessian_response(texture, size)
