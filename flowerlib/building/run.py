"""One run of the book: check, execute, render, and only then replace the last book."""

import json
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from flowerlib import datasets
from flowerlib.building import SOURCES, chapters, output, parameters
from flowerlib.building.profiles import PROFILES
from flowerlib.errors import FlowerError, check_choice
from flowerlib.runtime import store

DRAWN = "Demo: the flowers in this book are drawn by code, so its figures say nothing of the paper."
SMALL = "Quick profile: a small sample of the photos. Its figures are not the reproduction's."
KEPT = 0.2  # of the cache's limit, after a whole book: room for most of its results
OWN = "One chapter shows photos from your own folder: look before you share this book."


def build(
    out: Path,
    profile: str = "paper",
    typed: Mapping[str, Any] | None = None,
    only: Sequence[str] = (),
    cell_timeout: int | None = None,
    record: bool = False,
    sources: Path = SOURCES,
) -> Path:
    """Write `out`/html, notebooks and results, and return the book's first page.

    `typed` holds parameters as the user typed them. `record` also rewrites book/results/.
    """
    check_choice("profile", profile, PROFILES)
    profile = "full" if record and profile == "paper" else profile  # the record has every chapter
    typed, notebooks = typed or {}, chapters.listed(sources)
    values = parameters.assign(notebooks, PROFILES[profile], typed)
    if only:
        chosen = {_find(name, notebooks) for name in only}
        values = {notebook: own for notebook, own in values.items() if notebook in chosen}
    if record and (profile != "full" or only or set(typed) - {"data_dir"}):
        raise FlowerError(
            "--record takes a whole, default run: leave out --profile, --only, -p, -f"
        )
    if record and not (sources / "pyproject.toml").exists():
        raise FlowerError("--record rewrites book/results/, so it needs a checkout of the project")
    wanted = {(own["dataset"], own["data_dir"]) for own in values.values()}
    data = {name: datasets.load(name, folder) for name, folder in wanted}
    for own in values.values():
        if own.get("with_oxford102") and own["dataset"] != "drawn":
            data["oxford102"] = datasets.load_large(own["dataset"], own["data_dir"])

    from flowerlib.building import pages
    from flowerlib.building.record import describe, merge_summary

    out = out.expanduser().absolute()
    with output.workplace(out) as run:
        seconds = _execute(values, run, out / "failed", cell_timeout)
        merge_summary(run / "results")
        facts = describe(profile, {path.stem: own for path, own in values.items()}, seconds, data)
        (run / "results" / "run.json").write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
        print("Building the pages", file=sys.stderr)
        notice = DRAWN if "drawn" in data else SMALL if profile == "quick" else ""
        if any(own.get("folder") for own in values.values()):
            notice = f"{notice} {OWN}".strip()
        pages.render(pages.stage(sources, run, facts, notice), run / "html", strict=record)
        new = {out / part: run / part for part in output.PARTS}
        if record:
            new[sources / "book" / "results"] = shutil.copytree(run / "results", run / "recorded")
        output.replace(new)
    if not only and profile in ("paper", "full") and notice != DRAWN:
        store.trim(KEPT * store.limit())
    return out / "html" / "index.html"


def _find(name: str, notebooks: list[Path]) -> Path:
    """Return the notebook meant by 3, 03, vocabulary_sweep, or its file's name."""
    stem = Path(name).stem.zfill(2)
    found = [path for path in notebooks if stem in (path.stem, *path.stem.split("_", 1))]
    if not found:
        check_choice("notebook", name, [path.stem for path in notebooks])
    return found[0]


def _execute(
    values: dict[Path, dict[str, Any]], run: Path, failed: Path, cell_timeout: int | None
) -> dict[str, float]:
    from flowerlib.building import schedule
    from flowerlib.building.execute import execute, kill_kernels

    def run_one(notebook: Path) -> float:
        declared, own = parameters.declared(notebook), values[notebook]
        changed = {name: value for name, value in own.items() if value != declared[name].default}
        changed["results_dir"] = str(run / "results")
        started = time.perf_counter()
        execute(notebook, changed, run / "notebooks" / notebook.name, cell_timeout)
        return time.perf_counter() - started

    seconds = {}
    (run / "results").mkdir()
    finishing = schedule.as_finished(run_one, schedule.prerequisites(values), kill_kernels)
    with closing(finishing):
        for place, (notebook, future) in enumerate(finishing, 1):
            try:
                taken = seconds[notebook] = future.result()
            except FlowerError as error:
                (run / "failed").mkdir()
                (run / "notebooks" / notebook.name).rename(run / "failed" / notebook.name)
                output.replace({failed: run / "failed"})
                raise FlowerError(
                    f"{error}\nThe notebook is kept as {failed / notebook.name}"
                ) from None
            tqdm.write(f"[{place}/{len(values)}] {notebook.stem}: {taken:.1f} s", sys.stderr)
    return {notebook.stem: seconds[notebook] for notebook in values}
