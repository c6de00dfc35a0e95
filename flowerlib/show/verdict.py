"""The verdict in words and tables. Each takes the `summary` of the audit."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from flowerlib.stage import Method
from flowerlib.study import verdict
from flowerlib.study.audit import settings_in
from flowerlib.study.intervals import Interval

FOR_NEWCOMERS = {  # {} stands for the published figure
    "headline": "It names {} of flowers correctly",
    "combining_helps": "Texture, outline and colour together beat each alone, by {}",
    "every_class": "… for every species",
    "beats_baseline": "It beats the older method, by {}",
    "faster": "… and takes less time",
    "surf_beats_sift": "Its texture feature (SURF) beats the older one (SIFT), by {}",
    "lab_beats_hsv": "Its colour feature (Lab) beats the older one (HSV), by {}",
    "keypoint_colour_values": "Its new idea, colour from keypoints only, needs fewer colour samples",
    "keypoint_colour_time": "… and less time, once SURF has found the keypoints",
    "keypoint_colour": "Is that idea more accurate than using all pixels? (our question)",
}
QUESTIONS = ("direction", "size")
SHORT = {
    verdict.HOLDS: "yes",
    verdict.MOSTLY_HOLDS: "mostly yes",
    verdict.UNDECIDED: "unclear",
    verdict.DEPENDS: "depends",
    verdict.MOSTLY_FAILS: "mostly no",
    verdict.FAILS: "no",
}
AGAINST = {
    verdict.HOLDS: "is clearly more accurate than",
    verdict.FAILS: "is clearly less accurate than",
    verdict.UNDECIDED: "is neither clearly better nor worse than",
}
IN_A_SENTENCE = {
    verdict.HOLDS: "reproduces",
    verdict.UNDECIDED: "is neither confirmed nor refuted",
    verdict.FAILS: "does not reproduce",
}


def figure_of(row: Any) -> str:
    """Return a claim's figure at our reading, with its interval."""
    return f"{Interval(row.ours, row.low, row.high):{_style(row)}}"


def tally(row: Any, readings: pd.DataFrame) -> str:
    """Say how one claim fares under all its readings, and what those on each side share."""
    lowest, highest = (_number(row, value) for value in (row.lowest, row.highest))
    sides = []
    for direction in (verdict.HOLDS, verdict.FAILS):
        side = readings.loc[readings["direction"] == direction, settings_in(readings)]
        shared = [f"{s}: {_value(side[s].iloc[0])}" for s in side if side[s].nunique() == 1]
        count = f"**{len(side):,}**" if len(side) else "**none**"
        sides.append(f"{count} (always with {'; '.join(shared)})" if shared else count)
    text = (
        f"Under all readings, {row.readings:,} for this claim, the figure runs from {lowest} to "
        f"{highest}. The claim holds under {sides[0]}, and fails under {sides[1]}."
    )
    if row.decided_by:
        text += f" The setting that most often changes the answer is **{row.decided_by}**."
    return text


def at_our_reading(summary: pd.DataFrame) -> pd.DataFrame:
    """Return both questions for every claim."""
    rows: Any = list(summary.itertuples())
    columns = {
        "published": ["–" if r.kind == "tables" else _number(r, r.published) for r in rows],
        "ours": ["–" if row.kind == "tables" else _with_unit(row) for row in rows],
        "direction": [row.direction for row in rows],
        "size": [row.size or "–" for row in rows],
    }
    return pd.DataFrame(columns, summary["claim"])


def side_by_side(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return each claim's figure under several readings, with the answers that leave the first's."""
    first = next(iter(summaries.values()))

    def cell(row: Any) -> str:
        moved = [
            f"{q}: {getattr(row, q)}" for q in QUESTIONS if getattr(row, q) != first[q][row.Index]
        ]
        return "; ".join([_number(row, row.ours), *moved])

    columns = {name: list(map(cell, own.itertuples())) for name, own in summaries.items()}
    return pd.DataFrame(columns, first["claim"])


def under_all_readings(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the count of readings for and against every claim, and the deciding setting."""
    counts = summary.set_index("claim")[["readings", "holds", "fails", "verdict", "decided_by"]]
    return counts.replace("", "–").rename(columns={"decided_by": "decided most by"})


def short_table(summary: pd.DataFrame, splits: int, surf_factor: float) -> str:
    """Return the Markdown table of the first page and the README, with its explanation."""
    lines = ["| The paper says | Our reading | All readings |", "|---|---|---|"]
    for name, text in FOR_NEWCOMERS.items():
        row: Any = next(summary.loc[[name]].itertuples())
        theirs = f"{row.published:.1f}" + ("&nbsp;%" if row.kind == "rate" else "")
        theirs += "†" if row.size in (verdict.HIGHER, verdict.LOWER) else ""
        counts = {
            "yes": row.holds,
            "unclear": row.readings - row.holds - row.fails,
            "no": row.fails,
        }
        count = "<br>".join(f"{n:,}&nbsp;{word}" for word, n in counts.items() if n)
        ours, overall = _short_answer(row), f"**{SHORT[row.verdict]}**<br>{count}"
        if row.kind == "tables":
            ours, overall = f"**{SHORT[row.direction]}**<br>by its own tables", "–"
        lines.append(f"| {text.format(theirs)} | {ours} | {overall} |")
    return "\n".join(lines) + (
        "\n\nThe paper leaves many settings open. A *reading* is one way to fill them in, and *all "
        "readings* counts those that we tried: *depends* if both answers occur, however rarely, and "
        f"*mostly* if only one does, under more than half. Both columns use the paper's "
        f"13 species, in {splits} splits into training and test "
        "photos. Figures without a unit are gains in percentage points; ± is a 95 % interval, and † "
        "marks a published figure outside ours. "
        "A gain is *yes* or *no* if its interval is clear of zero; the first row, if its interval lies "
        f"wholly within or beyond {verdict.MARGIN:g} points of the paper's figure; anything else is "
        "*unclear*. Our reading gives the older method tuned features and its own kernel, although "
        "the paper says that both had the same classifier. It times our own SURF code; half "
        f"of the readings of the time assume OpenCV's SURF, which is about {surf_factor:g} times slower.\n"
    )


def with_the_large_set(short: str, large: pd.DataFrame, measured: bool) -> str:
    """Return the `short_table` with a column for the verdicts on Oxford 102."""
    table, _, explanation = short.partition("\n\n")
    explanation = explanation.partition(" For accuracy on")[0]  # the chapter may run twice
    answers = {row.Index: _short_answer(row) for row in large.itertuples()}
    heading = " 102 species |" if measured else " 102 species (recorded) |"
    cells = [heading, "---|", *(f" {answers.get(name, '–')} |" for name in FOR_NEWCOMERS)]
    rows = ["|".join(line.split("|")[:4]) + "|" for line in table.splitlines()]
    lines = [row + cell for row, cell in zip(rows, cells, strict=True)]
    return "\n".join(lines) + (
        f"\n\n{explanation.strip()} For accuracy on *102 species*, both sides got the same search "
        "for settings, and a *yes* or *no* takes a wider interval than the one shown, because many "
        "claims are tested at once. The search may drop a feature or enlarge the patches, while the "
        "savings are those of our reading: chapter 10 says what it chose, and what that costs.\n"
    )


def on_the_large_set(large: pd.DataFrame) -> pd.DataFrame:
    """Return every claim's verdict on Oxford 102, beside its two checks."""

    def check(row: Any, name: str) -> str:
        value, direction = getattr(row, name), getattr(row, f"direction_{name}")
        return "–" if pd.isna(value) else f"{_number(row, value)}, {direction}"

    rows: Any = list(large.itertuples())
    columns = {
        "ours": [_with_unit(row) for row in rows],
        "verdict": [row.direction for row in rows],
        "with no search": [check(row, "our_reading") for row in rows],
        "with no twins": [check(row, "no_twins") for row in rows],
    }
    return pd.DataFrame(columns, large["claim"])


def answer_on_the_large_set(large: pd.DataFrame, methods: pd.DataFrame, measured: bool) -> str:
    """Return two sentences on what Oxford 102 adds."""
    lead, idea = (large.loc[name] for name in ("beats_baseline", "keypoint_colour"))
    rates = methods["ARR (%)"]
    return (
        f"On the 102 species of a larger data set{'' if measured else ' (recorded results)'}, after the "
        f"same search for settings, the paper's method {AGAINST[lead.direction]} the older one "
        f"({_number(lead, lead.ours)} points), and colour from keypoints {AGAINST[idea.direction]} "
        f"colour from all pixels ({_number(idea, idea.ours)}). At its defaults the paper's method names "
        f"{rates['paper']:.1f} % of those flowers correctly, and our `fisher` {rates['fisher']:.1f} %.\n"
    )


def settings_of_method(method: Method) -> pd.DataFrame:
    """Return a row per feature, with all that a search can change in it."""
    hidden = ("seed", "space", "centres", "threshold")
    classifier: Any = method.classifier
    rows = {
        feature.name: {
            "settings": ", ".join(
                f"{name} {value}"
                for name, value in vars(feature.describer).items()
                if name not in hidden
            )
            or "–",
            "kernel": f"{feature.kernel}, width {feature.width:g}",
            "SVM": f"{classifier.rule}, C {classifier.C:g}",
            "weight": feature.weight,
        }
        for feature in method.features
    }
    return pd.DataFrame.from_dict(rows, "index")


def answer(summary: pd.DataFrame, level: Interval) -> str:
    """Return two sentences on whether the paper holds. `level` is its lead under its classifier."""
    rate, lead, idea = (summary.loc[n] for n in ("headline", "beats_baseline", "keypoint_colour"))
    return (
        f"As we read the paper, its accuracy {IN_A_SENTENCE[rate.direction]}: it reports "
        f"{rate.published:.1f} % of flowers named correctly, and we measure {rate.ours:.1f} % "
        f"({rate.lowest:.0f} to {rate.highest:.0f} % under other readings of what it leaves open). "
        f"Its lead of {lead.published:.1f} points over an older method {IN_A_SENTENCE[lead.direction]} "
        f"(we measure {_number(lead, lead.ours)}; if both get the paper's classifier, it "
        f"{IN_A_SENTENCE[verdict.direction_of_gain(level)]}, at {_number(lead, level.mean)} ± "
        f"{(level.high - level.low) / 2:.1f}), and its new way "
        f"of reading colour {AGAINST[idea.direction]} using all pixels ({_number(idea, idea.ours)} ± "
        f"{(idea.high - idea.low) / 2:.1f}).\n"
    )


def _with_unit(row: Any) -> str:
    return f"{figure_of(row)} {row.unit}".removesuffix(" points")


def _short_answer(row: Any) -> str:
    spread = f"{(row.high - row.low) / 2:{_style(row).lstrip('+')}}"
    unit = "" if row.unit == "points" else f" {row.unit}".replace(" ", "&nbsp;", 1)
    rest = "at worst" if row.kind == "tables" else f"±&nbsp;{spread}{unit}"
    return f"**{SHORT[row.direction]}**<br>{_number(row, row.ours)} {rest}"


def _style(row: Any) -> str:
    if row.kind == "rate":
        return ".1f"
    return ".0f" if row.unit.startswith("%") else "+.1f"


def _number(row: Any, value: float) -> str:
    return "–" if pd.isna(value) else f"{value:{_style(row).replace('.', 'z.')}}".replace("-", "−")


def _value(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:g}"
