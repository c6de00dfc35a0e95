"""Vectors for several splits or folds of the same photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from flowerlib import pipeline
from flowerlib.arrays import Array
from flowerlib.photo import Photo
from flowerlib.stage import Feature, Method

MOST_ROWS = 4000  # vectors held at once: a gigabyte of fisher's
MOST_ROUNDS = 5  # and a sample for each round


class Round(NamedTuple):
    """The photos that the codebooks learn from, and those to encode."""

    training: Sequence[Photo]
    photos: Sequence[Photo]
    seed: int


def vectors_in_turn(method: Method, rounds: Sequence[Round]) -> Iterator[list[Array]]:
    """Yield each round's `pipeline.vectors`.

    Where the cache keeps neither descriptors nor vectors, several rounds are encoded in one
    pass over the photos, so that each is described once and not once per round.
    """
    stages = [stage for f in method.features for stage in (f.describer, f.encoder)]
    if any(getattr(stage, "stored", True) for stage in stages):
        yield from (pipeline.vectors(method, *each) for each in rounds)
        return
    largest = max((len(each.photos) for each in rounds), default=1)
    together = min(max(MOST_ROWS // largest, 1), MOST_ROUNDS)
    for start in range(0, len(rounds), together):
        matrices = _in_one_pass(method, rounds[start : start + together])
        while matrices:  # popped, so that a finished round's memory is free
            yield [matrices.pop(0) for _ in method.features]


def _in_one_pass(method: Method, rounds: Sequence[Round]) -> list[Array]:
    drawn: pipeline.Draws = {}
    features: list[Feature] = []
    codebooks, lists = [], []
    for training, photos, seed in rounds:
        features += method.seeded(seed).features
        codebooks += pipeline.learn_codebooks(method, training, seed, drawn)
        lists += [photos] * len(method.features)
    drawn.clear()
    return pipeline.encode_lists(replace(method, features=tuple(features)), codebooks, lists)
