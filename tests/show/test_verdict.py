import pandas as pd
import pytest

from flowerlib.show import verdict as wording
from flowerlib.study import audit, claims, settling
from flowerlib.study.intervals import Interval

MEASURED = [*claims.ACCURACY, claims.FEWER_VALUES, claims.QUICKER_INSIDE, claims.FASTER]


def findings(rate, gains):
    """Every claim has a reading per gain. The rates are all the same."""

    def table(claim):
        means = [rate] * len(gains) if claim.kind == "rate" else gains
        judged = (claim.judge([Interval(mean, mean - 2, mean + 2)]) for mean in means)
        return pd.DataFrame({"patch": patch} | row for patch, row in enumerate(judged))

    return {claim: table(claim) for claim in MEASURED} | audit.from_its_own_tables()


def test_the_short_table_gives_our_reading_beside_all_readings():
    text = wording.short_table(audit.summary(findings(87, [-4, -5, 0])), 10, 26)
    text = text.replace("&nbsp;", " ").replace("<br>", "; ")
    rows = [line for line in text.splitlines() if line.startswith("| ")][1:]
    assert len(rows) <= 10
    assert "88.1 % of flowers correctly | **yes**; 87.0 ± 2.0 % | **yes**; 3 yes |" in rows[0]
    assert "older method, by 3.0† | **no**; −4.0 ± 2.0 | **mostly no**; 1 unclear; 2 no |" in text


@pytest.mark.parametrize(
    ("rate", "gains", "first", "second"),
    [
        (
            87,
            [4, 5],
            "accuracy reproduces",
            "method reproduces (we measure +4.0; if both get the paper's classifier, it is neither "
            "confirmed nor refuted, at −1.0 ± 3.0",
        ),
        (70, [-4, -5], "does not reproduce", "method does not reproduce (we measure −4.0"),
        (84, [0, -4], "neither confirmed", "neither clearly better nor worse than using all"),
    ],
)
def test_the_answer_follows_the_figures(rate, gains, first, second):
    one, two = wording.answer(audit.summary(findings(rate, gains)), Interval(-1, -4, 2)).split(". ")
    assert first in one and f"{rate}.0 %" in one
    assert second in two


def test_the_tally_names_what_each_side_shares():
    found = findings(87, [-4, 0, 5])
    text = wording.tally(audit.summary(found).loc["faster"], found[claims.FASTER])
    assert "holds under **1** (always with patch: 2)" in text
    assert "fails under **1** (always with patch: 0)" in text


@pytest.mark.parametrize("measured", [True, False])
def test_each_row_gains_its_verdict_on_the_large_set(measured):
    short = wording.short_table(audit.summary(findings(87, [0])), 10, 26)
    gains = {"beats_baseline": -9, "keypoint_colour": 0}
    large = settling.as_they_stand(
        {c: findings(87, [gains[c.id]])[c] for c in claims.ACCURACY if c.id in gains}
    )
    text = wording.with_the_large_set(short, large, measured)
    assert wording.with_the_large_set(text, large, measured) == text
    text = text.replace("&nbsp;", " ")
    last = [line.split("|")[-2].strip() for line in text.splitlines() if line.startswith("| ")]
    assert last[1] == "–" and last[4] == "**no**<br>−9.0 ± 2.0" and "unclear" in last[10]
    rates = pd.DataFrame({"ARR (%)": {"paper": 60, "fisher": 90}})
    answer = wording.answer_on_the_large_set(large, rates, measured)
    assert "less accurate than the older" in answer and "nor worse than colour" in answer
    assert ("recorded" in last[0]) == ("recorded" in answer) == (not measured)
