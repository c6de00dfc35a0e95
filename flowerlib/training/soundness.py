"""Refuse a model whose file is intact but whose content makes no sense."""

import dataclasses
from typing import Any

import numpy as np

from flowerlib import pipeline
from flowerlib.arrays import Array
from flowerlib.encoders.covariance import Reference
from flowerlib.encoders.fisher import Mixture
from flowerlib.encoders.words import Vocabulary
from flowerlib.errors import FlowerError
from flowerlib.photo import Photo
from flowerlib.scene import Scene
from flowerlib.segmentation.whole import Whole
from flowerlib.stage import Codebook, Feature, Stage
from flowerlib.training.model import Model

SIZES = range(8, 3001)
MOST_TIMES_DEFAULT = 50  # a count of points, cells or cuts beyond this only burns memory


def check_model(model: Model) -> None:
    """Try every array on a made-up photo's descriptors. What is raised, if anything, varies."""
    method, count = model.method, len(model.classes)
    if type(method.size) is not int or method.size not in SIZES:
        raise FlowerError(f"its working size is {method.size!r}, not {SIZES[0]} to {SIZES[-1]}")
    _check_settings((method.segmenter, *(feature.describer for feature in method.features)))
    _require(isinstance(method.name, str) and len(set(model.classes)) == count > 1)
    _require(all(isinstance(label, str | int | float) for label in model.classes))
    _require(model.calibration.temperature > 0 and 0 <= model.calibration.doubt <= 1)
    parts = zip(method.features, model.codebooks, model.references, model.widths, strict=True)
    with np.errstate(all="ignore"):
        for feature, codebook, references, width in parts:
            _require(references.ndim == 2 and len(references) == len(model.references[0]))
            _require(width > 0 or feature.kernel not in ("gaussian", "chi2"))
            if (descriptors := _trial_descriptors(feature, codebook)) is not None:
                vector = codebook.encode(descriptors)
                _require(vector.shape == references.shape[1:] and np.isfinite(vector).all())
        kernel = pipeline.combine(method, (np.ones((1, len(own))) for own in model.references))
        _require(model.decision.scores(kernel).shape == (1, count))
        model.judge(kernel, np.ones(1))
    _require(len(getattr(model.decision, "labels", kernel[0])) == kernel.shape[1])
    per_class = [getattr(model.decision, "intercepts", model.classes)]
    if model.evening and model.sureness:
        typicality = model.sureness.typicality
        per_class += [model.evening.rest, model.evening.gain, typicality.coefficients.T]
    if history := model.history:
        counts = np.array([history.photos, history.held_out, history.recognised, [0] * count])
        _require(counts.dtype.kind == "i" and (np.diff(counts, axis=0) <= 0).all())
        _require(isinstance(history.version, str) and type(history.seed) is int)
    _require(all(len(each) == count for each in per_class))


def _trial_descriptors(feature: Feature, codebook: Codebook) -> Array | None:
    """Return descriptors for flowerlib's own codebooks, in a few milliseconds at most."""
    if isinstance(codebook, Mixture | Reference):
        return np.ones((1, len(codebook.centre)), np.float32)
    quick = _is_ours(feature.describer) and not hasattr(feature.describer, "weights")
    if isinstance(codebook, Vocabulary) and quick:
        blank = Scene(Photo(np.zeros((32, 32, 3), np.uint8)), Whole(), 32, use_cache=False)
        return np.ones((1, feature.describe(blank).shape[1]), np.float32)
    return None


def _is_ours(part: Any) -> bool:
    return isinstance(part, Stage) and type(part).__module__.startswith("flowerlib.")


def _check_settings(part: Any) -> None:
    if isinstance(part, tuple):
        for each in part:
            _check_settings(each)
    elif _is_ours(part):
        for field in dataclasses.fields(part):
            value = getattr(part, field.name)
            usual = field.default if field.type is int and field.name != "seed" else None
            if type(usual) is int and not 0 <= value <= MOST_TIMES_DEFAULT * max(usual, 1):
                raise FlowerError(f"its setting {field.name} is {value!r}, which is out of range")
            _check_settings(value)


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the model's parts do not fit each other")
