import numpy as np
import pytest

from flowerlib import surf


@pytest.mark.parametrize("degrees", [10, 45, 90, 170, 225, 300])
def test_the_angle_points_up_a_ramp_clockwise_from_the_x_axis(degrees):
    y, x = np.mgrid[-40:41, -40:41]
    ramp = 128 + 2 * (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees)))
    keypoints, _ = surf.describe(np.rint(ramp).astype(np.uint8), [[40, 40, 18]])
    assert keypoints[0, 3] == pytest.approx(degrees, abs=1)


def test_the_angle_is_that_of_the_longest_sum_in_a_sliding_window(texture):
    keypoints, _ = surf.detect_and_describe(texture)
    errors = []
    for keypoint in keypoints[::5]:
        samples = surf.orientation_samples(texture, keypoint) @ [1, 1j]
        turns = np.exp(1j * np.radians(np.arange(64) * 360 / 64))[:, None]
        sums = (np.abs(np.angle(samples / turns)) < np.pi / 6) @ samples
        longest = sums[np.abs(sums).argmax()]
        errors.append(abs((np.angle(longest, deg=True) - keypoint[3] + 180) % 360 - 180))
    assert max(errors) < 0.01
