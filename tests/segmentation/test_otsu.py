import numpy as np
import PIL.Image
import pytest

from flowerlib.errors import FlowerError
from flowerlib.photo import Photo
from flowerlib.scene import Scene
from flowerlib.segmentation.otsu import Otsu, OtsuByTrimap, channel_thresholds

DISC = np.hypot(*(np.mgrid[:100, :100] - 50)) < 25


def disc_on(flower, background):
    return np.where(DISC[..., None], flower, background).astype(np.uint8)


def test_thresholds_maximise_the_variance_between_groups(drawn):
    for plane, threshold in channel_thresholds(
        Scene(drawn.everything.photos[0], Otsu(), 200).lab
    ).values():
        groups = {t: (plane[plane <= t], plane[plane > t]) for t in range(plane.min(), plane.max())}
        apart = {t: a.size * b.size * (a.mean() - b.mean()) ** 2 for t, (a, b) in groups.items()}
        assert apart[threshold] == pytest.approx(max(apart.values()))


@pytest.mark.parametrize("colours", [((250, 220, 0), (20, 90, 20)), ((40, 0, 90), (200, 230, 180))])
def test_automatic_pick_finds_light_and_dark_flowers(colours):
    assert np.mean(Scene(Photo(disc_on(*colours)), Otsu(), 100).mask == DISC) > 0.98


def test_the_paper_s_pick_follows_the_trimap_even_against_the_centre(tmp_path):
    PIL.Image.fromarray(np.where(DISC, 2, 1).astype(np.uint8)).save(tmp_path / "trimap.png")
    photo = Photo(disc_on((250, 220, 0), (20, 90, 20)), tmp_path / "trimap.png")
    assert np.mean(Scene(photo, OtsuByTrimap(), 100).mask == ~DISC) > 0.98


def test_the_paper_s_pick_needs_a_trimap():
    with pytest.raises(FlowerError, match="no trimap"):
        _ = Scene(Photo(disc_on(255, (0, 0, 0))), OtsuByTrimap(), 100).mask
