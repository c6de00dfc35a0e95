"""The rules that turn intervals into a verdict on a claim."""

from collections.abc import Iterable, Mapping

from flowerlib.study.intervals import Interval

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "cannot tell"
MARGIN = 5.0  # points: about two standard errors of one test set of 192 photos


def reaches(ours: Interval, published: float) -> str:
    """Judge a claimed rate. Doing better than claimed counts for the claim."""
    if ours.high < published:
        return FAILS
    return HOLDS if ours.low >= published - MARGIN else UNDECIDED


def under_every_reading(verdicts: Iterable[str]) -> str:
    """Where the paper can be read in several ways, decide only if the readings agree."""
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else UNDECIDED


def all_gain(gains: Iterable[Interval]) -> str:
    """Judge a claim that each of these paired differences is above zero."""
    gains = list(gains)
    if any(gain.high < 0 for gain in gains):
        return FAILS
    return HOLDS if all(gain.low > 0 for gain in gains) else UNDECIDED


def clear_changes(gains: Mapping[str, Interval]) -> str:
    """Say which of the named differences are clear of zero."""
    sides = {
        "Clearly better": [f"“{name}”" for name, gain in gains.items() if gain.low > 0],
        "Clearly worse": [f"“{name}”" for name, gain in gains.items() if gain.high < 0],
    }
    clear = [f"{side}: {', '.join(names)}." for side, names in sides.items() if names]
    return " ".join([*clear, f"Every {'other ' if clear else ''}interval includes zero."])


def markdown_table(claims: Iterable[tuple[str, str, str, str]]) -> str:
    """Lay out claims, each with the published figure, ours and the verdict."""
    lines = ["| Claim | Published | Ours [95 % interval] | Verdict |", "|---|---|---|---|"]
    lines += [f"| {' | '.join(figures)} | **{verdict}** |" for *figures, verdict in claims]
    return "\n".join(lines) + "\n"
