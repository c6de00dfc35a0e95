import cv2
import numpy as np
import pytest

from flowerlib import pipeline
from flowerlib.features.dense import (
    DenseColour,
    DensePatches,
    DenseSift,
    DenseSpots,
    Orientations,
    spot_planes,
    windows,
)
from flowerlib.methods import FISHER
from flowerlib.photo import Photo
from flowerlib.scene import Scene
from flowerlib.segmentation.whole import Whole

Y, X = np.indices((120, 120))
TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 256, (30, 30, 3), np.uint8), (120, 120))


def scene_of(picture):
    return Scene(Photo(np.ascontiguousarray(picture)), Whole(), 120, use_cache=False)


def point(row, column, side, offset=0j, mirrored=False):
    fields = [(row + 0.5) / side], [(column + 0.5) / side], [offset], [mirrored]
    return np.rec.fromarrays(fields, names=["y", "x", "offset", "mirrored"])


def sift_window(picture, row, column, radial=False, **options):
    planes = Orientations(1)(scene_of(picture))
    return windows(planes, point(row, column, 60, **options), 4, 2, radial)


def test_a_window_is_a_slice_of_the_planes():
    planes = np.random.default_rng(0).random((20, 20, 3), np.float32)
    found = windows(planes, point(7, 11, 20), cells=3, step=2)
    np.testing.assert_array_equal(found[0], planes[5:10:2, 9:14:2].ravel())


def test_a_window_repeats_the_photos_edge():
    planes = np.random.default_rng(0).random((20, 20, 3), np.float32)
    found = windows(planes, point(0, 19, 20), cells=3, step=2)
    np.testing.assert_array_equal(found[0], planes[np.ix_([0, 0, 2], [17, 19, 19])].ravel())


def test_a_mirrored_window_is_that_of_the_mirrored_photo():
    expected = sift_window(TEXTURE[:, ::-1], 20, 59 - 25)
    np.testing.assert_allclose(sift_window(TEXTURE, 20, 25, mirrored=True), expected, atol=1e-3)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_radial_window_turns_with_the_photo(mirrored):
    right = sift_window(TEXTURE, 30, 45, radial=True, offset=1 + 0j, mirrored=mirrored)
    above = sift_window(np.rot90(TEXTURE), 59 - 45, 30, mirrored=mirrored)
    np.testing.assert_allclose(right, above, atol=1e-3)


@pytest.mark.parametrize(("ramp", "direction"), [(X, 0), (X + Y, 1), (Y, 2), (119 - X, 4)])
def test_a_ramp_fills_the_bin_of_its_direction(ramp, direction):
    strengths = Orientations(1)(scene_of(ramp.astype(np.uint8)))[5:-5, 5:-5].sum(axis=(0, 1))
    assert strengths[direction] > 0.99 * strengths.sum()


def test_root_sift_has_nearly_unit_length_whatever_the_contrast():
    strong, weak = (DenseSift()(scene_of(each)) for each in (TEXTURE, TEXTURE // 2 + 64))
    assert 0.9 < np.linalg.norm(strong, axis=1).mean() <= 1
    assert np.median(np.linalg.norm(strong - weak, axis=1)) < 0.1


def test_a_plain_photo_gives_its_colour_and_no_texture():
    scene = scene_of(np.full((120, 120, 3), (200, 30, 90), np.uint8))
    colour = (scene.lab[0, 0] - 128.0) * [1, 2, 2]
    assert abs(400 * DenseColour(cells=1)(scene)[:, :3] - colour).max() < 1e-2
    patches = DensePatches(cells=3, step=1)(scene)
    assert abs(patches - np.r_[np.zeros(27), colour / 100]).max() < 1e-4
    assert DenseSift()(scene).max() < 0.01


@pytest.mark.parametrize(
    ("shape", "sign", "expected"),
    [("line", -1, [0]), ("line", 1, [3]), ("spot", -1, [0, 2]), ("spot", 1, [1, 3])],
)
def test_lines_and_spots_reach_their_own_planes(shape, sign, expected):
    lab = np.zeros((120, 120, 3), np.float32)
    lab[..., 0] = sign * 100 * ((X == 60) & ((Y == 60) | (shape == "line")))
    responses = np.array(spot_planes(lab))[:, 60, 60]
    assert np.flatnonzero(responses > 0.1).tolist() == expected


def test_spots_do_not_depend_on_direction():
    plain, turned = (DenseSpots()(scene_of(each)) for each in (TEXTURE, np.rot90(TEXTURE)))
    np.testing.assert_allclose(plain.mean(axis=0), turned.mean(axis=0), atol=0.01)


def test_the_method_encodes_awkward_photos():
    blank, clear = np.zeros((1, 1, 3), np.uint8), np.zeros((40, 40, 4), np.uint8)
    photos = [Photo(each) for each in (blank, clear, TEXTURE[:2], TEXTURE)]
    for training in (photos[:2], photos):
        vectors = np.hstack(pipeline.vectors(FISHER, training, photos, 0))
        assert np.isfinite(vectors).all()
        assert not vectors[1].any()
        assert vectors[3].any()


def test_colours_hidden_by_transparency_change_nothing():
    alpha = 255 * (np.hypot(X - 60, Y - 60) < 40).astype(np.uint8)
    repainted = np.where(alpha[..., None], TEXTURE, 0)
    photos = [Photo(np.dstack([each, alpha])) for each in (TEXTURE, repainted)]
    first, second = np.hstack(pipeline.vectors(FISHER, [Photo(TEXTURE)], photos, 0))
    np.testing.assert_array_equal(first, second)
