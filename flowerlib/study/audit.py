"""Test each claim under each reading, and sum the readings up."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from flowerlib.datasets.collection import Split
from flowerlib.stage import Method
from flowerlib.study import verdict
from flowerlib.study.claims import EVERY_CLASS, Claim
from flowerlib.study.experiment import run_all
from flowerlib.study.intervals import Interval, interval
from flowerlib.study.readings import Grid, Reading, settings_of

# For each claim, a row per reading, ours first: its settings, then what `Claim.judge` gives.
Findings = dict[Claim, pd.DataFrame]
Parts = tuple[tuple[Method, ...], ...]


def distinct_readings(grid: Grid, claim: Claim) -> dict[Parts, Reading]:
    """Return the methods behind a claim under each reading. Readings that coincide count once."""
    settings = claim.only or settings_of(name for part in claim.parts for name in part)
    distinct: dict[Parts, Reading] = {}
    for reading in grid.readings(settings):
        parts = tuple(tuple(grid.entry(name, reading) for name in part) for part in claim.parts)
        distinct.setdefault(parts, reading)
    return distinct


def examine(
    claims: Iterable[Claim],
    grid: Grid,
    splits: Sequence[Split],
    change: Callable[[Method], Method] = lambda method: method,
) -> Findings:
    """Run every method that the claims need, once, and judge each claim under each reading.

    `change` is first applied to each method, for a reading that the grid lacks.
    """
    plans = {claim: distinct_readings(grid, claim) for claim in claims}
    named = {m: m for plan in plans.values() for parts in plan for part in parts for m in part}
    needed = {method: change(method) for method in named}
    rates = {method: outcome.rates for method, outcome in run_all(needed, splits).items()}

    def estimate(parts: Parts) -> list[Interval]:
        values = (rates[first] - sum(rates[m] for m in rival) for first, *rival in parts)
        return [interval(each, splits, len(parts)) for each in values]

    return {
        claim: pd.DataFrame({**reading, **claim.judge(estimate(p))} for p, reading in plan.items())
        for claim, plan in plans.items()
    }


def from_its_own_tables() -> Findings:
    """Judge "every class improves" by the paper's figures, which need no interval of ours."""
    least = EVERY_CLASS.published
    judged = EVERY_CLASS.judge([Interval(least, least, least)]) | {"size": ""}
    return {EVERY_CLASS: pd.DataFrame([judged])}


def settings_in(readings: pd.DataFrame) -> list[str]:
    """Return the settings that vary among one claim's readings."""
    return list(readings.columns[: readings.columns.get_loc("ours")])


def flips(readings: pd.DataFrame) -> pd.Series:
    """Return how often (%) each setting changes the direction, with all the others held still."""
    settings, shares = settings_in(readings), {}
    for setting in settings:
        others = [readings[other] for other in settings if other != setting]
        groups = readings["direction"].groupby(others or (lambda _: 0))
        shares[setting] = 100 * (groups.nunique()[groups.size() > 1] > 1).mean()
    return pd.Series(shares, dtype=float).dropna()


def summary(findings: Mapping[Claim, pd.DataFrame]) -> pd.DataFrame:
    """Return a row per claim: our reading, the count of the others, and what decides between them."""
    rows = {claim.id: _summary(claim, readings) for claim, readings in findings.items()}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("id")


def _summary(claim: Claim, readings: pd.DataFrame) -> dict[str, Any]:
    ours, directions, flipping = readings.iloc[0], readings["direction"], flips(readings)
    return {
        "claim": claim.text,
        "kind": claim.kind,
        "unit": claim.unit,
        "published": claim.published,
        **ours["ours":].to_dict(),
        "readings": len(readings),
        "agreeing": (directions == ours["direction"]).sum(),
        "holds": (directions == verdict.HOLDS).sum(),
        "fails": (directions == verdict.FAILS).sum(),
        "lowest": readings["ours"].min(),
        "highest": readings["ours"].max(),
        "verdict": verdict.across_readings(directions),
        "decided_by": flipping.idxmax() if flipping.any() else "",
    }
