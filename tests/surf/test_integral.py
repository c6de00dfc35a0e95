import numpy as np
import pytest

from flowerlib import surf
from flowerlib.errors import FlowerError


def test_entries_are_sums_above_and_to_the_left(texture):
    expected = np.pad(texture.astype(int).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    np.testing.assert_array_equal(surf.integral_image(texture), expected)


def test_features_survive_sums_beyond_32_bits(texture):
    large = np.full((4400, 4400), 255, np.uint8)
    large[-240:, -300:] = texture
    assert large[:-240, :-300].sum() > 2**32
    large[3760:4000, 4000:4300] = texture  # here the sums pass 2³²
    for top, left in (3760, 4000), (4160, 4100):
        top, left = top - 64, left // 8 * 8 - 64
        crop = large[top:, left:]
        mask = np.zeros(large.shape, bool)
        mask[top + 170 : top + 300, left + 170 : left + 300] = True
        expected = surf.describe(crop, surf.detect(crop, mask=mask[top:, left:]))
        found = surf.describe(large, surf.detect(large, mask=mask))
        assert len(found[0]) > 10
        np.testing.assert_allclose(found[0][:, :2] - (left, top), expected[0][:, :2], atol=0.01)
        assert np.median(np.linalg.norm(found[1] - expected[1], axis=1)) < 0.01


@pytest.mark.parametrize("image", [np.zeros((20, 20, 3), np.uint8), np.zeros((20, 20)), "a.jpg"])
def test_anything_but_gray_bytes_is_refused(image):
    with pytest.raises(FlowerError, match="gray .* uint8"):
        surf.detect_and_describe(image)
