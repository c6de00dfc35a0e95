import numpy as np
import pytest
from scipy import stats

from flowerlib.errors import FlowerError
from flowerlib.study.intervals import Interval, interval

VALUES = np.array([1.0, 4, 2, 8, 5, 7])


@pytest.mark.parametrize(("comparisons", "level"), [(1, 0.95), (5, 0.99)])
def test_independent_values_get_student_s_interval(comparisons, level):
    found = interval(VALUES, comparisons=comparisons)
    expected = stats.ttest_1samp(VALUES, 0).confidence_interval(level)
    assert (found.mean, found.low, found.high) == pytest.approx((4.5, *expected))


def test_shared_photos_widen_the_interval(split):
    plain, widened = interval(VALUES), interval(VALUES, [split] * 6)  # 20 test, 30 training photos
    assert (widened.high - 4.5) / (plain.high - 4.5) == pytest.approx(np.sqrt(5))


def test_one_split_gives_no_interval():
    with pytest.raises(FlowerError, match="at least 2"):
        interval(VALUES[:1])


def test_format():
    assert f"{Interval(1.26, -0.5, 3):+.1f}" == "+1.3 [−0.5, +3.0]"
