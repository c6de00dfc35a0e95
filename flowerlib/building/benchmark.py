"""Time every way in, as whole processes on real photos."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import PIL.Image
import psutil

from flowerlib import datasets, surf
from flowerlib.building import SOURCES
from flowerlib.building.chapters import listed
from flowerlib.datasets.collection import draw_split
from flowerlib.errors import FlowerError
from flowerlib.methods import PAPER
from flowerlib.photo.collection import Collection
from flowerlib.pipeline import scene_of
from flowerlib.runtime.files import data_folder

Row = tuple[str, float, float | None]  # the work, its seconds, and its peak memory in GB


@dataclass
class Benchmark:
    """The timed jobs, in three groups. They write only inside `scratch`."""

    scratch: Path
    data_dir: Path | None

    def __post_init__(self) -> None:
        self.data = datasets.load("oxford17", self.data_dir)
        self.cache = self.scratch / "cache"

    def surf(self) -> Iterator[Row]:
        """SURF alone, and what its first use costs."""
        grays = [scene_of(PAPER, photo).gray for photo in self.data.everything.photos[::45]]
        surf.detect_and_describe(grays[0])
        start = time.perf_counter()
        for gray in grays:
            surf.detect_and_describe(gray)
        yield "SURF, one photo, one thread", (time.perf_counter() - start) / len(grays), None
        code = (
            "import flowerlib, numpy; flowerlib.surf.detect_and_describe(numpy.eye(99, dtype='B'))"
        )
        fresh = {"NUMBA_CACHE_DIR": str(self.scratch / "numba")}
        yield "Compiling SURF, once", *self._python("-c", code, **fresh)

    def commands(self) -> Iterator[Row]:
        """train, predict and evaluate, on the paper's first split."""
        split, everything = draw_split(self.data.annotated, 0), self.data.everything
        train, test = self._lay_out(split.train, "train"), self._lay_out(split.test, "test")
        many = self._lay_out(everything.take(everything.numbers[:1000] - 1), "many")
        # Only the number of classes matters to the time, so these are arbitrary.
        numbers = everything.numbers[:752]
        names = tuple(map(str, range(94)))
        crowded = Collection(everything.photos[:752], numbers % 94, names, numbers)
        classes = self._lay_out(crowded, "classes")
        photo, huge = next(test.glob("*/*.jpg")), self.scratch / "huge.jpg"
        PIL.Image.open(photo).resize((8000, 6000)).save(huge, quality=92)

        yield "`--help`", *self._repeated("--help")
        for name in ("paper", "fisher"):
            model, method = self.scratch / name, ("--method", name)
            evaluate = ("evaluate", train, "--test", test, *method)
            yield f"`train`, {name}", *self._cold("train", train, "-o", model, *method)
            yield f"`evaluate --test`, {name}", *self._cold(*evaluate)
            yield f"The same with `--jobs 1`, {name}", *self._cold(*evaluate, "--jobs", "1")
            yield f"`evaluate` in five folds, {name}", *self._cold("evaluate", train, *method)
            yield f"`predict`, one photo, {name}", *self._repeated("predict", model, photo)
            yield f"`predict`, 48 megapixels, {name}", *self._repeated("predict", model, huge)
            yield f"`predict`, 1,000 photos, {name}", *self._cold("predict", model, many)
            yield (
                f"`train`, 94 classes, {name}",
                *self._cold("train", classes, "-o", model, *method),
            )

    def book(self) -> Iterator[Row]:
        """The demo, the whole book, and each notebook again under plain papermill."""
        out, no_deep = self.scratch / "book", ("-p", "with_deep", "False")
        yield "The demo book", *self._cold("book", "--profile", "demo", "--out", out)
        yield "The whole book, without `dinov2`", *self._cold("book", "--out", out, *no_deep)
        for notebook in listed(SOURCES):
            again = self._python(
                "-m", "papermill", notebook, self.scratch / notebook.name, *no_deep
            )
            yield f"Chapter {notebook.name[:2]} again", *again

    def _lay_out(self, collection: Collection, name: str) -> Path:
        for photo, label in zip(collection.photos, collection.labels, strict=True):
            folder = self.scratch / name / collection.classes[label]
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(str(photo.source), folder / Path(str(photo.source)).name)
        return self.scratch / name

    def _cold(self, *arguments: str | Path) -> tuple[float, float]:
        shutil.rmtree(self.cache, ignore_errors=True)
        return self._python("-m", "flowerlib", *arguments)

    def _repeated(self, *arguments: str | Path) -> tuple[float, float]:
        seconds, memory = zip(*(self._cold(*arguments) for _ in range(5)), strict=True)
        return median(seconds), max(memory)

    def _python(self, *arguments: str | Path, **variables: str) -> tuple[float, float]:
        """Return the seconds of a process, and the most memory seen in it and its children."""
        variables["FLOWERLIB_CACHE"] = str(self.cache)
        variables["FLOWERLIB_DATA"] = str(data_folder(self.data_dir))
        log, peak = self.scratch / "log", 0
        with log.open("wb") as output:
            start = looked = time.perf_counter()
            command = [sys.executable, *map(str, arguments)]
            process = psutil.Popen(
                command, stdout=output, stderr=subprocess.STDOUT, env=os.environ | variables
            )
            while process.poll() is None:
                time.sleep(0.005)
                if time.perf_counter() > looked + 0.1:
                    looked = time.perf_counter()
                    with suppress(psutil.Error):  # a child may end while it is counted
                        family = [process, *process.children(recursive=True)]
                        peak = max(peak, sum(member.memory_info().rss for member in family))
            seconds = time.perf_counter() - start
        if process.returncode:
            raise FlowerError(f"`{' '.join(command)}` failed: {log.read_text('utf-8')[-500:]}")
        return seconds, peak / 1e9
