"""Times calls on one element, where Python's and the library's overheads are all there is."""

import statistics
import timeit

import numpy

import pten

# A call to pten, and the same in NumPy. `t` is a Tensor and `a` an array.
CALLS = [
    ("pten.add(t, t)", "numpy.add(a, a)"),
    ("pten.add(t, t, out=t)", "numpy.add(a, a, out=a)"),
    ("pten.add(t, 1.0)", "numpy.add(a, 1.0)"),
    ("pten.add(a, a)", "numpy.add(a, a)"),
    ("t + t", "a + a"),
    ("pten.reshape(t, (1, 1))", "numpy.reshape(a, (1, 1))"),
    ("t[:1]", "a[:1]"),
]
ROUNDS = 21
CALLS_PER_ROUND = 10_000


def median_nanoseconds(statements: tuple[str, ...]) -> list[float]:
    """The statements take turns, so that a change in the machine's speed affects them alike."""
    a = numpy.zeros(1, "float32")
    names = {"numpy": numpy, "pten": pten, "a": a, "t": pten.full([1], 0)}
    timers = [timeit.Timer(statement, globals=names) for statement in statements]
    rounds = [[timer.timeit(CALLS_PER_ROUND) for timer in timers] for _ in range(ROUNDS)]
    return [statistics.median(t) / CALLS_PER_ROUND * 1e9 for t in zip(*rounds, strict=True)]


if __name__ == "__main__":
    for pair in CALLS:
        ours, theirs = median_nanoseconds(pair)
        print(f"{pair[0]:24} {ours:5.0f} ns    {pair[1]:25} {theirs:5.0f} ns")
