"""Kernel → class scores (§2.4). Fitting needs scikit-learn or SciPy; applying needs NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flowerlib.arrays import Array, Labels
from flowerlib.errors import FlowerError, check_choice
from flowerlib.stage import Classifier, Stage

RULES = ("one-versus-one", "one-versus-rest")


@dataclass(frozen=True, eq=False)
class Linear(Stage):
    """One score per class, linear in the kernel."""

    coefficients: Array  # (training photos, classes)
    intercepts: Array  # (classes,)

    def scores(self, kernel: Array) -> Array:
        return kernel @ self.coefficients + self.intercepts


@dataclass(frozen=True, eq=False)
class Duels(Stage):
    """One SVM per pair of classes. A class scores its worst margin against any other.

    A class that wins all its duels is thus chosen, as by the usual vote, and ties do not arise.
    """

    coefficients: Array  # (training photos, classes): each photo's weight against each rival
    intercepts: Array  # (classes, classes), antisymmetric
    labels: Labels

    def scores(self, kernel: Array) -> Array:
        classes = np.arange(len(self.intercepts))
        worst = np.empty((len(kernel), len(classes)))
        members = [np.flatnonzero(self.labels == label) for label in classes]
        for start in range(0, len(kernel), 64):
            rows = kernel[start : start + 64]
            pull = np.stack([rows[:, own] @ self.coefficients[own] for own in members], axis=1)
            margins = pull - pull.transpose(0, 2, 1) + self.intercepts
            margins[:, classes, classes] = np.inf
            worst[start : start + 64] = margins.min(axis=2)
        return worst


def balancing_weights(labels: Labels) -> Array:
    """Return weights of mean 1 under which every class counts the same, as it does in ARR."""
    counts = np.bincount(labels)
    return len(labels) / (len(counts) * counts[labels])


@dataclass(frozen=True)
class Svm(Stage):
    """A support vector machine with penalty `C` and a multi-class `rule`."""

    C: float = 10
    rule: str = "one-versus-one"

    def __post_init__(self) -> None:
        check_choice("multi-class rule", self.rule, RULES)
        if not self.C > 0:
            raise FlowerError(f"the SVM's C must be above 0, not {self.C!r}")

    def fit(self, kernel: Array, labels: Labels) -> Linear | Duels:
        kernel = np.ascontiguousarray(kernel, np.float64)
        weights, count = balancing_weights(labels), labels.max() + 1
        coefficients = np.zeros((len(labels), count), np.float32)
        if self.rule == "one-versus-rest" or count == 2:
            intercepts = np.zeros(count)
            for label in range(count):
                svm = self._solve(kernel, labels == label, weights)
                coefficients[svm.support_, label] = svm.dual_coef_[0]
                intercepts[label] = svm.intercept_[0]
            return Linear(coefficients, intercepts)
        svm = self._solve(kernel, labels, weights)
        # libsvm lists each support vector's rivals in order, skipping its own class.
        rivals = np.arange(count - 1)[:, None]
        coefficients[svm.support_, rivals + (rivals >= labels[svm.support_])] = abs(svm.dual_coef_)
        upper = np.zeros((count, count))
        upper[np.triu_indices(count, 1)] = svm.intercept_
        return Duels(coefficients, upper - upper.T, labels)

    def _solve(self, kernel: Array, labels: Array, weights: Array) -> Any:
        from sklearn import config_context
        from sklearn.svm import SVC

        # A weight search fits thousands of small SVMs, and checking them takes longer than that.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return SVC(C=self.C, kernel="precomputed").fit(kernel, labels.astype(float), weights)


@dataclass(frozen=True)
class Ridge(Stage):
    """Kernel ridge regression on class indicators: one linear solve, for any number of classes."""

    penalty: float = 0.1

    def fit(self, kernel: Array, labels: Labels) -> Linear:
        from scipy.linalg import cho_factor, cho_solve

        system = np.add(kernel, 1, dtype=np.float64)  # the constant gives the intercept
        system[np.diag_indices_from(system)] += self.penalty / balancing_weights(labels)
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        coefficients = cho_solve(factor, np.eye(labels.max() + 1)[labels], check_finite=False)
        return Linear(coefficients.astype(np.float32), coefficients.sum(axis=0))


def folds(labels: Labels, count: int, seed: int, groups: Array | None = None) -> Array:
    """Deal photos into folds, class by class, keeping each group of twins in one fold."""
    groups = np.arange(len(labels)) if groups is None else groups
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(first))
    dealt = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    return (np.argsort(dealt) % count)[group_of]


def held_out_scores(classifier: Classifier, kernel: Array, labels: Labels, fold_of: Array) -> Array:
    """Score each photo by a classifier fitted on the other folds; -inf for classes it lacks."""
    scores = np.full((len(labels), labels.max() + 1), -np.inf)
    for fold in np.unique(fold_of):
        kept, held = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        present, dense = np.unique(labels[kept], return_inverse=True)
        if len(present) > 1:
            decision = classifier.fit(kernel[np.ix_(kept, kept)], dense)
            scores[np.ix_(held, present)] = decision.scores(kernel[np.ix_(held, kept)])
    return scores
