#!/usr/bin/env python3
"""Times operations whose work depends on the data, on the configured backend and in NumPy or SciPy, in milliseconds."""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import weft
from scipy import ndimage, signal, spatial
from scipy.linalg import blas

Case = tuple[str, Callable[..., weft.Array], Callable[..., Any], list[Any]]


def cases() -> Iterator[Case]:
    """A name, Weft's function, the other library's, and their operands."""
    random = np.random.default_rng(0)
    x = random.random(2_000_000)
    yield "repeat, counts of 0 to 4", weft.repeat, np.repeat, [x, random.integers(0, 5, x.size)]
    for share in (0.5, 0.01):
        yield f"nonzero, {share:.0%} set", lambda m: weft.nonzero(m)[0], np.flatnonzero, [x < share]
        yield f"x[mask], {share:.0%} set", lambda x, m: x[m], lambda x, m: x[m], [x, x < share]
    for name, end, dtype in (("i64 below 1,000", 1000, "i8"), ("i64 below 2^40", 2**40, "i8"), ("f32", 1000, "f4")):
        values = random.integers(0, end, x.size).astype(dtype)
        yield f"isin 50 values, {name}", weft.isin, np.isin, [values, values[:50]]
    yield (
        "median of 1,001",
        lambda x: weft.image.median_filter(x, 1001),
        lambda x: ndimage.median_filter(x, 1001),
        [x[:200_000]],
    )
    yield (
        "integer convolution",
        weft.signal.convolve,
        signal.convolve,
        [random.integers(0, 1000, n) for n in (300_000, 30_000)],
    )
    for count in (2000, 20_000, 200_000):
        yield (
            f"5 neighbours of {count:,} points",
            lambda p: weft.nearest_neighbors(p, p, 5)[1],
            lambda p: spatial.KDTree(p).query(p, 5)[1],
            [random.random((count, 3))],
        )
    yield "spr", weft.blas.spr, lambda x, a: blas.dspr(x.size, 1.0, x, a), [x[:2000], random.random(2001 * 1000)]
    yield (
        "edge padding",
        lambda x: weft.pad(x, 2, mode="edge"),
        lambda x: np.pad(x, 2, mode="edge"),
        [random.random((2000, 2000), np.float32)],
    )
    yield (
        "3 x 3 convolution",
        lambda x, k: weft.image.convolve(x, k),
        ndimage.convolve,
        [random.integers(0, 9, (n, n)).astype("f4") for n in (2000, 3)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how many rounds to take the best of (default: 5)")
    parser.add_argument(
        "--cpu-time", action="store_true", help="count the process's time, for one thread on a busy host"
    )
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter

    for name, ours, theirs, operands in cases():
        best = np.full(2, np.inf)
        for _ in range(options.rounds):
            # Weft remembers the positions of the last mask that it searched, so each round has new arrays.
            arrays = [weft.asarray(operand, copy=True) for operand in operands]
            began = clock()
            result = ours(*arrays)
            weft.eval(result)
            weft.sync()
            middle = clock()
            wanted = theirs(*operands)
            best = np.minimum(best, [middle - began, clock() - middle])
        np.testing.assert_allclose(result, wanted, err_msg=name)
        print(f"{name:32} {best[0] * 1e3:8.1f} {best[1] * 1e3:8.1f} {best[0] / best[1]:6.2f}", flush=True)


if __name__ == "__main__":
    main()
