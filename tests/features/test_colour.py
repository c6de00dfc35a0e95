import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowerlib.errors import FlowerError
from flowerlib.features.colour import ColourPatches, ColourPixels, colours_at, patch_pixels
from flowerlib.features.keypoints import Keypoints
from flowerlib.photo import Photo
from flowerlib.scene import Scene
from flowerlib.segmentation.otsu import Otsu


@pytest.fixture
def scene(drawn):
    return Scene(drawn.everything.photos[0], Otsu(), 200)


@given(st.integers(0, 6), st.integers(0, 8), st.sampled_from([1, 3, 5, 9]))
def test_a_patch_is_equation_1_cut_at_the_edge(y, x, m):
    near = [t * 9 + z for t in range(7) for z in range(9) if max(abs(z - x), abs(t - y)) <= m / 2]
    assert patch_pixels(np.array([y]), np.array([x]), m, (7, 9)).tolist() == near


def test_algorithm_1_under_each_reading_of_the_filter(scene):
    height, width = scene.mask.shape
    visited = [
        (t, z)
        for x, y in np.rint(scene.get(Keypoints())[:, :2]).astype(int)
        for t in range(max(y - 2, 0), min(y + 3, height))
        for z in range(max(x - 2, 0), min(x + 3, width))
    ]
    expected = {
        "none": [tuple(scene.rgb[place]) for place in visited],
        "pixels": [tuple(scene.rgb[place]) for place in set(visited)],
        "colours": {tuple(scene.rgb[place]) for place in visited},
    }
    assert len(expected["none"]) > len(expected["pixels"]) > len(expected["colours"]) > 0
    for repeats, colours in expected.items():
        found = ColourPatches(space="rgb", repeats=repeats)(scene)
        assert sorted(map(tuple, found)) == sorted(colours)


@pytest.mark.parametrize(
    ("rgb", "lab"),
    [((255, 255, 255), (100, 0, 0)), ((255, 0, 0), (53, 80, 67)), ((0, 0, 255), (32, 79, -108))],
)
def test_lab_is_in_cie_units(rgb, lab):
    flat = Scene(Photo(np.full((64, 64, 3), rgb, np.uint8)), Otsu(), 64)
    assert tuple(colours_at(flat, np.array([0]), "lab", "none")[0] - np.array([0, 128, 128])) == lab


def test_random_patches_are_as_many_and_on_the_flower(scene):
    pixels = ColourPatches(patch=1, centres="random").pixels(scene)
    assert len(pixels) == len(scene.get(Keypoints()))
    assert scene.mask.flat[pixels].all()
    assert set(pixels) != set(ColourPatches(patch=1).pixels(scene))


def test_all_pixels_are_those_of_the_mask(scene):
    assert np.array_equal(ColourPixels("rgb")(scene), scene.rgb[scene.mask])


def test_unknown_settings_name_the_choices():
    with pytest.raises(FlowerError, match="'luv'.*lab, hsv, rgb"):
        ColourPatches(space="luv")
