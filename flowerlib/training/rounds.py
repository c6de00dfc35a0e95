"""Vectors for several splits or folds of the same photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from flowerlib import pipeline
from flowerlib.arrays import Array
from flowerlib.photo import Photo
from flowerlib.runtime import workers
from flowerlib.stage import Method

MOST_VECTORS = 16_000  # held at once: a gigabyte of fisher's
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
    if len(rounds) < 2 or any(getattr(stage, "stored", True) for stage in stages):
        yield from (pipeline.vectors(method, *each) for each in rounds)
        return
    largest = max(len(each.photos) for each in rounds)
    same_masks = len({method.seeded(each.seed).segmenter for each in rounds}) == 1
    fitting = MOST_VECTORS // (largest * len(method.features))
    together = min(max(fitting, 1), MOST_ROUNDS) if same_masks else 1
    for start in range(0, len(rounds), together):
        matrices = _in_one_pass(method, rounds[start : start + together])
        while matrices:  # popped, so that a finished round's memory is free
            yield [matrices.pop(0) for _ in method.features]


def _in_one_pass(method: Method, rounds: Sequence[Round]) -> list[Array]:
    """Return a matrix for each round and feature, in that order."""
    drawn: pipeline.Draws = {}
    learned = [pipeline.learn_codebooks(method, one.training, one.seed, drawn) for one in rounds]
    drawn.clear()
    seeded = [method.seeded(one.seed) for one in rounds]
    places: dict[Photo, list[tuple[int, int]]] = {}  # the rounds that a photo is in, and its rows
    for index, one in enumerate(rounds):
        for row, photo in enumerate(one.photos):
            places.setdefault(photo, []).append((index, row))

    def encode(job: tuple[Photo, list[tuple[int, int]]]) -> list[Array]:
        photo, own = job
        features = tuple(feature for index, _ in own for feature in seeded[index].features)
        codebooks = [codebook for index, _ in own for codebook in learned[index]]
        return pipeline.encode_photo(replace(seeded[0], features=features), codebooks, photo)

    matrices: dict[tuple[int, int], Array] = {}
    encoded = workers.each(encode, list(places.items()), "Encoding", per_photo=True)
    for own, vectors in zip(places.values(), encoded, strict=True):
        cells = product(own, range(len(method.features)))
        for ((index, row), column), vector in zip(cells, vectors, strict=True):
            if (index, column) not in matrices:
                shape = len(rounds[index].photos), len(vector)
                matrices[index, column] = np.empty(shape, np.float32)
            matrices[index, column][row] = vector
    return [matrices[name] for name in sorted(matrices)]
