from dataclasses import dataclass, replace

import numpy as np
import pytest

from flowerlib import pipeline
from flowerlib.classifiers import Ridge
from flowerlib.datasets.drawn import draw
from flowerlib.errors import FlowerError
from flowerlib.methods import FISHER, PAPER
from flowerlib.photo import Photo
from flowerlib.photo.collection import Collection
from flowerlib.training.evaluation import evaluate
from flowerlib.training.model import Model
from flowerlib.training.summary import of_evaluation

SMALL = PAPER.only("lab").but(size=128, words=20)
GOLD, LILAC, CORAL = ([draw(label, seed)[0] for seed in range(7)] for label in (0, 2, 4))


def collection(*pictures):
    labels = np.repeat(range(len(pictures)), [len(own) for own in pictures])
    photos = tuple(Photo(picture) for own in pictures for picture in own)
    return Collection(photos, labels, ("gold", "lilac", "coral"), np.arange(len(labels)))


def test_no_photo_is_scored_by_a_model_that_saw_it_or_its_twin(monkeypatch):
    photos = collection([*GOLD[:4], GOLD[0][:, ::-1]], [*LILAC[:3], LILAC[1][15:, 20:]], CORAL[:2])
    seen, learn = [], pipeline.learn_codebooks
    monkeypatch.setattr(pipeline, "learn_codebooks", lambda *a: seen.append(a[1]) or learn(*a))
    found = evaluate(SMALL, photos)
    assert found.twins == [(0, 4), (6, 8)] and len(found.scored) == 11 and found.rate > 80
    twin_of = {0: 4, 4: 0, 6: 8, 8: 6}
    for index, fold in enumerate(found.fold_of):
        assert photos.photos[index] not in seen[fold]
        assert photos.photos[twin_of.get(index, index)] not in seen[fold]


def test_a_class_of_one_distinct_photo_is_trained_on_but_not_scored():
    found = evaluate(SMALL, collection(GOLD[:2], [LILAC[0], LILAC[0][:, ::-1]], CORAL[:3]))
    assert found.scored.tolist() == [0, 1, 4, 5, 6]
    assert [row["rate"] is None for row in of_evaluation(found)["classes"]] == [False, True, False]
    assert found.probabilities.min() > 0
    with pytest.raises(FlowerError, match="none can be held out"):
        evaluate(SMALL, collection(GOLD[:1], LILAC[:1], CORAL[:1]))


def test_a_test_folder_with_a_shared_and_a_mislabelled_twin():
    training = collection(GOLD[:4], LILAC[:4], CORAL[:4])
    test = collection([GOLD[4], GOLD[0][10:], LILAC[2][:, ::-1]], LILAC[4:5])
    found = evaluate(SMALL, training, test)
    assert (found.shared_twins, found.conflicting_twins) == ([(0, 13), (6, 14)], [(6, 14)])
    assert found.confusion.tolist() == [[2, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert found.rate == pytest.approx(100 * (2 / 3 + 1) / 2)
    assert of_evaluation(found)["arr_without_shared_twins"] == 100
    assert found.mistakes.tolist() == found.misfiled.tolist() == [2]

    relabelled = evaluate(SMALL, training, replace(test, labels=np.array([2, 1, 1, 0])))
    assert np.array_equal(relabelled.probabilities, found.probabilities)
    assert of_evaluation(evaluate(SMALL, training, training))["arr_without_shared_twins"] is None


def test_the_order_of_the_photos_changes_nothing():
    photos = collection([*GOLD[:4], GOLD[0][:, ::-1]], LILAC[:4], CORAL[:3])
    order = np.random.default_rng(0).permutation(len(photos))
    found, shuffled = evaluate(SMALL, photos), evaluate(SMALL, photos.take(order))
    assert np.array_equal(shuffled.fold_of, found.fold_of[order])
    assert shuffled.probabilities == pytest.approx(found.probabilities[order], abs=1e-5)
    assert np.array_equal(shuffled.sure, found.sure[order])


def test_misfiled_photos_head_the_list():
    gold, lilac, coral = ([draw(label, seed)[0] for seed in range(15)] for label in (0, 2, 4))
    found = evaluate(SMALL, collection([*gold[1:], coral[0]], lilac, [gold[0], *coral[1:]]))
    assert sorted(found.misfiled[:2]) == [14, 30]


@dataclass(frozen=True)
class Leaning(Ridge):
    seed: int | None = None

    def seeded(self, seed):
        return replace(self, seed=seed)

    def fit(self, kernel, labels):
        return Ridge(penalty=self.seed).fit(kernel, labels)


@pytest.mark.parametrize("method", [SMALL, FISHER.but(size=96, count=60, words=2, dimensions=4)])
def test_each_fold_is_named_as_by_a_model_trained_on_the_others(method):
    method, photos = method.but(classifier=Leaning()), collection(GOLD[:4], LILAC[:3], CORAL[:2])
    found = evaluate(method, photos, seed=3)
    for fold in set(found.fold_of):
        kept, held = (
            photos.take(np.flatnonzero(own))
            for own in (found.fold_of != fold, found.fold_of == fold)
        )
        expected = Model.fit(method, kept.photos, kept.labels, 3).probabilities(held.photos)
        np.testing.assert_allclose(found.probabilities[found.fold_of == fold], expected, atol=1e-3)
