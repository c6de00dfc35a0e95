"""The manual's examples work, and the README quotes the recorded results."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from flowerlib.datasets.drawn import write_folder
from flowerlib.methods import METHODS
from flowerlib.study import published
from flowerlib.study.experiment import run
from flowerlib.training.modelfile import load

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def summary():
    return pd.read_csv(ROOT / "book/results/summary.csv", index_col="id")


@pytest.mark.parametrize("name", ["answer", "today", "verdict", "oxford102"])
def test_the_readme_carries_the_recorded_passages(name):
    quoted = re.search(rf"<!-- {name} -->\n(.*)<!-- /{name} -->", README, re.S)[1]
    assert quoted == (ROOT / f"book/results/{name}.md").read_text("utf-8")


def test_the_readme_s_methods_have_their_recorded_rates():
    rates = summary()["value"]
    rows = re.findall(r"^\| `(\w+)` \|.*\| ([\d.]+) \| ([\d.]+) \|$", README, re.M)
    sets = "official", "oxford102"
    assert rows == [(name, *(f"{rates[f'{s}_{name}']:.1f}" for s in sets)) for name in METHODS]


def test_the_lab_lands_within_three_points_of_the_package():
    rates = summary()["value"]
    assert abs(rates["from_scratch"] - rates["from_scratch_library"]) <= 3


def test_every_published_figure_has_a_recorded_counterpart():
    recorded = summary().loc[published.RATES.index]
    assert recorded["value"].notna().all()
    assert recorded["published"].equals(published.RATES["published"])


def test_adding_a_feature_takes_one_file_and_one_row(tmp_path):
    page = (ROOT / "book/extending.md").read_text("utf-8")
    _, module, row, _ = re.findall(r"```python\n(.*?)```", page, re.S)
    package = shutil.copytree(ROOT / "flowerlib", tmp_path / "flowerlib")
    (package / "features/radial.py").write_text(module, "utf-8")
    methods = (package / "methods.py").read_text("utf-8")
    methods = methods.replace('Feature("lab"', f'{row.strip()}, Feature("lab"')
    imported = "from flowerlib.features.radial import Radii\n"
    (package / "methods.py").write_text(imported + methods, "utf-8")
    write_folder(tmp_path / "photos", classes=2, per_class=3)

    def flowerlib(*arguments):
        command = [sys.executable, "-m", "flowerlib", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    flowerlib("train", "photos", "-o", "model", "--method", "paper")
    assert (
        "gold_saucer"
        in flowerlib("predict", "model", "photos/gold_saucer/00.jpg", "--top", "1").split()
    )
    exec(module, {"__name__": __name__})
    assert "radii" in load(tmp_path / "model").method.names


def test_the_manual_s_plain_functions_make_a_method(split):
    names = {}
    exec(
        re.findall(r"```python\n(.*?)```", (ROOT / "book/extending.md").read_text("utf-8"), re.S)[
            0
        ],
        names,
    )
    assert run(names["method"].but(size=200, words=20), [split]).rates[0] > 50


def test_the_conclusions_follow_the_recorded_verdicts():
    small, large = (
        pd.read_csv(ROOT / f"book/results/{name}.csv", index_col="id")
        for name in ("verdict", "verdict_oxford102")
    )
    stated = {
        "combining_helps": "holds",
        "faster": "holds",
        "keypoint_colour_values": "holds",
        "keypoint_colour": "cannot tell",
        "beats_baseline": "does not hold",
        "surf_beats_sift": "does not hold",
    }
    for table in (small, large):
        assert table["direction"][list(stated)].to_dict() == stated
    assert small.direction["headline"] == large.direction["lab_beats_hsv"] == "holds"
    assert large.direction_our_reading["lab_beats_hsv"] == "does not hold"
    alone = large.loc[
        "keypoint_colour_alone", ["direction_our_reading", "direction", "direction_no_twins"]
    ]
    assert alone.tolist() == ["does not hold", "holds", "cannot tell"]
