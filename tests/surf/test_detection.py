import numpy as np
import pytest

from flowerlib import surf
from flowerlib.errors import FlowerError


def blob(x, y, sigma, height):
    rows, columns = np.mgrid[:400, :420]
    bump = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))
    return np.rint(128 + height * bump).astype(np.uint8)


@pytest.mark.parametrize("height", [120, -120])
@pytest.mark.parametrize("sigma", [3, 4, 6, 8, 11, 15, 20, 28])
def test_a_blob_is_found_between_pixels_and_its_size_follows_its_width(sigma, height):
    keypoints = surf.detect(blob(210.4, 190.7, sigma, height), threshold=500)
    assert 1 <= len(keypoints) <= 2  # neighbouring octaves overlap
    errors = np.abs(keypoints[:, :2] - (210.4, 190.7)).max(axis=1)
    assert errors.min() < 0.03 * sigma and errors.max() < 0.1 * sigma
    # A Gaussian blob answers most to the filter whose lobes are about 1.75 σ wide.
    np.testing.assert_allclose(keypoints[:, 2] / 3, 1.75 * sigma, rtol=0.12)


def test_a_straight_edge_is_no_blob():
    gray = np.zeros((200, 200), np.uint8)
    gray[:, 90:] = 255
    assert len(surf.detect(gray, threshold=0)) == 0


def test_a_higher_threshold_keeps_a_subset(texture):
    many, few = (set(map(tuple, surf.detect(texture, threshold))) for threshold in (100, 1000))
    assert few and few < many


def test_a_mask_only_selects(texture):
    everything = surf.detect(texture)
    x, y = np.rint(everything[:, :2]).astype(int).T
    random = np.random.default_rng(0)
    masks = [texture > 128, np.zeros(texture.shape, bool)]
    for index in random.permutation(len(everything))[:150]:
        masks.append(np.zeros(texture.shape, bool))
        masks[-1][y[index], x[index]] = True
    for mask in masks:
        np.testing.assert_array_equal(surf.detect(texture, mask=mask), everything[mask[y, x]])


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (8, 300), (300, 2), (22, 22)])
def test_tiny_images_have_no_features(shape):
    gray = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    keypoints, descriptors = surf.detect_and_describe(gray)
    assert (keypoints.shape, descriptors.shape) == ((0, 4), (0, 64))


def test_a_blank_image_has_no_features():
    keypoints, descriptors = surf.detect_and_describe(np.full((200, 200), 255, np.uint8), 0)
    assert (keypoints.shape, descriptors.shape) == ((0, 4), (0, 64))
    assert keypoints.dtype == descriptors.dtype == np.float32


def test_bad_settings_are_named(texture):
    with pytest.raises(FlowerError, match="threshold"):
        surf.detect(texture, float("nan"))
    with pytest.raises(FlowerError, match=r"mask .*\(240, 300\)"):
        surf.detect(texture, mask=texture.T > 0)
