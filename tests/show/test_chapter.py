import numpy as np
import pandas as pd
import pytest

from flowerlib.errors import FlowerError
from flowerlib.show import chapter as module
from flowerlib.show.chapter import Chapter, sorted_sizes
from flowerlib.show.pictures import gallery, upright_window


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(module, "display", outputs.append)
    return outputs


@pytest.mark.parametrize(("dataset", "published"), [("oxford17", "65.76"), ("drawn", "")])
def test_only_real_photos_stand_beside_published_figures(dataset, published, tmp_path, shown):
    chapter = Chapter("04", dataset, None, str(tmp_path), True)
    chapter.table(pd.DataFrame({"Lab": chapter.record("lab", np.array([50, 60, 70]))}).T, digits=2)
    assert (tmp_path / "summary/04.csv").read_text().splitlines() == [
        "id,value,std,published",
        f"lab,60.0,10.0,{published}",
    ]
    assert ("published" in shown[-1].data) == bool(published)
    assert ("drawn" in shown[0].data) == (not published)


@pytest.mark.parametrize("allowed", [True, False])
def test_the_photo_free_edition_does_not_depend_on_the_photo(allowed, shown):
    chapter = Chapter("00", "oxford17", None, None, allowed)
    for shade in (0, 200):
        chapter.show_photos(gallery([np.full((9, 9, 3), shade, np.uint8)], ["$x^$ <b>"])[0])
    assert len({picture.data for picture in shown}) == 1 + allowed


def test_a_window_is_turned_so_that_its_angle_points_right():
    image = np.zeros((41, 41), np.uint8)
    image[30, 20] = 255  # below the centre: 90° clockwise
    window = upright_window(image, np.array([20, 20]), 41, 90, 41)
    assert np.unravel_index(window.argmax(), window.shape) == (20, 30)


def test_vocabulary_sizes_are_sorted_and_distinct():
    assert sorted_sizes([400, 200, 400]) == [200, 400]


@pytest.mark.parametrize("sizes", [200, "[200, 400]", [2.5], ["200"]])
def test_vocabulary_sizes_that_are_no_list_of_whole_numbers_are_refused(sizes):
    with pytest.raises(FlowerError, match="papermill -y"):
        sorted_sizes(sizes)


def test_a_widget_starts_at_the_defaults_and_redraws_when_moved(shown):
    def draw(shade=30, name="b"):
        return gallery([np.full((9, 9, 3), shade, np.uint8)], [name])[0]

    chapter = Chapter("00", "oxford17", None, None, True)
    chapter.interact(draw, shade=(0, 200, 10), name=["a", "b"])
    slider, menu, picture = shown[0].children
    assert (slider.value, menu.value, picture.format) == (30, "b", "jpeg")
    slider.value = 200
    chapter.show_photos(draw(200))
    assert picture.value == shown[1].data
