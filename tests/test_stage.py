import pytest

from flowerlib.errors import FlowerError
from flowerlib.methods import PAPER


def test_a_setting_changes_wherever_it_occurs_and_nowhere_else():
    changed = PAPER.but(threshold=400, C=1)
    assert [feature.describer.threshold for feature in changed.features] == [400] * 3
    assert changed.classifier.C == 1
    assert changed.but(threshold=100, C=10) == PAPER != changed


def test_features_without_weight_are_dropped():
    assert PAPER.weighted({"lab": 1, "surf_boundary": 0}) == PAPER.only("lab")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: PAPER.but(treshold=1), "'treshold'.*threshold"),
        (lambda: PAPER.only("hsv"), "'hsv'.*surf_foreground, lab"),
        (lambda: PAPER.but(kernel="rbf"), "'rbf'.*gaussian"),
        (lambda: PAPER.but(words=0), "words must be at least 1, not 0"),
        (lambda: PAPER.weighted({"lab": 0}), "every weight is zero"),
        (lambda: PAPER.weighted({"lab": -1}), "weight of lab"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(FlowerError, match=message):
        change()
