"""How well a method does on someone's photos: by cross-validation, or on a test folder."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from flowerlib.arrays import Array, Labels
from flowerlib.errors import FlowerError, check_at_least
from flowerlib.photo import Photo
from flowerlib.photo.collection import Collection
from flowerlib.runtime import cache
from flowerlib.runtime.fingerprint import one_look
from flowerlib.stage import Method
from flowerlib.training.lesson import Lesson, deal, marks_of
from flowerlib.training.model import Answer, Model, from_vectors, readable, subjects
from flowerlib.training.rounds import Round, vectors_in_turn
from flowerlib.training.scores import average_rate, confusion_counts
from flowerlib.twins import find_twins, find_twins_in_each, twin_groups

NEVER_HELD_OUT = -1
MISFILED_ODDS = 3  # by which another class must beat a photo's own before its label is doubted


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What was predicted for each scored photo by a model that had not seen it."""

    classes: tuple[str, ...]
    photos: tuple[Photo, ...]  # the training photos, then any test photos
    labels: Labels
    training: int  # how many of them are training photos; none, if a saved model is scored
    twins: list[tuple[int, int]]
    fold_of: Array
    probabilities: Array  # (scored photos, classes)
    sure: Array | None  # (scored photos,); None from a model of format 1
    trained_on: tuple[int, ...] = ()  # the positions of a saved model's own training photos

    @property
    def cross_validated(self) -> bool:
        """Whether the scored photos are the training photos, fold by fold."""
        return self.training == len(self.photos)

    @property
    def scored(self) -> Array:
        """The positions of the photos that were scored."""
        return np.flatnonzero(self.fold_of != NEVER_HELD_OUT)

    @property
    def truth(self) -> Labels:
        """The class of each scored photo."""
        return self.labels[self.scored]

    @property
    def predicted(self) -> Labels:
        """The most probable class of each scored photo."""
        return self.probabilities.argmax(axis=1)

    @property
    def rate(self) -> float:
        """The ARR in %."""
        return average_rate(self.truth, self.predicted)

    @property
    def confusion(self) -> Array:
        """Counts of photos: (true class, predicted class)."""
        return confusion_counts(self.truth, self.predicted, len(self.classes))

    @property
    def mistakes(self) -> Array:
        """The rows, among the scored photos, of the mistakes: the most confident first."""
        rows = np.argsort(-self.probabilities.max(axis=1), kind="stable")
        return rows[(self.predicted != self.truth)[rows]]

    @property
    def misfiled(self) -> Array:
        """The rows of the photos that another class claims strongly: the strongest claim first."""
        own = self.probabilities[np.arange(len(self.truth)), self.truth]
        odds = self.probabilities.max(axis=1) / np.maximum(own, 1e-12)
        return np.argsort(-odds, kind="stable")[: np.sum(odds > MISFILED_ODDS)]

    @property
    def shared_twins(self) -> list[tuple[int, int]]:
        """The twins that are one training photo and one test photo."""
        return [(i, j) for i, j in self.twins if i < self.training <= j]

    @property
    def conflicting_twins(self) -> list[tuple[int, int]]:
        """The twins that are filed under two classes."""
        return [(i, j) for i, j in self.twins if self.labels[i] != self.labels[j]]

    @property
    def unseen(self) -> Array:
        """The rows of the scored photos that have no twin among the training photos."""
        groups = twin_groups(len(self.photos), self.twins)
        seen = groups[[*range(self.training), *self.trained_on]]
        return np.flatnonzero(~np.isin(groups[self.scored], seen))


@one_look()
def evaluate(
    method: Method, training: Collection, test: Collection | None = None, seed: int = 0
) -> Evaluation:
    """Score `test`, or without it every training photo, in folds that never part twins.

    Each fold learns everything afresh, its vocabularies too.
    """
    check_at_least("the seed", seed, 0)
    photos = training.photos + (test.photos if test else ())
    labels = np.concatenate([training.labels, test.labels]) if test else training.labels
    # Test photos have no say in the groups, so the model is the one that `train` would make.
    twins = find_twins_in_each([training.photos, photos] if test else [photos])
    groups = twin_groups(len(training), twins[0])
    if test:
        fold_of = np.repeat([NEVER_HELD_OUT, 0], [len(training), len(test)])
    else:
        fold_of = _folds(training, groups, seed)
    found = _held_out(method, photos, len(training.classes), labels, groups, fold_of, seed)
    return Evaluation(training.classes, photos, labels, len(training), twins[-1], fold_of, *found)


@one_look()
def evaluate_model(model: Model, test: Collection) -> Evaluation:
    """Score a trained model on photos of its classes."""
    answers = list(readable(model.answers(test.photos)))
    probabilities = np.array([answer.probabilities for answer in answers])
    sure = np.array([answer.sure for answer in answers]) if model.sureness else None
    twins, one_fold = find_twins(test.photos), np.zeros(len(test), int)
    found = Evaluation(
        test.classes, test.photos, test.labels, 0, twins, one_fold, probabilities, sure
    )
    seen = np.isin(marks_of(test.photos), model.history.marks if model.history else [])
    return replace(found, trained_on=tuple(np.flatnonzero(seen).tolist()))


def _folds(training: Collection, groups: Array, seed: int) -> Array:
    """A class with one distinct photo stays in training: held out, it could only be missed."""
    labels = training.labels
    distinct = np.bincount(np.unique([labels, groups], axis=1)[0])
    needed = np.isin(groups, groups[distinct[labels] < 2])
    if needed.all():
        raise FlowerError(
            "no class has two different photos, so none can be held out: "
            "add photos, or give a test folder"
        )
    return np.where(needed, NEVER_HELD_OUT, deal(training.photos, labels, groups, seed)[1])


@cache.cached
def _held_out(
    method: Method,
    photos: tuple[Photo, ...],
    classes: int,
    labels: Labels,
    groups: Array,
    fold_of: Array,
    seed: int,
) -> tuple[Array, Array]:
    probabilities, sure = np.zeros((len(photos), classes)), np.zeros(len(photos), bool)
    for held, known, answers in _by_fold(
        method.seeded(seed), photos, labels, groups, fold_of, seed
    ):
        for row, answer in zip(held, answers, strict=True):
            probabilities[row, known], sure[row] = answer.probabilities, answer.sure
    return probabilities[fold_of != NEVER_HELD_OUT], sure[fold_of != NEVER_HELD_OUT]


def _by_fold(
    method: Method,
    photos: tuple[Photo, ...],
    labels: Labels,
    groups: Array,
    fold_of: Array,
    seed: int,
) -> Iterator[tuple[Array, tuple[int, ...], Iterable[Answer]]]:
    """Yield each fold's positions, the classes of the other photos, and their model's answers."""
    held = [np.flatnonzero(fold_of == fold) for fold in np.setdiff1d(fold_of, NEVER_HELD_OUT)]
    tested = [[photos[index] for index in own] for own in held]
    kept = [np.setdiff1d(np.arange(len(photos)), own) for own in held]
    lessons = [Lesson.of([photos[i] for i in own], labels[own], groups[own], seed) for own in kept]
    if len(held) == 1:  # a test folder may be too large to hold its vectors
        model = Model.learn(method, lessons[0])
        yield held[0], model.classes, readable(model.answers(tested[0], use_cache=True))
        return
    with_subject = subjects(method, photos)
    rounds = [
        Round(one.photos, one.photos + own, seed) for one, own in zip(lessons, tested, strict=True)
    ]
    in_turn = vectors_in_turn(method, rounds)
    for own, lesson in zip(held, lessons, strict=True):
        training, others = zip(
            *(np.split(m, [len(lesson.photos)]) for m in next(in_turn)), strict=True
        )
        model = from_vectors(method, lesson, (), training)
        yield own, model.classes, model.judge(model.kernel(others), with_subject[own])
        del training, others, model  # before the next fold's are made
