"""What every notebook needs: its parameters, its data, and a way to show and record results."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from html import escape
from inspect import get_annotations
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import HTML, display
from matplotlib.figure import Figure

from flowerlib import datasets
from flowerlib.arrays import Array
from flowerlib.datasets.collection import Dataset, Split, draw_split
from flowerlib.photo import Photo
from flowerlib.runtime.files import writing
from flowerlib.runtime.memory import keep_freed_memory
from flowerlib.show import output, parameters, session, style
from flowerlib.show.output import say
from flowerlib.show.widgets import live_picture
from flowerlib.stage import Method
from flowerlib.study import protocol, published

__all__ = ["Chapter", "say"]


class Chapter:
    """One notebook's data and outputs. Files are written only if there is a `results_dir`.

    It reads the notebook's parameters, which are its annotated variables. `overrides` replace some.
    """

    def __init__(self, number: str, **overrides: Any) -> None:
        notebook = sys.modules["__main__"]
        kinds = get_annotations(notebook)
        if shell := get_ipython():
            session.shorten_errors(shell)
        given = {name: value for name, value in vars(notebook).items() if name in kinds}
        values = {name: parameters.checked(name, given[name], kinds[name]) for name in given}
        vars(notebook).update(values)
        self.number, self.parameters = number, vars(notebook) | overrides
        results = self.parameters.get("results_dir")
        if shell:
            session.attach(shell, values, live=not results)
        style.apply()
        keep_freed_memory()
        self.drawn = self.parameters["dataset"] == "drawn"
        self._results = Path(results) if results else None
        self._photos_allowed = self.parameters.get("show_photos", True)
        self._summary: dict[str, tuple[float, float, float]] = {}
        if self.drawn:
            say("> **These flowers are drawn by code.** No figure here says anything of real ones.")

    @cached_property
    def data(self) -> Dataset:
        """The photos."""
        return datasets.load(self.parameters["dataset"], self.parameters.get("data_dir"))

    @property
    def example(self) -> Photo:
        """The annotated photo that the parameter `example` points to."""
        photos = self.data.annotated.photos
        return photos[self.parameters["example"] % len(photos)]

    def splits(self, count: int, train: int | None = None, test: int | None = None) -> list[Split]:
        """Draw the paper's splits, with seeds from `seed` up. The sizes are per class."""
        seed = self.parameters["seed"]
        train = train or self.parameters["train_per_class"]
        test = test or self.parameters["test_per_class"]
        return [draw_split(self.data.annotated, seed + n, train, test) for n in range(count)]

    def paper_method(self) -> Method:
        """Return the paper's method as the parameters set it, with masks picked by trimap."""
        given: dict[str, Any] = {"word_scale": 1.0} | self.parameters
        names = "photo_size", "word_scale", "hessian_threshold", "patch_size", "boundary_width"
        return protocol.paper_method(*(given[name] for name in names))

    def published(self, name: str) -> float:
        """Return the paper's ARR for `name`; NaN if it has none, or the flowers are drawn."""
        return float("nan") if self.drawn else published.rate(name)

    def say_if_real(self, text: str) -> None:
        """Show prose that quotes the paper's figures, unless the flowers are drawn."""
        if not self.drawn:
            say(text)

    def show(self, figure: Figure, name: str | None = None, *, caption: str, alt: str) -> None:
        """Show a photo-free chart, and save it as NAME.png. `alt` is for those who cannot see it."""
        picture = output.render(figure, "png")
        if name:
            self.save(f"{name}.png", picture)
        output.show_picture(picture, caption, alt)

    def show_photos(self, figure: Figure, *, caption: str, alt: str) -> None:
        """Show a figure made of photos, or a notice in the edition without them."""
        output.show_picture(self._render(figure, photos=True)[0], caption, alt)

    def table(
        self,
        frame: pd.DataFrame,
        name: str | None = None,
        digits: int = 1,
        caption: str | None = None,
    ) -> None:
        """Show a table, and save it as NAME.csv. Drawn flowers get no "published" column."""
        if self.drawn:
            frame = frame.drop(columns=[c for c in frame if str(c).startswith("published")])
        if name:
            self.save_table(frame, name, digits + 1)
        output.show_table(frame, digits, caption)

    def solution(self) -> AbstractContextManager[None]:
        """Hide what the block shows until the reader asks. The book folds the whole cell instead."""
        return nullcontext() if self._results else output.folded("Show the answer")

    def record(self, name: str, rates: Array) -> dict[str, float]:
        """Enter one figure per split in summary.csv, and return it as a table's row."""
        spread = pd.Series(np.atleast_1d(rates)).std()  # NaN for a single split
        row = self._summary[name] = (float(np.mean(rates)), float(spread), self.published(name))
        frame = pd.DataFrame(self._summary, index=["value", "std", "published"]).T
        self.save_table(frame.rename_axis("id"), f"summary/{self.number}", 3)
        return dict(zip(("ARR (%)", "± sd", "published"), row, strict=True))

    def save_table(self, frame: pd.DataFrame, name: str, digits: int = 2) -> None:
        """Write a table to the results as NAME.csv."""
        self.save(f"{name}.csv", output.plain(frame, digits).to_csv(lineterminator="\n").encode())

    def save(self, name: str, content: bytes) -> None:
        """Write one file of the results."""
        if self._results:
            with writing(self._results / name) as file:
                file.write(content)

    def saved(self, name: str) -> str:
        """Return the text of a result that an earlier chapter of this run wrote, if one did."""
        file = self._results / name if self._results else None
        return file.read_text("utf-8") if file and file.is_file() else ""

    def interact(
        self,
        draw: Callable[..., Figure | tuple[Figure, str]],
        photos: bool = True,
        *,
        caption: str,
        alt: str,
        **controls: Any,
    ) -> None:
        """Show `draw(**controls)`: live in JupyterLab, and as a still picture in the book.

        A control is a list or dict to choose from, or (low, high, step) for a slider. It starts
        at the default of the argument that has its name. `draw` may return a line of text too.
        """

        def render(drawing: Figure | tuple[Figure, str]) -> tuple[bytes, str, str]:
            figure, text = drawing if isinstance(drawing, tuple) else (drawing, "")
            return *self._render(figure, photos), text

        if self._results:
            picture, _, text = render(draw())
            output.show_picture(picture, caption, alt)
            if text:
                display(HTML(f"<p>{escape(text)}</p>"))
        else:
            display(live_picture(draw, render, controls))
            output.show_caption(caption)

    def _render(self, figure: Figure, photos: bool) -> tuple[bytes, str]:
        if photos and not self._photos_allowed:
            plt.close(figure)
            figure, photos = Figure(figsize=(8, 0.7)), False
            text = "This edition shows no photos. Build the book yourself to see this figure."
            figure.text(0.5, 0.5, text, ha="center", va="center", style="italic")
        kind = "jpeg" if photos else "png"
        return output.render(figure, kind), kind
