import numpy as np

from flowerlib.methods import NILSBACK
from flowerlib.photo import Photo
from flowerlib.pipeline import describe, scene_of
from flowerlib.study.departures import on_black, without_boundary


def rows(descriptors):
    return sorted(map(bytes, descriptors))


def test_the_inner_keypoints_and_the_boundary_s_make_up_the_foreground(small_paper, split):
    method, photo = small_paper.but(band=4), split.test.photos[0]
    whole, colours, rim = describe(method, photo)
    inner, inner_colours, same_rim = describe(without_boundary(method, 4), photo)
    assert len(inner) and len(rim) and rows([*inner, *same_rim]) == rows(whole)
    assert set(rows(inner_colours)) < set(rows(colours))


def test_on_black_is_the_same_as_a_photo_that_was_painted(small_paper, split):
    photo = split.test.photos[0]
    scene = scene_of(small_paper, photo)
    painted = Photo(np.where(scene.mask[..., None], scene.rgb, 0))
    expected = describe(small_paper.but(segmenter=lambda image: scene.mask), painted)
    assert list(map(rows, describe(on_black(small_paper), photo))) == list(map(rows, expected))
    assert rows(expected[0]) != rows(describe(small_paper, photo)[0])
    assert on_black(NILSBACK) == NILSBACK
