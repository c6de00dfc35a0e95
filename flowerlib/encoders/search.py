"""An exact short cut to the nearest word: most words are ruled out without being measured."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from flowerlib.arrays import Array

BLOCK = 1024  # descriptors that stay in the processor's cache while they are summed up
AXES = 0.25  # the share of the dimensions that a bound looks at
RADIUS = 2**13  # the longest centre's summary, in whole numbers; a point's may be twice that
SLACK = 0.004  # of a vector's length: more than float32's rounding can move its summary
FAR = 2**31 - 1
ROWS, LANES = 6, 16  # one tile of products, which stays in the processor's registers


class Bounded:
    """Finds the nearest of many centres from a lower bound on each distance.

    A vector is summed up by its place on the centres' first principal axes and the length of
    the rest. Two summaries are never further apart than their vectors.
    """

    def __init__(self, centres: Array) -> None:
        self.middle = centres.mean(axis=0, dtype=np.float32)
        self.centres = np.ascontiguousarray(centres - self.middle, np.float32)
        spread = self.centres.astype(float)
        spread = spread.T @ spread if len(spread) > spread.shape[1] else spread  # the smaller
        axes = np.linalg.svd(spread, full_matrices=False)[2].T
        self.axes = axes[:, : max(round(AXES * len(axes)) | 1, 3)].astype(np.float32)
        self.scale = RADIUS / (float(np.linalg.norm(self.centres, axis=1).max()) or 1)
        summaries = self._summaries(self.centres, LANES)[0].astype(np.int32)
        # |a − b|² = |b|² − 2 a·b + |a|², and the last term is the same for all centres.
        self.tiles, self.squares = in_tiles(-2 * summaries), (summaries**2).sum(1, np.int32)
        self.squares[len(centres) :] = FAR

    def nearest(self, points: Array) -> Array:
        """Return the index of each point's nearest centre; the lowest, if there is a tie."""
        found = np.empty(len(points), np.intp)
        for start in range(0, len(points), BLOCK):
            rows = slice(start, start + BLOCK)
            block = np.ascontiguousarray(points[rows] - self.middle, np.float32)
            known = self.centres, self.tiles, self.squares, self.scale
            summaries, errors = self._summaries(block, ROWS)
            _settle(block, summaries, errors, *known, found[rows])
        return found

    def _summaries(self, vectors: Array, multiple: int) -> tuple[Array, Array]:
        """Return the summaries, filled up to a `multiple` of rows, and how far off each may be."""
        shape = -(-len(vectors) // multiple) * multiple, self.axes.shape[1] // 2 * 2 + 2
        summaries, errors = np.zeros(shape, np.int16), np.empty(len(vectors))
        _sum_up(vectors, vectors @ self.axes, self.scale, summaries, errors)
        return summaries, errors


@njit(cache=True, nogil=True, fastmath={"reassoc", "nsz", "contract"})
def _sum_up(vectors: Array, along: Array, scale: float, summaries: Array, errors: Array) -> None:
    for row in range(len(vectors)):
        square = seen = np.float32(0)
        for axis in range(vectors.shape[1]):
            square += vectors[row, axis] * vectors[row, axis]
        for axis in range(along.shape[1]):
            seen += along[row, axis] * along[row, axis]
        # A point that is far out is drawn in, which only brings it nearer to every centre.
        length = scale * np.sqrt(square)
        factor = np.float32(scale * min(1, 2 * RADIUS / (length + 1)))
        for axis in range(along.shape[1]):
            summaries[row, axis] = np.rint(factor * along[row, axis])
        summaries[row, -1] = np.rint(factor * np.sqrt(np.maximum(square - seen, 0)))
        errors[row] = SLACK * (length + RADIUS) + np.sqrt(summaries.shape[1])


@njit(cache=True, nogil=True, fastmath={"reassoc", "nsz", "contract"})
def _settle(
    points: Array,
    summaries: Array,
    errors: Array,
    centres: Array,
    tiles: Array,
    squares: Array,
    scale: float,
    found: Array,
) -> None:
    """Measure a centre with a low bound, and then all whose bound does not exceed that distance.

    The loops avoid branches, which the processor could not predict.
    """
    count, bounds = len(squares), np.empty((ROWS, len(squares)), np.int32)
    low_bits = np.int32(2 ** int(np.log2(count) + 1) - 1)
    is_open = np.zeros(count, np.uint8)
    eights = is_open.view(np.uint64)
    open_eights, rivals = np.empty(len(eights), np.uint32), np.empty(count + 1, np.uint32)
    for row in range(len(points)):
        turn = row % ROWS
        if not turn:
            add_products(summaries[row : row + ROWS], tiles, squares, bounds)  # type: ignore[call-arg]
        lowest = np.int32(FAR)
        for word in range(count):  # the last bits carry the index, so that `min` finds both
            lowest = min(lowest, np.int32(bounds[turn, word] & ~low_bits | word))
        best = np.uint32(lowest & low_bits)
        own = np.int32(0)
        for axis in range(summaries.shape[1]):
            own = np.int32(own + summaries[row, axis] * summaries[row, axis])
        reach = (scale * np.sqrt(_distance(points, row, centres, best)) + errors[row]) ** 2 - own
        most = np.int32(reach if reach < FAR else FAR - 1)
        for word in range(count):
            is_open[word] = bounds[turn, word] <= most
        groups = listed = np.uint32(0)
        for eight in range(len(eights)):
            open_eights[groups] = eight
            groups = np.uint32(groups + (eights[eight] != 0))
        for eight in open_eights[:groups]:
            for step in range(8):
                rivals[listed] = rival = np.uint32(8 * eight + step)
                listed = np.uint32(listed + is_open[rival])
        least = np.float32(np.inf)
        for rival in rivals[:listed]:
            distance = _distance(points, row, centres, rival)
            best, least = rival if distance < least else best, min(distance, least)
        found[row] = best


@njit(inline="always")
def _distance(points: Array, row: int, centres: Array, word: Any) -> np.float32:
    total = np.float32(0)
    for axis in range(centres.shape[1]):
        gap = points[row, axis] - centres[word, axis]
        total += gap * gap
    return total


def in_tiles(targets: Array) -> Array:
    """Lay (N, D) numbers out for `add_products`. `LANES` must divide N, and D be even."""
    tiles = targets.reshape(-1, LANES, targets.shape[1] // 2, 2).swapaxes(1, 2)
    return np.array(tiles, np.int16, order="C")


@intrinsic
def add_products(_: Any, rows: Any, tiles: Any, start: Any, out: Any) -> Any:
    """In compiled code, set `out = start + rows @ targets.T`, given `in_tiles(targets)`.

    All are C-contiguous: `rows` is (ROWS, D) int16, `start` (N,) int32, and `out` (ROWS, N) int32.
    A processor multiplies such numbers several times as fast as floats. But no array library
    offers that, and Numba widens them first, so this loop is written in LLVM's portable vectors.
    It stays in its caller's file, because Numba notices edits to no other.
    """

    def generate(context: Any, code: Any, signature: Any, values: Any) -> None:
        kinds = zip(signature.args, values, strict=True)
        rows, tiles, start, out = (context.make_array(k)(context, code, v) for k, v in kinds)
        whole, sums_type, pairs_type = _vector_types()
        count, pairs = cgutils.unpack_tuple(code, tiles.shape)[:2]

        def at(array: Any, kind: Any, row: Any, length: Any, column: Any) -> Any:
            place = code.add(code.mul(row, length), column)
            return code.gep(code.bitcast(array.data, kind.as_pointer()), [place])

        sums = {count.type(row): cgutils.alloca_once(code, sums_type) for row in range(ROWS)}
        with cgutils.for_range(code, count) as tile:
            for own in sums.values():
                code.store(
                    code.load(at(start, sums_type, count.type(0), count, tile.index), align=4), own
                )
            with cgutils.for_range(code, pairs) as pair:
                theirs = code.load(at(tiles, pairs_type, tile.index, pairs, pair.index), align=2)
                for row, own in sums.items():
                    ours = code.load(at(rows, whole, row, pairs, pair.index), align=2)
                    code.store(code.add(code.load(own), _pair_sums(code, ours, theirs)), own)
            for row, own in sums.items():
                code.store(code.load(own), at(out, sums_type, row, count, tile.index), align=4)

    return types.NoneType("none")(rows, tiles, start, out), generate  # no key can name `void`


def _pair_sums(code: Any, pair: Any, pairs: Any) -> Any:
    """Multiply one pair with each of `LANES` pairs. On x86 this becomes a single instruction."""
    whole, sums_type, pairs_type = _vector_types()
    zeros = sums_type(None)
    repeated = code.shuffle_vector(code.insert_element(zeros, pair, whole(0)), zeros, zeros)
    wide = ir.VectorType(whole, 2 * LANES)
    products = code.mul(code.sext(code.bitcast(repeated, pairs_type), wide), code.sext(pairs, wide))
    places = (sums_type(list(range(first, 2 * LANES, 2))) for first in (0, 1))
    return code.add(*(code.shuffle_vector(products, products, each) for each in places))


def _vector_types() -> tuple[Any, Any, Any]:
    """Not constants: LLVM's types change as they are used, and the cache's keys would with them."""
    whole = ir.IntType(32)
    return whole, ir.VectorType(whole, LANES), ir.VectorType(ir.IntType(16), 2 * LANES)
