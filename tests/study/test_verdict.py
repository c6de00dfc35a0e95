import pytest

from flowerlib.study.intervals import Interval
from flowerlib.study.verdict import FAILS, HOLDS, UNDECIDED, all_gain, reaches, under_every_reading


def between(low, high):
    return Interval((low + high) / 2, low, high)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(85, 91, HOLDS), (92, 96, HOLDS), (80, 90, UNDECIDED), (84, 87.9, FAILS)],
)
def test_a_claimed_rate_of_88(low, high, expected):
    assert reaches(between(low, high), 88) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [((2, 3), HOLDS), ((-1, 9), UNDECIDED), ((0, 0), UNDECIDED), ((-3, -1), FAILS)],
)
def test_every_part_of_a_comparison_must_gain(other, expected):
    assert all_gain([between(1, 2), between(*other)]) == expected


def test_readings_must_agree():
    assert under_every_reading([FAILS, FAILS]) == FAILS
    assert (
        under_every_reading([FAILS, UNDECIDED]) == under_every_reading([HOLDS, FAILS]) == UNDECIDED
    )
