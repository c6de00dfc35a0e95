"""The parts of a method: photo → mask → descriptors → vector → kernel → class."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from typing import Any, ClassVar, Protocol, Self, TypeAlias

import numpy as np

from flowerlib.arrays import Array, Descriptors, Labels
from flowerlib.errors import FlowerError, check_at_least, check_choice
from flowerlib.scene import Scene, Step, as_step

KERNELS = ("gaussian", "chi2", "linear")
Kernel: TypeAlias = str | Callable[[Array, Array], Array]


class Stage:
    """Base of the frozen dataclasses that a model file may hold, found there by class name."""

    stored: ClassVar[bool] = True  # false where the output is quicker to compute than to keep

    def but(self, **settings: Any) -> Self:
        """Return a copy with each setting changed wherever it occurs.

        ``PAPER.but(threshold=400, kernel="chi2")`` changes all three features;
        ``PAPER.only("lab").but(words=200)`` is one feature with a smaller vocabulary.
        """
        used: set[str] = set()

        def change(stage: Any, wanted: dict[str, Any]) -> Any:
            own = stage._settings()
            used.update(own)
            for name, value in own.items():  # a part that is swapped in gets the other settings
                others = {key: new for key, new in wanted.items() if key != name}
                own[name] = _each_stage(wanted.get(name, value), partial(change, wanted=others))
            return type(stage)(**own)

        changed = change(self, settings)
        for name in settings:
            check_choice("setting", name, sorted(used))
        return changed

    def seeded(self, seed: int) -> Self:
        """Return a copy in which every part that draws at random, and has no seed, has this one."""
        own = self._settings().items()
        return type(self)(**{k: _each_stage(part, lambda s: s.seeded(seed)) for k, part in own})

    def _settings(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.init}  # type: ignore[arg-type]


def _each_stage(part: Any, change: Callable[[Any], Any]) -> Any:
    if type(part) is tuple:
        return tuple(_each_stage(each, change) for each in part)
    return change(part) if isinstance(part, Stage) and is_dataclass(part) else part


def stage_named(name: str) -> type[Stage] | None:
    """Return the stage of that name: flowerlib's own if there is one, or else the newest."""
    found, classes = [], [Stage]
    for cls in classes:
        classes += cls.__subclasses__()
        found += [cls] if cls.__name__ == name else []
    own = [cls for cls in found if cls.__module__.startswith("flowerlib.")]
    return (own or found)[-1] if found else None


class Codebook(Protocol):
    """A fitted encoder: plain arrays."""

    def encode(self, descriptors: Descriptors) -> Array:
        """Return one float32 vector of fixed length, even for no descriptors."""


class Encoder(Protocol):
    """Learns a codebook from at most `sample` descriptors of the training photos."""

    stored: ClassVar[bool]

    @property
    def sample(self) -> int: ...

    def fit(self, descriptors: Descriptors, seed: int) -> Codebook: ...


class Decision(Protocol):
    """A fitted classifier: plain arrays."""

    def scores(self, kernel: Array) -> Array:
        """Turn a (photos, training photos) kernel into (photos, classes) scores."""


class Classifier(Protocol):
    """Learns from a kernel between training photos, whose labels are 0, 1, 2, ..., all present."""

    def fit(self, kernel: Array, labels: Labels) -> Decision: ...


@dataclass(frozen=True)
class Feature(Stage):
    """One way of looking at a photo, and its weight in the sum of kernels.

    Parameters
    ----------
    describer
        A stage, or any function of `(image, mask)`, that returns (N, D) descriptors. A 1-D result
        is one descriptor.
    kernel
        "gaussian", "chi2", "linear", or a function of `(vectors, training)` that returns the
        likeness of every pair of rows.
    width
        That of "gaussian" and "chi2", in mean distances between the training photos.
    """

    name: str
    describer: Step
    encoder: Encoder
    kernel: Kernel
    weight: float
    width: float = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "describer", as_step(self.describer))
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, KERNELS)
        if isinstance(self.encoder, type) or not hasattr(self.encoder, "fit"):
            raise FlowerError(
                f"the encoder of {self.name} must be one like Words(100) or UnitLength()"
            )
        check_at_least(f"the weight of {self.name}", self.weight, 0)
        check_at_least(f"the kernel width of {self.name}", self.width, 1e-6)

    def describe(self, scene: Scene) -> Descriptors:
        """Return the describer's result, having checked that it can be encoded."""
        found = np.atleast_2d(scene.get(self.describer))
        if found.ndim > 2 or not found.shape[1] or found.dtype.kind not in "biuf":
            raise FlowerError(
                f"the feature {self.name!r} must return (N, D) or (D,) numbers with D above 0, "
                f"not {found.dtype} of shape {found.shape}"
            )
        if found.dtype.kind == "f" and not np.isfinite(found.sum()):
            raise FlowerError(
                f"the feature {self.name!r} returned NaN or infinity: is the mask empty?"
            )
        return found


@dataclass(frozen=True)
class Method(Stage):
    """One row of data that says everything about how photos are classified."""

    name: str
    segmenter: Step
    features: tuple[Feature, ...]
    classifier: Classifier
    size: int = 500  # photos are scaled to this shorter side

    def __post_init__(self) -> None:
        object.__setattr__(self, "segmenter", as_step(self.segmenter))
        object.__setattr__(self, "features", tuple(self.features))

    @property
    def names(self) -> list[str]:
        """The features' names, in order."""
        return [feature.name for feature in self.features]

    def feature(self, name: str) -> Feature:
        """Return the feature of that name."""
        check_choice("feature", name, self.names)
        return self.features[self.names.index(name)]

    def weighted(self, weights: Mapping[str, float]) -> Method:
        """Return the method with these weights, and without the features that get none."""
        features = [replace(self.feature(name), weight=float(w)) for name, w in weights.items()]
        if not any(weights.values()):
            raise FlowerError("every weight is zero: give at least one feature a weight")
        return replace(self, features=tuple(f for f in features if f.weight))

    def only(self, *names: str) -> Method:
        """Return the method with these features alone, equally weighted."""
        return self.weighted(dict.fromkeys(names, 1 / len(names)))
