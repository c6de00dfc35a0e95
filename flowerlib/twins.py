"""Twins: the same photo twice, re-encoded, scaled, stretched, cropped or mirrored.

Colour histograms and thumbnails give each photo a short list. Matched ORB keypoints then say how
to lay one photo over the other, and the overlaid pixels decide.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import cv2
import numpy as np

from flowerlib.arrays import Array, Image, unit_length
from flowerlib.photo import Photo
from flowerlib.photo.reader import read_at_size
from flowerlib.runtime import cache, workers
from flowerlib.runtime.fingerprint import fingerprint

SIZE = 120  # shorter side in pixels; a JPEG decodes this small in under a millisecond
BY_COLOUR, BY_LAYOUT = 3, 1  # the lengths of a photo's two short lists
MAX_BITS = 56  # of 256, by which the descriptors of matching keypoints may differ
MIN_MATCHES = 8
MIN_SHARED = 0.25  # of the smaller photo's area
SAME_LAYOUT = 0.95  # the correlation of two thumbnails
MIN_CORRELATION = 0.8  # second shots of one plant mostly stay below this


@dataclass(frozen=True, eq=False)
class _View:
    """A grey picture with its keypoints, (N, 2), and their binary descriptors."""

    gray: Image
    points: Array
    descriptors: Array


@dataclass(frozen=True, eq=False)
class _Sketch:
    """All that is kept of a photo."""

    colours: Array
    layout: Array
    plain: _View
    mirrored: _View


def find_twins(photos: Sequence[Photo]) -> list[tuple[int, int]]:
    """Return the positions (i, j), i < j, of the photos that are twins, in order."""
    return find_twins_in_each([photos])[0]


def find_twins_in_each(lists: Sequence[Sequence[Photo]]) -> list[list[tuple[int, int]]]:
    """Return `find_twins` of each list. What the lists share is sketched and matched once."""

    def search(missing: list[list[Photo]]) -> list[list[tuple[int, int]]]:
        photos = list(dict.fromkeys(photo for own in missing if len(own) > 1 for photo in own))
        drawn = workers.each(_sketch, photos, "Sketching", per_photo=True)
        sketches, likeness = dict(zip(photos, drawn, strict=True)), lru_cache(None)(_likeness)
        return [_find([sketches[p] for p in own], likeness) if own[1:] else [] for own in missing]

    # Matching is not quite symmetric, so the photos meet in an order that their content decides.
    orders = [
        sorted(range(len(own)), key=[p.content_key() for p in own].__getitem__) for own in lists
    ]
    ordered = [[own[index] for index in order] for own, order in zip(lists, orders, strict=True)]
    found = cache.fetch_each(ordered, partial(fingerprint, find_twins_in_each), search)
    return [
        sorted((min(order[i], order[j]), max(order[i], order[j])) for i, j in pairs)
        for order, pairs in zip(orders, found, strict=True)
    ]


def _find(
    sketches: list[_Sketch], likeness: Callable[[_Sketch, _Sketch], float]
) -> list[tuple[int, int]]:
    colours = np.array([sketch.colours for sketch in sketches])
    layouts = np.array([sketch.layout for sketch in sketches])

    def confirm(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(i, j) for i, j in pairs if likeness(sketches[i], sketches[j]) > MIN_CORRELATION]

    twins: list[tuple[int, int]] = []
    tried: set[tuple[int, int]] = set()
    groups = asking = np.arange(len(sketches))
    while len(asking):  # many copies fill each other's short lists, so they ask again, further out
        listed = _short_list(colours, asking, groups, BY_COLOUR)
        listed |= _short_list(layouts, asking, groups, BY_LAYOUT)
        new = sorted(listed - tried)
        tried |= listed
        batches = [new[start : start + 50] for start in range(0, len(new), 50)]
        found = [pair for part in workers.each(confirm, batches, "Finding twins") for pair in part]
        twins += found
        groups = twin_groups(len(sketches), twins)
        grown = np.isin(groups, [groups[first] for first, _ in found])
        asking = np.flatnonzero(grown & (np.bincount(groups)[groups] > 2))
    return twins


def twin_groups(count: int, pairs: Iterable[tuple[int, int]]) -> Array:
    """Give each of `count` photos a group: the first position among it and its twins' twins."""
    groups = np.arange(count)
    for pair in pairs:
        low, high = sorted(groups[list(pair)])
        groups[groups == high] = low
    return groups


def _sketch(photo: Photo) -> _Sketch:
    rgb = read_at_size(photo.source, SIZE)[0]
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    colours = cv2.calcHist([rgb], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3) ** 0.25
    layout = cv2.resize(gray, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
    summaries = unit_length(colours.ravel()), unit_length((layout - layout.mean()).ravel())
    return _Sketch(*summaries, _view(gray), _view(gray[:, ::-1]))


def _view(gray: Image) -> _View:
    orb = cv2.ORB.create(160, 1.25, 4, edgeThreshold=14, patchSize=19, fastThreshold=8)
    keypoints, descriptors = orb.detectAndCompute(gray, None)
    return _View(gray, np.array([point.pt for point in keypoints], np.float32), descriptors)


def _short_list(vectors: Array, asking: Array, groups: Array, length: int) -> set[tuple[int, int]]:
    """Pair each `asking` unit vector with the `length` nearest outside its own group."""
    length, pairs = min(length, len(vectors) - 1), set()
    for start in range(0, len(asking), 512):
        rows = asking[start : start + 512]
        distances = -vectors[rows] @ vectors.T
        distances[groups[rows, None] == groups] = np.inf
        nearest = np.argpartition(distances, length - 1)[:, :length].tolist()
        for i, others in zip(rows.tolist(), nearest, strict=True):
            pairs |= {(min(i, j), max(i, j)) for j in others if groups[i] != groups[j]}
    return pairs


def _likeness(first: _Sketch, second: _Sketch) -> float:
    if np.array_equal(first.plain.gray, second.plain.gray):  # even if it has no keypoints
        return float(first.colours @ second.colours)
    views = second.plain, second.mirrored
    likeness = max(_overlay(first.plain, view) for view in views)
    for view, layout in zip(
        views, (second.layout, second.layout.reshape(16, 16)[:, ::-1]), strict=True
    ):
        if first.layout @ layout.ravel() > SAME_LAYOUT:
            likeness = max(likeness, _frame_on_frame(first.plain.gray, view.gray))
    return likeness


def _frame_on_frame(first: Image, second: Image) -> float:
    """Return the correlation of two pictures stretched to one square, which keypoints cannot do."""
    squares = (
        cv2.resize(gray, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for gray in (first, second)
    )
    one, other = (unit_length(_detail(square).ravel()) for square in squares)
    return float(one @ other)


def _overlay(first: _View, second: _View) -> float:
    """Return the correlation of two pictures once aligned, or 0 if they cannot be."""
    if min(len(first.points), len(second.points)) < MIN_MATCHES:
        return 0
    bits, partners = cv2.batchDistance(
        first.descriptors, second.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=1
    )
    close = np.flatnonzero(bits <= MAX_BITS)
    matched, unique = np.unique(partners[close].astype(np.intp), return_index=True)
    if len(matched) < MIN_MATCHES:
        return 0
    move, agreeing = cv2.estimateAffinePartial2D(  # RANSAC, which OpenCV seeds alike every time
        first.points[close[unique]], second.points[matched], ransacReprojThreshold=2, maxIters=100
    )
    if move is None or agreeing.sum() < MIN_MATCHES:
        return 0
    shape, zoom = second.gray.shape[::-1], np.hypot(*move[0, :2])
    shared = cv2.warpAffine(np.ones_like(first.gray), move, shape).astype(bool)
    if not 0.3 < zoom < 3 or shared.mean() < MIN_SHARED * min(zoom**2, 1):
        return 0
    laid = cv2.warpAffine(first.gray, move, shape, borderMode=cv2.BORDER_REPLICATE)
    one, other = (_detail(gray)[shared] for gray in (laid, second.gray))
    return float(unit_length(one) @ unit_length(other))


def _detail(gray: Image) -> Array:
    """Drop the noise, and the broad shading that any two photos of one flower share."""
    gray = gray.astype(np.float32)
    return cv2.GaussianBlur(gray, (0, 0), 1.2) - cv2.blur(gray, (13, 13))
