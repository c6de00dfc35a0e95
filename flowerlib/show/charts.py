"""Photo-free charts."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flowerlib.arrays import Array
from flowerlib.show.style import GREY, WIDTH, colour, title
from flowerlib.study.intervals import Interval


def confusion_figure(matrices: Mapping[str, Array], classes: Sequence[str]) -> Figure:
    """Draw confusion matrices, in % of each true class, side by side."""
    count, names = len(classes), list(classes)
    side = min(max(0.27 * count, 2.6), 24)
    width = max(WIDTH, 2 + side * len(matrices))
    figure, axes = plt.subplots(
        1, len(matrices), figsize=(width, side + 1.1), sharey=True, squeeze=False
    )
    for axis, (heading, matrix) in zip(axes[0], matrices.items(), strict=True):
        axis.imshow(matrix, cmap="Blues", vmin=0, vmax=100)
        for row, column in np.argwhere(matrix >= 0.5):
            share = matrix[row, column]
            ink = "white" if share > 55 else "black"
            style = {"ha": "center", "va": "center", "size": 6.5, "in_layout": False}
            axis.text(column, row, f"{share:.0f}", color=ink, **style)
        axis.set_xticks(range(count), names, rotation=55, ha="right", rotation_mode="anchor")
        axis.set(title=heading, xlabel="predicted class (% of each row)")
        axis.tick_params(length=0, labelsize=8)
        axis.spines[:].set_visible(False)
    axes[0, 0].set_yticks(range(count), names)
    axes[0, 0].set_ylabel("true class")
    return figure


def interval_figure(intervals: Mapping[str, Interval], label: str, ink: str = "#222222") -> Figure:
    """Draw differences with their intervals, one per line, against a line at zero."""
    figure, axis = plt.subplots(figsize=(WIDTH, 0.8 + 0.28 * len(intervals)))
    for row, found in enumerate(intervals.values()):
        axis.plot([found.low, found.high], [row, row], color=ink)
        axis.plot(found.mean, row, "o", color=ink)
    axis.axvline(0, color=GREY, linewidth=0.8)
    axis.set_yticks(range(len(intervals)), list(intervals))
    axis.set(xlabel=label, ylim=(len(intervals) - 0.5, -0.5))
    axis.grid(axis="y", alpha=0.25)
    return figure


def simplex_position(weights: Array) -> tuple[Array, Array]:
    """Place three weights that sum to 1 in a triangle: top, left and right corner."""
    return (weights[..., 2] - weights[..., 1]) / 2, weights[..., 0] * np.sqrt(3) / 2


def draw_simplex(axis: Axes, weights: Array, rates: Array, names: Sequence[str]) -> None:
    """Colour the triangle of all weightings by ARR. Each corner is one feature alone."""
    floor = max(rates.min(), rates.max() - 15)
    levels = np.arange(np.floor(floor), np.ceil(rates.max()) + 1.5)
    filled = axis.tricontourf(*simplex_position(weights), rates, levels, extend="min")
    axis.figure.colorbar(filled, ax=axis, label="mean ARR (%)", shrink=0.8)
    for level in np.arange(0.2, 1, 0.2):
        for turn in range(3):
            ends = np.roll([[level, 1 - level, 0], [level, 0, 1 - level]], turn, axis=1)
            axis.plot(*simplex_position(ends), color="white", linewidth=0.5, alpha=0.5)
    for corner, name, shift in zip(np.eye(3), names, (8, -12, -12), strict=True):
        place = tuple(map(float, simplex_position(corner)))
        style = {"textcoords": "offset points", "ha": "center", "color": colour(name)}
        axis.annotate(f"{title(name)} alone", place, (0, shift), **style)  # type: ignore[arg-type]
    axis.set(aspect="equal", xlim=(-0.7, 0.7), ylim=(-0.08, 0.95))
    axis.set_axis_off()
