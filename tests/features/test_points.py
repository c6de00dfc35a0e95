import numpy as np
import pytest

from flowerlib.errors import FlowerError
from flowerlib.features.points import Place, Points
from flowerlib.photo import Photo
from flowerlib.scene import Scene

Y, X = np.indices((120, 160))
DISC = np.hypot(Y - 59.5, X - 79.5) < 40
GREY = np.full((120, 160, 3), 99, np.uint8)


def scene_with(mask, picture=GREY):
    return Scene(Photo(picture), lambda scene: mask, 120, use_cache=False)


def share_on(mask, points):
    return mask[(points["y"] * 120).astype(int), (points["x"] * 160).astype(int)].mean()


@pytest.mark.parametrize("on_mask", [0, 0.5, 1])
def test_the_mask_gets_its_share_of_points(on_mask):
    left = X < 80
    points = Points(on_mask=on_mask, on_centre=0)(scene_with(left))
    assert share_on(left, points) == pytest.approx(on_mask + (1 - on_mask) / 2, abs=0.03)


def test_an_empty_mask_leaves_all_points_to_the_photo():
    points = Points(500)(scene_with(DISC & False))
    assert len(points) == 500
    assert share_on(DISC, points) > 1.5 * DISC.mean()


def test_no_point_is_transparent():
    cut_out = np.dstack([GREY, 255 * DISC.astype(np.uint8)])
    assert share_on(DISC, Points()(scene_with(DISC, cut_out))) == 1


def test_place_is_measured_in_radii_from_the_flowers_middle():
    scene = scene_with(DISC)
    points, place = scene.get(Points()), Place(emphasis=1)(scene)
    distance = np.hypot(points["y"] * 120 - 60, points["x"] * 160 - 80) / 40
    np.testing.assert_allclose(place[:, 0], distance.clip(0, 2), atol=0.02)


def test_refuses_shares_above_one():
    with pytest.raises(FlowerError, match="shares of the points"):
        Points(on_mask=0.9)
