"""A trained method: plain arrays that take a photo to an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from flowerlib import kernels, pipeline
from flowerlib.arrays import Array
from flowerlib.classifiers import Linear, held_out_scores
from flowerlib.encoders.unit import UnitLength
from flowerlib.errors import FlowerError, check_at_least
from flowerlib.photo import Photo
from flowerlib.photo.reader import UnreadablePhoto
from flowerlib.runtime import cache, workers
from flowerlib.runtime.fingerprint import one_look
from flowerlib.segmentation.whole import Whole
from flowerlib.stage import Codebook, Decision, Feature, Method, Stage
from flowerlib.training.calibration import Calibration, calibrate
from flowerlib.training.evening import Evening, even_out
from flowerlib.training.lesson import Lesson, marks_of
from flowerlib.training.limits import check_training_size
from flowerlib.training.sureness import Sureness, Typicality, has_subject, set_bar
from flowerlib.twins import find_twins, twin_groups

BATCH = 64
SCREEN = Feature("subject", has_subject, UnitLength(), "linear", 0)


@dataclass(frozen=True, eq=False)
class Answer:
    """A photo's probabilities, and its `margin` over the bar; None from a model of format 1."""

    probabilities: Array
    margin: float | None

    @property
    def sure(self) -> bool | None:
        """Whether the photo is as like its most probable class as most of that class's are."""
        return None if self.margin is None else self.margin >= 0


@dataclass(frozen=True, eq=False)
class History(Stage):
    """How a model came about. The three counts are per class."""

    version: str
    seed: int
    photos: Array
    held_out: Array
    recognised: Array
    marks: Array  # the training photos' `marks_of`


@dataclass(frozen=True, eq=False)
class Model(Stage):
    """All that predicting needs. Codebooks, references and widths come one per feature."""

    method: Method
    classes: tuple[Any, ...]  # sorted
    codebooks: tuple[Codebook, ...]
    references: tuple[Array, ...]  # what a photo's vectors are compared with
    widths: tuple[float, ...]
    decision: Decision
    calibration: Calibration
    evening: Evening | None = None  # files of format 1 lack these three
    sureness: Sureness | None = None
    history: History | None = None

    @staticmethod
    @one_look()
    def fit(
        method: Method,
        photos: Sequence[Photo],
        labels: Sequence[Any] | Array,
        seed: int = 0,
        groups: Array | None = None,
    ) -> "Model":
        """Train on photos and their classes. `groups` saves the search for twins among them."""
        check_training_size(len(photos))
        check_at_least("the seed", seed, 0)
        if len(photos) != len(labels):
            raise FlowerError(f"{len(photos)} photos have {len(labels)} labels: give one each")
        check_at_least("the number of classes", len(np.unique(labels)), 2)  # before any is read
        groups = twin_groups(len(photos), find_twins(photos)) if groups is None else groups
        return Model.learn(method, Lesson.of(photos, labels, groups, seed))

    @staticmethod
    def learn(method: Method, lesson: Lesson) -> "Model":
        """Train on photos that are in order already."""
        method = method.seeded(lesson.seed)
        # The cache's key does not tell a folder of weights from its copy.
        fitted = _fit(method, replace(lesson, classes=()), _version())
        return replace(fitted, method=method, classes=lesson.classes)

    def probabilities(self, photos: Sequence[Photo], use_cache: bool = False) -> Array:
        """Return (photos, classes) probabilities, or raise for the first unreadable photo."""
        rows = [answer.probabilities for answer in readable(self.answers(photos, use_cache))]
        return np.reshape(rows, (-1, len(self.classes)))

    def answers(
        self, photos: Sequence[Photo], use_cache: bool = False
    ) -> Iterator[Answer | UnreadablePhoto]:
        """Yield each photo's answer, or the reason why it has none."""
        method = replace(self.method, features=(*self.method.features, SCREEN))  # one decoding
        encode = partial(_encode, method, (*self.codebooks, UnitLength()), use_cache)
        encoded = workers.each(encode, photos, "Naming", per_photo=True)
        while batch := list(islice(encoded, BATCH)):
            read = [vectors for vectors in batch if isinstance(vectors, list)]
            matrices = [np.stack(feature) for feature in zip(*read, strict=True)]
            rows = iter(self.judge(self.kernel(matrices[:-1]), matrices[-1][:, 0]) if read else ())
            yield from (next(rows) if isinstance(each, list) else each for each in batch)

    def kernel(self, vectors: Sequence[Array]) -> Array:
        """Return the photos' likeness to the references, from a matrix of vectors per feature."""
        if [own.shape[1] for own in vectors] != [known.shape[1] for known in self.references]:
            raise FlowerError("the model's features do not fit its arrays: train it again")
        parts = zip(self.method.features, vectors, self.references, self.widths, strict=True)
        each = (kernels.kernel(f.kernel, own, known, width) for f, own, known, width in parts)
        return pipeline.combine(self.method, each)

    def judge(self, kernel: Array, with_subject: Array) -> list[Answer]:
        """Return an answer for each row of a kernel."""
        scores = self.decision.scores(kernel)
        scores = self.evening(scores) if self.evening else scores
        margins: list[Any] = [None] * len(scores)
        if self.sureness:
            found = self.sureness.margins(scores, _one(kernel))
            margins = np.where(with_subject, found, -np.inf).tolist()
        probabilities = self.calibration.probabilities(scores)
        if not np.isfinite(probabilities).all():
            raise FlowerError("the model's scores are not numbers: train it again")
        return list(map(Answer, probabilities, margins))


def readable(answers: Iterable[Answer | UnreadablePhoto]) -> Iterator[Answer]:
    """Pass answers on, and raise for the first unreadable photo."""
    for answer in answers:
        if isinstance(answer, UnreadablePhoto):
            raise answer
        yield answer


def subjects(method: Method, photos: Sequence[Photo]) -> Array:
    """Say which photos show anything at all."""
    screening = replace(method, segmenter=Whole(), features=(SCREEN,))
    return pipeline.encode(screening, [UnitLength()], photos)[0][:, 0]


def _one(kernel: Array) -> Array:
    """Some classifiers take the features' kernels apart."""
    return kernel.mean(axis=2) if kernel.ndim == 3 else kernel


def _encode(
    method: Method, codebooks: Sequence[Codebook], use_cache: bool, photo: Photo
) -> list[Array] | UnreadablePhoto:
    try:
        return pipeline.encode_photo(method, codebooks, photo, use_cache)
    except UnreadablePhoto as error:
        return error


def _version() -> str:
    from importlib.metadata import version

    return version("flowerlib")


@cache.cached
def _fit(method: Method, lesson: Lesson, version: str) -> Model:
    """`version` is only part of the key, since the model records it."""
    codebooks = pipeline.learn_codebooks(method, lesson.photos, lesson.seed)
    references = pipeline.encode(method, codebooks, lesson.photos)
    return from_vectors(method, lesson, codebooks, references)


def from_vectors(
    method: Method, lesson: Lesson, codebooks: Sequence[Codebook], references: Sequence[Array]
) -> Model:
    """Fit all that follows the codebooks, given the training photos' vectors."""
    photos, labels, fold_of = lesson.photos, lesson.labels, lesson.fold_of
    widths = []

    def kernel_of(feature: Feature, vectors: Array) -> Array:
        kernel, width = pipeline.feature_kernel(feature, vectors, len(photos))
        widths.append(width)
        return kernel

    kernel = pipeline.combine(method, map(kernel_of, method.features, references))
    decision = method.classifier.fit(kernel, labels)
    typicality = Typicality().fit(_one(kernel), labels)
    count = labels.max() + 1
    if isinstance(decision, Linear) and all(f.kernel == "linear" for f in method.features):
        # Σ αᵢ (xᵢ · x) = (Σ αᵢ xᵢ) · x: two vectors per class stand for all the training photos.
        both = np.hstack([decision.coefficients, typicality.coefficients])
        references = [both.T @ vectors for vectors in references]
        first, second = np.hsplit(np.eye(2 * count, dtype=np.float32), 2)
        decision, typicality = Linear(first, decision.intercepts), Linear(second, np.zeros(count))

    # All that follows is fitted on scores of photos that their classifier had not seen.
    scores = held_out_scores(method.classifier, kernel, labels, fold_of)
    evening = even_out(scores, labels)
    scores = evening(scores)
    usable = np.isfinite(scores[np.arange(len(labels)), labels])
    typical = held_out_scores(Typicality(), _one(kernel), labels, fold_of)
    right = usable & (scores.argmax(axis=1) == labels)
    counts = (np.bincount(own, minlength=count) for own in (labels, labels[usable], labels[right]))
    return Model(
        method,
        lesson.classes,
        tuple(codebooks),
        tuple(references),
        tuple(widths),
        decision,
        calibrate(scores, labels),
        evening,
        set_bar(typicality, scores[usable], typical[usable]),
        History(_version(), lesson.seed, *counts, marks=marks_of(photos)),  # type: ignore[misc]
    )
