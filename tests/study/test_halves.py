import numpy as np
import pytest

from flowerlib.classifiers import Ridge
from flowerlib.encoders.unit import UnitLength
from flowerlib.photo import Photo
from flowerlib.photo.collection import Collection
from flowerlib.segmentation.whole import Whole
from flowerlib.stage import Feature, Method
from flowerlib.study.halves import first_half, recognised
from flowerlib.study.intervals import over_photos


def test_halves_that_look_different_fool_a_model_and_mixed_ones_do_not():
    numbers = np.arange(16)
    colours = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 0, 60]], np.uint8)
    pictures = [Photo(np.tile(colours[number // 4], (32, 32, 1))) for number in numbers]
    photos = Collection(tuple(pictures), numbers // 8, ("a", "b"), numbers)
    colour = Feature("colour", lambda image, mask: image[0, 0], UnitLength(), "gaussian", 1)
    method = Method("", Whole(), (colour,), Ridge(1e-4), 32)

    by_number = first_half(photos, numbers)
    assert by_number.tolist() == [True] * 4 + [False] * 4 + [True] * 4 + [False] * 4
    mixed, ordered = recognised(method, photos, [numbers % 2 == 0, by_number], 0)
    assert mixed.all()
    # The second half of b is almost red, like the first half of a.
    assert not ordered[[0, 1, 2, 3, 12, 13, 14, 15]].any()


def test_the_interval_over_photos_covers_the_truth_19_times_in_20():
    random, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [30, 60, 200])
    chances = np.array([0.5, 0.7, 0.9])
    found = [over_photos(random.random(290) < chances[labels], labels) for _ in range(1000)]
    assert np.mean([each.low < 0.7 < each.high for each in found]) == pytest.approx(0.95, abs=0.02)
