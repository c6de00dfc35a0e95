"""Labelled photos, and their division into training and test photos."""

from pathlib import Path
from typing import TYPE_CHECKING

from flowerlib.errors import check_choice

if TYPE_CHECKING:
    from flowerlib.datasets.collection import Dataset

NAMES = ("oxford17", "drawn")


def load(name: str, data_dir: str | Path | None = None) -> "Dataset":
    """Return Oxford's photos, downloaded once into `data_dir`, or our own drawn flowers."""
    from importlib import import_module

    check_choice("dataset", name, NAMES)
    # By name, so that the cache's keys do not depend on how photos are fetched or drawn.
    module = import_module(f"flowerlib.datasets.{name}")
    return module.load(data_dir) if name == "oxford17" else module.load()
