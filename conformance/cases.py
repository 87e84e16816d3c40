"""Draws the arguments of a case, and compares its results element by element."""

import math
import random

import ml_dtypes
import numpy as np

import pten
from peers import to_numpy, to_pten

HALVES = ["float16", "bfloat16"]
FLOATS = [*HALVES, "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INTEGERS = ["uint8", "int8", "int16", "int32", "int64"]

# Those that Paddle and PyTorch both have. The gtest suites cover the wider unsigned types.
DTYPES = ["bool", *INTEGERS, *FLOATS, *COMPLEX]

# Enough elements for several threads.
LARGE = 150_000


class Case:
    """A seeded source of arguments. Ranges include both ends."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rng = np.random.default_rng(seed)

    def choice(self, options):
        return self.random.choice(options)

    def integer(self, low, high):
        return self.random.randint(low, high)

    def uniform(self, low, high):
        return self.random.uniform(low, high)

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def permutation(self, count):
        return self.random.sample(range(count), count)

    def axis(self, rank):
        return self.integer(-rank, rank - 1)

    def axes(self, rank, least=0):
        """Distinct axes in any order, some counted from the end."""
        chosen = self.permutation(rank)[: self.integer(least, rank)]
        return [axis - rank if self.chance(0.3) else axis for axis in chosen]

    def shape(self, min_rank=0, max_rank=6, *, empty=0.05, large=0.1):
        """Often with an axis longer than a vector. `empty` and `large` are probabilities."""
        rank = self.integer(min_rank, max_rank)
        shape = [self.integer(1, 4) for _ in range(rank)]
        if rank == 0:
            return shape
        if self.chance():
            shape[self.choice([-1, self.axis(rank)])] = self.integer(5, 70)
        if self.chance(large):
            while math.prod(shape) < LARGE:
                axis = self.axis(rank)
                shape[axis] += self.integer(1, shape[axis])
        elif self.chance(empty):
            shape[self.axis(rank)] = 0
        return shape

    def broadcasting_to(self, shape):
        """`shape`, or often that with leading axes dropped and others set to 1."""
        if self.chance(0.4):
            return list(shape)
        kept = shape[self.integer(0, len(shape)) if self.chance() else 0 :]
        return [1 if self.chance(0.3) else size for size in kept]

    def array(self, shape, dtype, *, special=False, repeats=True):
        """Normal floats, or integers of the whole range. `special` mixes in zeros, NaN and such.

        With `repeats` it sometimes repeats along axes, to which `tensor` can then give stride 0.
        """
        values = self._elements(shape, np.dtype(dtype), special)
        return self.repeating(values) if repeats else values

    def repeating(self, array):
        """`array`, or sometimes its first slice all along some axes, as a broadcast gives."""
        if array.ndim == 0 or not self.chance(0.15):
            return array
        index = [slice(None)] * array.ndim
        for _ in range(self.choice([1, 1, 2, array.ndim])):
            index[self.axis(array.ndim)] = slice(1)
        return np.broadcast_to(array[tuple(index)], array.shape).copy()

    def with_non_finite(self, array):
        """A copy with a few NaNs or infinities, so that most of what it reduces to stays finite."""
        array = np.array(array, order="C")
        for _ in range(self.choice([1, 2, 3, 12]) if array.size else 0):
            array.flat[self.integer(0, array.size - 1)] = self.choice([np.nan, np.inf, -np.inf])
        return array

    def _elements(self, shape, dtype, special):
        if dtype.kind == "b":
            return np.asarray(self.rng.random(shape) < 0.5)
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            values = self.rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
            specials = [0, 0, 1, limits.min, limits.max]
        else:
            values = self.rng.standard_normal(shape) * self.choice([1, 10])
            if dtype.kind == "c":
                values = values + 1j * self.rng.standard_normal(shape)
            limits = ml_dtypes.finfo(dtype)
            specials = [0, -0.0, 1, -0.5, np.inf, -np.inf, np.nan, limits.max, limits.tiny]
        values = np.asarray(values).astype(dtype)
        if special:
            picks = np.array(specials, dtype)[self.rng.integers(0, len(specials), shape)]
            values = np.where(self.rng.random(shape) < 0.3, picks, values)
        return values

    def tensor(self, array):
        """`array` for pten: contiguous half of the time, else permuted, stepped or reversed.

        Axes along which it repeats mostly get stride 0.
        """
        core = without_repeats(array)
        if core.shape != array.shape and self.chance(0.8):
            return pten.expand(self._strided(core), list(array.shape))
        return self._strided(array)

    def _strided(self, array):
        rank = array.ndim
        if rank == 0 or self.chance():
            return to_pten(array)
        channels_last = [0, *range(2, rank), 1][:rank]
        order = self.choice([list(range(rank)), channels_last, self.permutation(rank)])
        stored = array.transpose(order)
        index = [slice(None)] * rank
        shape = list(stored.shape)
        if self.chance():
            axis, step = self.axis(rank), self.choice([2, -1, -2])
            index[axis] = slice(None, None, step)
            shape[axis] *= abs(step)
        memory = self._elements(shape, array.dtype, special=False)
        memory[tuple(index)] = stored
        return pten.transpose(to_pten(memory)[tuple(index)], np.argsort(order).tolist())


def without_repeats(array):
    """`array` with length 1 on each axis along which all its slices have the same bits."""
    for axis in range(array.ndim if array.size else 0):
        first = array.take([0], axis)
        if np.broadcast_to(first, array.shape).tobytes() == array.tobytes():
            array = first
    return array


def assert_equal(actual, expected):
    """The same dtype, shape and values, with the sign of zero. One NaN is as good as another."""
    actual, expected = _comparable(actual, expected)
    _require(_same(actual, expected), actual, expected)


def assert_close(actual, expected, *, bound=1e-4):
    """Within `bound` of the largest finite magnitude (1e-12 for float64); for halves an ulp more.

    The dtypes must be equal, but for halves, whose `expected` may be in float32.
    """
    actual, expected = to_numpy(actual), to_numpy(expected)
    if actual.dtype.name in HALVES and expected.dtype == np.float32:
        with np.errstate(over="ignore"):
            expected = expected.astype(actual.dtype)
    actual, expected = _comparable(actual, expected)
    if actual.dtype.kind in "biu":
        return assert_equal(actual, expected)

    limits = ml_dtypes.finfo(actual.dtype)
    with np.errstate(all="ignore"):
        error = np.abs(actual.astype(np.complex128) - expected.astype(np.complex128))
        size = np.abs(expected.astype(np.complex128))
        tolerance = size[np.isfinite(size)].max(initial=0) * (1e-12 if limits.bits == 64 else bound)
        if limits.bits == 16:
            binade = np.exp2(np.floor(np.log2(np.maximum(size, float(limits.tiny)))))
            tolerance = tolerance + binade * float(limits.eps)
        close = np.isfinite(size) & (error <= tolerance)
    return _require(close | _same(actual, expected), actual, expected)


def _comparable(actual, expected):
    actual, expected = to_numpy(actual), to_numpy(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    return actual, expected


def _same(a, b):
    if a.dtype.kind in "biu":
        return a == b
    if a.dtype.kind == "c":
        return _same(a.real, b.real) & _same(a.imag, b.imag)
    a, b = a.astype(np.float64), b.astype(np.float64)
    return ((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))


def _require(matches, actual, expected):
    if not np.all(matches):
        wrong = np.argwhere(~np.asarray(matches))
        at = tuple(wrong[0].tolist())
        raise AssertionError(
            f"{len(wrong)} of {actual.size} elements of {actual.dtype}{list(actual.shape)} differ: "
            f"{list(at)} is {actual[at]}, but should be {expected[at]}"
        )
