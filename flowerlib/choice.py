"""From what a user asks for to a method."""

from pathlib import Path

from flowerlib.errors import FlowerError, check_choice
from flowerlib.methods import METHODS
from flowerlib.stage import Method


def choose_method(method: str | Method, weights: str | Path | None = None) -> Method:
    """Return a method given by name or as it is, with its network's weights from a folder."""
    if not isinstance(method, Method):
        check_choice("method", method, METHODS)
        method = METHODS[method]
    if weights is None:
        return method
    if not any(hasattr(feature.describer, "weights") for feature in method.features):
        raise FlowerError(f"the method {method.name} has no pretrained weights: leave them out")
    if not Path(weights).is_dir():
        raise FlowerError(f"the weights {weights} are not a folder")
    return method.but(weights=str(Path(weights).absolute()))
