import cv2
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

from flowerlib import surf
from flowerlib.errors import FlowerError


def described_pixel_by_pixel(gray, x, y, size, degrees):
    scale, turn = 1.2 * size / 9, np.exp(1j * np.radians(degrees))
    half, sums = round(scale), np.zeros((4, 4, 4))
    for row, column in np.ndindex(20, 20):
        offset = complex(column - 9.5, row - 9.5)
        point = complex(x, y) + scale * turn * offset
        left, top = int(np.floor(point.real)) + 1 - half, int(np.floor(point.imag)) + 1 - half
        box = gray[max(top, 0) :, max(left, 0) :][: 2 * half, : 2 * half].astype(int)
        if min(top, left) >= 0 and box.shape == (2 * half, 2 * half):
            dx, dy = box[:, half:].sum() - box[:, :half].sum(), box[half:].sum() - box[:half].sum()
            d = complex(dx, dy) / turn * np.exp(-(abs(offset) ** 2) / (2 * 3.3**2))
            sums[row // 5, column // 5] += d.real, d.imag, abs(d.real), abs(d.imag)
    return sums.ravel() / np.linalg.norm(sums)


def test_descriptors_equal_wavelets_summed_pixel_by_pixel(texture):
    inside_and_overhanging = [[150.3, 120.6, 16], [99.2, 80.9, 40], [4.2, 7.7, 21], [295, 233, 60]]
    for keypoint, descriptor in zip(*surf.describe(texture, inside_and_overhanging), strict=True):
        expected = described_pixel_by_pixel(texture, *keypoint.tolist())
        np.testing.assert_allclose(descriptor, expected, atol=1e-4)


@pytest.mark.parametrize(("degrees", "zoom"), [(90, 1), (30, 1), (0, 1.5), (200, 0.8)])
def test_features_match_after_turning_and_zooming(texture, degrees, zoom):
    transform = cv2.getRotationMatrix2D((150, 120), degrees, zoom)
    keypoints, descriptors = surf.detect_and_describe(texture)
    moved, others = surf.detect_and_describe(cv2.warpAffine(texture, transform, (300, 240)))
    pairs = cv2.BFMatcher().knnMatch(descriptors, others, k=2)
    matches = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.7 * b.distance]
    before, after = keypoints[[i for i, _ in matches]], moved[[j for _, j in matches]]
    errors = np.linalg.norm(
        before[:, :2] @ transform[:, :2].T + transform[:, 2] - after[:, :2], axis=1
    )
    assert len(errors) > 50 and np.mean(errors < 3) > 0.85
    assert np.median(after[:, 2] / before[:, 2]) == pytest.approx(zoom, rel=0.1)
    # OpenCV turns images anticlockwise.
    assert np.median((before[:, 3] - after[:, 3] - degrees + 180) % 360) == pytest.approx(
        180, abs=3
    )


def test_brightness_and_contrast_do_not_matter(texture):
    keypoints, dim = surf.detect_and_describe(texture // 2)
    np.testing.assert_allclose(surf.describe(texture // 2 * 2 + 1, keypoints)[1], dim, atol=1e-6)


def test_each_keypoint_is_described_alone_and_the_input_is_kept(texture):
    keypoints = surf.detect(texture)
    assert len(keypoints) > surf.BATCH
    forwards, backwards = surf.describe(texture, keypoints), surf.describe(texture, keypoints[::-1])
    for one, other in zip(forwards, backwards, strict=True):
        np.testing.assert_array_equal(one, other[::-1])
    assert not keypoints[:, 3].any()


def test_keypoints_that_see_nothing_give_zeros(texture):
    keypoints, descriptors = surf.describe(texture, [[-900, 50, 20], [1e30, 0, 9], [50, 50, 1e30]])
    assert not descriptors.any() and not keypoints[:, 3].any()


@pytest.mark.parametrize("keypoints", [[1, 2, 9], [[1, 2]], [[np.nan, 2, 9]], [[1, 2, 0]], None])
def test_bad_keypoints_are_refused(texture, keypoints):
    with pytest.raises(FlowerError, match="keypoint"):
        surf.describe(texture, keypoints)


def test_any_memory_layout_gives_the_same_features_from_one_compilation(texture):
    expected = surf.detect_and_describe(texture)[1]
    frozen = texture.copy()
    frozen.flags.writeable = False
    for gray in frozen, np.asfortranarray(texture), np.dstack([texture] * 3)[..., 1]:
        np.testing.assert_array_equal(surf.detect_and_describe(gray, 100.0)[1], expected)
    surf.describe(texture, np.asfortranarray([[50.0, 50.0, 15.0]] * 3))
    surf.hessian_response(texture, np.int16(9))
    modules = (
        surf.integral,
        surf.hessian,
        surf.detection,
        surf.haar,
        surf.orientation,
        surf.description,
    )
    compiled = [f for m in modules for f in vars(m).values() if isinstance(f, Dispatcher)]
    assert max(len(function.signatures) for function in compiled) == 1
