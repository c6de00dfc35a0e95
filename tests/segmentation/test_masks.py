import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from flowerlib.segmentation.masks import boundary_band, centredness, overlap


def test_overlap_ignores_unlabelled_pixels():
    trimap = np.array([[1, 1, 1, 0, 0, 2, 3, 4]])
    mask = np.array([[1, 1, 0, 1, 0, 0, 1, 1]], bool)
    assert overlap(mask, trimap) == pytest.approx(2 / 5)


def test_centredness_prefers_the_middle():
    mask = np.zeros((8, 8), bool)
    mask[2:6, 2:6] = True
    assert (centredness(mask), centredness(~mask), centredness(mask | True)) == (1, -1, 0)


@given(arrays(bool, (9, 11)), st.integers(1, 3))
def test_boundary_is_flower_near_background(mask, width):
    expected = np.zeros_like(mask)
    for y, x in np.argwhere(mask):
        around = mask[max(y - width, 0) : y + width + 1, max(x - width, 0) : x + width + 1]
        expected[y, x] = not around.all()
    assert np.array_equal(boundary_band(mask, width), expected)
