"""The methods as a scikit-learn estimator."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
import PIL.Image
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from flowerlib.arrays import Array
from flowerlib.errors import FlowerError
from flowerlib.methods import METHODS, choose_method
from flowerlib.photo import Photo
from flowerlib.photo.reader import picture_as_array
from flowerlib.runtime import workers
from flowerlib.stage import Method
from flowerlib.training import modelfile
from flowerlib.training.folders import unreadable
from flowerlib.training.limits import check_training_size
from flowerlib.training.model import Model, readable


class FlowerClassifier(ClassifierMixin, BaseEstimator):
    """Name the flower in each of a list of photos: paths, bytes, Pillow pictures or RGB arrays.

    Parameters
    ----------
    method
        "fisher", "paper", "nilsback", "dinov2", or a `Method`.
    seed
        The seed of everything random.
    n_jobs
        The number of threads; None is one per core.

    Attributes
    ----------
    classes_
        The sorted labels, which are the columns of `predict_proba`.
    model_
        The fitted `Model`.
    """

    def __init__(
        self, method: str | Method = "fisher", seed: int = 0, n_jobs: int | None = None
    ) -> None:
        self.method, self.seed, self.n_jobs = method, seed, n_jobs

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        """Learn from photos and their labels."""
        method, photos, labels = choose_method(self.method), _photos(X), column_or_1d(y, warn=True)
        check_classification_targets(labels)
        check_training_size(len(photos))
        with self._workers():
            if errors := unreadable(photos):
                raise FlowerError("\n".join(f"X[{row}]: {error}" for row, error in errors.items()))
            return self._hold(Model.fit(method, photos, labels, self.seed))

    def predict_proba(self, X: Iterable[Any]) -> Array:
        """Return (photos, classes) probabilities, calibrated on the training photos."""
        check_is_fitted(self)
        with self._workers():
            return self.model_.probabilities(_photos(X))

    def predict(self, X: Iterable[Any]) -> Array:
        """Return the most probable label of each photo."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def is_sure(self, X: Iterable[Any]) -> Array:
        """Say of each photo whether it is as like its predicted class as that class's own are."""
        check_is_fitted(self)
        if not self.model_.sureness:
            raise FlowerError("a model of format 1 cannot tell when it is sure: train it again")
        with self._workers():
            return np.array([each.sure for each in readable(self.model_.answers(_photos(X)))], bool)

    def save(self, path: str | Path) -> None:
        """Write the model as one file, which `flowerlib predict` also reads."""
        check_is_fitted(self)
        modelfile.save(self.model_, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Return the fitted estimator from a file of `save` or `flowerlib train`."""
        model = modelfile.load(Path(path))
        name, seed = model.method.name, model.history.seed if model.history else 0
        standard = name in METHODS and model.method in (METHODS[name], METHODS[name].seeded(seed))
        return cls(name if standard else model.method, seed)._hold(model)

    def _hold(self, model: Model) -> Self:
        self.model_, self.classes_ = model, np.array(model.classes)
        return self

    def _workers(self) -> AbstractContextManager[None]:
        return nullcontext() if self.n_jobs is None else workers.using(self.n_jobs)


def _photos(items: Any) -> list[Photo]:
    one_picture = isinstance(items, np.ndarray) and items.ndim == 3 and items.shape[2] <= 4
    if one_picture or isinstance(items, str | bytes | os.PathLike | PIL.Image.Image):
        raise FlowerError("X is a single photo or path: give a list of photos")
    if len(getattr(items, "shape", ())) == 2 and items.shape[1] == 1:  # a table's column
        items = np.asarray(items)[:, 0]
    return [_photo(item) for item in items]


def _photo(item: Any) -> Photo:
    if isinstance(item, str | os.PathLike):
        return Photo(Path(item))
    if isinstance(item, PIL.Image.Image):
        return Photo(picture_as_array(item))
    return Photo(item if isinstance(item, bytes) else np.asarray(item))
