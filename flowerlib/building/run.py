"""One run of the book: check, execute, render, and only then replace the last book."""

import json
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from flowerlib import datasets
from flowerlib.building import SOURCES, parameters
from flowerlib.building.profiles import PROFILES
from flowerlib.errors import FlowerError, check_choice

PARTS = ("notebooks", "results", "html")
DRAWN = "Demo: the flowers in this book are drawn by code, so its figures say nothing of the paper."
SMALL = "Quick profile: a small sample of the photos. Its figures are not the reproduction's."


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
    typed, notebooks = typed or {}, sorted(sources.glob("notebooks/*.ipynb"))
    values = parameters.assign(notebooks, PROFILES[profile], typed)
    if only:
        chosen = {_find(name, notebooks) for name in only}
        values = {notebook: own for notebook, own in values.items() if notebook in chosen}
    if record and (profile != "paper" or only or set(typed) - {"data_dir"}):
        raise FlowerError("--record takes a full `paper` run: leave out --profile, --only, -p, -f")
    if record and not (sources / "pyproject.toml").exists():
        raise FlowerError("--record rewrites book/results/, so it needs a checkout of the project")
    wanted = {(own["dataset"], own["data_dir"]) for own in values.values()}
    data = {name: datasets.load(name, folder) for name, folder in wanted}

    from flowerlib.building import pages
    from flowerlib.building.record import describe, merge_summary

    out = out.expanduser().absolute()
    with _workplace(out) as run:
        seconds = _execute(values, run, out / "failed", cell_timeout)
        merge_summary(run / "results")
        facts = describe(profile, {path.stem: own for path, own in values.items()}, seconds, data)
        (run / "results" / "run.json").write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
        print("Building the pages", file=sys.stderr)
        notice = DRAWN if "drawn" in data else SMALL if profile == "quick" else ""
        pages.render(pages.stage(sources, run, facts, notice), run / "html")
        for part in PARTS:
            _replace(out / part, run / part)
        if record:
            copy = sources / "book" / ".results"
            shutil.rmtree(copy, ignore_errors=True)
            _replace(sources / "book" / "results", shutil.copytree(out / "results", copy))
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
    from flowerlib.building.execute import kernel

    seconds = {}
    (run / "results").mkdir()
    with kernel() as python:
        for place, (notebook, own) in enumerate(values.items(), 1):
            declared = parameters.declared(notebook)
            changed = {
                name: value for name, value in own.items() if value != declared[name].default
            }
            changed["results_dir"] = str(run / "results")
            targets = run / "notebooks" / notebook.name, failed / notebook.name
            taken = seconds[notebook.stem] = python.run(notebook, changed, *targets, cell_timeout)
            print(f"[{place}/{len(values)}] {notebook.stem}: {taken:.1f} s", file=sys.stderr)
    return seconds


@contextmanager
def _workplace(out: Path) -> Iterator[Path]:
    """Claim `out` for this run alone, and give an empty folder inside it."""
    lock, run = out / ".flowerlib-book", out / ".unfinished"
    taken = [name for name in (*PARTS, "failed", run.name) if (out / name).exists()]
    if taken and not lock.exists():
        raise FlowerError(f"{out / taken[0]} is not from an earlier book: choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.touch()
    except OSError as error:
        raise FlowerError(
            f"cannot write to {out} ({error.strerror}): choose another --out"
        ) from error
    # SQLite's lock works on every system, and ends with the process even if that is killed.
    with closing(sqlite3.connect(lock, timeout=0)) as claim:
        try:
            claim.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise FlowerError(f"another run is writing to {out}: choose another --out") from error
        for stale in (run, out / "failed"):
            shutil.rmtree(stale, ignore_errors=True)
        run.mkdir()
        try:
            yield run
        finally:
            shutil.rmtree(run, ignore_errors=True)


def _replace(folder: Path, new: Path) -> None:
    old = new.with_name(f"{new.name}-old")
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
