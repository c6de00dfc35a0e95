from dataclasses import dataclass

import numpy as np
import pytest

from flowerlib import pipeline
from flowerlib.methods import FISHER
from flowerlib.stage import Stage
from flowerlib.training import rounds
from flowerlib.training.rounds import Round, vectors_in_turn

SMALL = FISHER.but(size=96, count=60, words=2, dimensions=4, sample=240)


@pytest.mark.parametrize("room", [1, 80, 1000])
def test_rounds_that_share_a_pass_get_the_vectors_that_they_get_alone(
    split, room, monkeypatch, tmp_path, empty_cache
):
    monkeypatch.setattr(rounds, "MOST_VECTORS", room)
    photos = split.train.photos[::3]
    plan = [Round(photos[:4], photos[::-1], 0), Round(photos[2:6], photos[:3] * 2, 0)]
    plan.append(Round(photos[:4], photos[1:], 1))
    together = list(vectors_in_turn(SMALL, plan))
    monkeypatch.setenv("FLOWERLIB_CACHE", str(tmp_path / "other"))
    for found, each in zip(together, plan, strict=True):
        assert np.array_equal(np.hstack(found), np.hstack(pipeline.vectors(SMALL, *each)))


def test_each_photo_is_read_once_to_learn_and_once_to_encode(split):
    read = []

    def everything(scene):
        read.append(scene.photo)
        return scene.gray >= 0

    photos = split.train.photos[:6]
    folds = [Round(photos[:n] + photos[n + 2 :], photos, 0) for n in (0, 2, 4)]
    assert len(list(vectors_in_turn(SMALL.but(segmenter=everything), folds))) == 3
    assert [read.count(photo) for photo in photos] == [2] * 6


@dataclass(frozen=True)
class Stripe(Stage):
    seed: int | None = None

    def seeded(self, seed):
        return Stripe(seed)

    def __call__(self, scene):
        return np.indices(scene.gray.shape)[0] // 30 == self.seed


@pytest.mark.parametrize("seeds", [(1, 1), (1, 2)])
def test_a_segmenter_gets_its_round_s_seed(split, seeds):
    method, photos = SMALL.but(segmenter=Stripe()), split.train.photos[:3]
    plan = [Round(photos, photos, seed) for seed in seeds]
    for found, each in zip(vectors_in_turn(method, plan), plan, strict=True):
        assert np.array_equal(np.hstack(found), np.hstack(pipeline.vectors(method, *each)))
