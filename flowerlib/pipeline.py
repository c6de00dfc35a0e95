"""The one way through a method, for the book, the estimator and the commands alike.

photo → mask → descriptors → vector → kernel → class
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from flowerlib import kernels
from flowerlib.arrays import Array, Descriptors, Labels
from flowerlib.errors import FlowerError
from flowerlib.photo import Photo, content_order
from flowerlib.runtime import cache, workers
from flowerlib.runtime.fingerprint import NO_KEY, fingerprint
from flowerlib.scene import Scene
from flowerlib.stage import Classifier, Codebook, Feature, Method

SAMPLED_PHOTOS = 400  # codebooks learn from at most this many of the training photos,
DENSE_PHOTOS = 250  # or from these, where the descriptors are too many to store
STORED_PHOTOS = 2500  # the descriptors of more photos would only push these out of the cache
Draws = dict[Any, dict[Any, list[Descriptors]]]  # what each photo has given to a sample


# photo → mask


def scene_of(method: Method, photo: Photo, use_cache: bool = True) -> Scene:
    """Decode a photo at the method's working size, and find the flower in it."""
    return Scene(photo, method.segmenter, method.size, use_cache)


# mask → descriptors


def describe(method: Method, photo: Photo, use_cache: bool = True) -> list[Descriptors]:
    """Return one photo's (N, D) descriptors for each feature."""

    def compute(features: list[Feature]) -> list[Descriptors]:
        scene = scene_of(method, photo, use_cache)
        return [feature.describe(scene) for feature in features]

    def key(feature: Feature) -> str:
        stored = getattr(feature.describer, "stored", True)
        return cache.of_one_photo(fingerprint(inputs, feature.describer)) if stored else NO_KEY

    view = method.size, method.segmenter
    inputs = fingerprint(describe, Feature, photo, view) if use_cache else NO_KEY
    distinct = {feature.describer: feature for feature in method.features}
    found = dict(zip(distinct, cache.fetch_each([*distinct.values()], key, compute), strict=True))
    return [found[feature.describer] for feature in method.features]


# descriptors → vector


def sample_descriptors(
    method: Method, photos: Sequence[Photo], seed: int, drawn: Draws | None = None
) -> list[Descriptors]:
    """Return each feature's training sample, to which every photo gives the same share.

    One method's calls can share `drawn`, and then no photo is described twice for one share.
    """
    wanted = [(feature.describer, feature.encoder.sample) for feature in method.features]
    distinct = dict(zip(wanted, method.features, strict=True))
    method = replace(method, features=tuple(distinct.values()))
    counts = [min(_sampled_photos(feature), len(photos)) for feature in method.features]
    chosen = np.random.default_rng(seed).permutation(content_order(photos))[: max(counts)]

    def shares(place: int) -> tuple[int, ...]:
        sizes = zip((size for _, size in distinct), counts, strict=True)
        return tuple(len(range(place, size, count)) * (place < count) for size, count in sizes)

    def draw(job: tuple[Photo, tuple[int, ...]]) -> list[Descriptors]:
        photo, pairs = job[0], zip(describe(method, job[0]), job[1], strict=True)
        return [rows[photo.random(seed).permutation(len(rows))[:share]] for rows, share in pairs]

    jobs = [(photos[index], shares(place)) for place, index in enumerate(chosen)]
    known = {} if drawn is None else drawn.setdefault((seed, *distinct), {})
    new = [job for job in jobs if job not in known]
    known.update(zip(new, workers.each(draw, new, "Describing", per_photo=True), strict=True))
    per_feature, samples = zip(*(known[job] for job in jobs), strict=True), {}
    for (name, feature), parts in zip(distinct.items(), per_feature, strict=True):
        _check_lengths(feature, {part.shape[1] for part in parts})
        samples[name] = np.concatenate(parts)
    return [samples[name] for name in wanted]


def learn_codebooks(
    method: Method, training: Sequence[Photo], seed: int, drawn: Draws | None = None
) -> list[Codebook]:
    """Fit each feature's encoder on descriptors sampled from the training photos."""

    def learn(features: list[Feature]) -> list[Codebook]:
        missing = replace(method, features=tuple(features))
        jobs = list(zip(features, sample_descriptors(missing, training, seed, drawn), strict=True))
        return list(workers.each(lambda job: job[0].encoder.fit(job[1], seed), jobs, "Learning"))

    method = method.seeded(seed)
    inputs = fingerprint(learn_codebooks, training, seed)
    return cache.fetch_each(method.features, partial(_key, inputs, method), learn)


def encode_photo(
    method: Method, codebooks: Sequence[Codebook], photo: Photo, use_cache: bool = True
) -> list[Array]:
    """Return one photo's vector for each feature."""
    pairs = zip(codebooks, describe(method, photo, use_cache), strict=True)
    return [codebook.encode(descriptors) for codebook, descriptors in pairs]


def encode(method: Method, codebooks: Sequence[Codebook], photos: Sequence[Photo]) -> list[Array]:
    """Return a (photos, length) matrix for each feature. Descriptors are never all in memory."""
    one = partial(_encode_job, method, codebooks)
    jobs = [(photo, row < STORED_PHOTOS) for row, photo in enumerate(photos)]
    matrices: list[Array] = []
    for row, vectors in enumerate(workers.each(one, jobs, "Encoding", per_photo=True)):
        matrices = matrices or [np.empty((len(photos), len(v)), np.float32) for v in vectors]
        for feature, matrix, vector in zip(method.features, matrices, vectors, strict=True):
            _check_lengths(feature, {matrix.shape[1], len(vector)})
            matrix[row] = vector
    return matrices


def vectors(
    method: Method, training: Sequence[Photo], photos: Sequence[Photo], seed: int
) -> list[Array]:
    """Encode `photos` with codebooks learned from `training`."""

    def compute(features: list[Feature]) -> list[Array]:
        missing = replace(method, features=tuple(features))
        return encode(missing, learn_codebooks(missing, training, seed), photos)

    def key(feature: Feature) -> str:
        return _key(inputs, method, feature) if getattr(feature.encoder, "stored", True) else NO_KEY

    method = method.seeded(seed)
    inputs = fingerprint(vectors, training, photos, seed)
    return cache.fetch_each(method.features, key, compute)


# vector → kernel


def feature_kernel(feature: Feature, vectors: Array, count: int) -> tuple[Array, float]:
    """Return every photo's likeness to the first `count`, the training photos, and its width."""
    training, others = vectors[:count], vectors[count:]
    inner, width = kernels.training_kernel(feature.kernel, training, feature.width)
    if not len(others):
        return inner, width
    return np.vstack([inner, kernels.kernel(feature.kernel, others, training, width)]), width


def combine(method: Method, per_feature: Iterable[Array]) -> Array:
    """Return the kernels' weighted sum; or all of them, for a classifier that learns weights."""
    if getattr(method.classifier, "separate_kernels", False):
        return np.stack(list(per_feature), axis=-1)
    return kernels.weighted_sum(per_feature, [feature.weight for feature in method.features])


# kernel → class


def classify(classifier: Classifier, kernel: Array, training_labels: Labels) -> Labels:
    """Fit on a kernel's training rows, and return the class of each of its other rows."""
    count = len(training_labels)
    return classifier.fit(kernel[:count], training_labels).scores(kernel[count:]).argmax(axis=1)


def _sampled_photos(feature: Feature) -> int:
    if not feature.encoder.sample:
        return 1
    return SAMPLED_PHOTOS if getattr(feature.describer, "stored", True) else DENSE_PHOTOS


def _encode_job(
    method: Method, codebooks: Sequence[Codebook], job: tuple[Photo, bool]
) -> list[Array]:
    return encode_photo(method, codebooks, *job)


def _key(inputs: str, method: Method, feature: Feature) -> str:
    """Leave out the kernel, the weight and the classifier: they come later."""
    return fingerprint(inputs, method.size, method.segmenter, feature.describer, feature.encoder)


def _check_lengths(feature: Feature, lengths: set[int]) -> None:
    if len(lengths) > 1:
        raise FlowerError(
            f"the feature {feature.name!r} gives {min(lengths)} values for one photo and "
            f"{max(lengths)} for another: return one vector of fixed length, or (N, D) "
            "descriptors with a fixed D for the encoder Words"
        )
