"""Times filters, a histogram and a sparse product against SciPy and NumPy, or on a GPU against CuPy."""

import argparse
import functools
import importlib
import operator
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse
import weft

Case = tuple[str, Callable[[], weft.Array], Callable[[], Any]]


def sparse_matrices(side: int) -> Iterator[tuple[str, Any]]:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    yield "Laplacian", scipy.sparse.kronsum(line, line)
    rows, generator = side * side // 4, np.random.default_rng(1)
    places = generator.integers(0, rows, (2, 32 * rows), dtype=np.int32)
    yield "32 a row", scipy.sparse.coo_matrix((generator.random(32 * rows), tuple(places)), (rows, rows))


def cases(side: int, xp: Any, ndimage: Any, sparse: Any) -> Iterator[Case]:
    generator = np.random.default_rng(0)
    values, weights = generator.random((side, side), np.float32), generator.random((5, 5), np.float32)
    x, w, their_x, their_w = weft.asarray(values), weft.asarray(weights), xp.asarray(values), xp.asarray(weights)
    yield "5 x 5 convolution", lambda: weft.image.convolve(x, w), lambda: ndimage.convolve(their_x, their_w)
    yield "3 x 3 median", lambda: weft.image.median_filter(x, 3), lambda: ndimage.median_filter(their_x, 3)
    for zoom in (1.5, 0.375):
        yield (
            f"linear resize by {zoom}",
            functools.partial(weft.image.resize, x, (int(side * zoom),) * 2),
            functools.partial(ndimage.zoom, their_x, zoom, order=1, mode="nearest", grid_mode=True),
        )
    yield "histogram, 256 bins", lambda: weft.histogram(x, 256)[0], lambda: xp.histogram(their_x, 256)[0]
    yield (
        "the same in a range",
        lambda: weft.histogram(x, 256, (0, 1))[0],
        lambda: xp.histogram(their_x, 256, (0, 1))[0],
    )
    for name, entries in sparse_matrices(side // 2):
        csr = entries.tocsr().astype(np.float32)
        vector = generator.random(csr.shape[1], np.float32)
        matrix = weft.sparse.from_csr(csr.data, csr.indices, csr.indptr, csr.shape)
        yield (
            f"sparse product, {name}",
            functools.partial(operator.matmul, matrix, weft.asarray(vector)),
            functools.partial(operator.matmul, sparse.csr_matrix(csr), xp.asarray(vector)),
        )


def seconds(run: Callable[[], object], wait: Callable[[], object], calls: int) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        run()
    wait()
    return (time.perf_counter() - start) / calls


def held() -> int:
    """After a trim, this grows by all that an operation takes at once: its result and its temporaries."""
    stats = weft.stats()
    return stats["bytes_in_use"] + stats["bytes_cached"]


def queue(make: Callable[[], weft.Array]) -> None:
    weft.eval(make())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, help="of the f32 image; 2048, or 4096 on a GPU")
    parser.add_argument("--rounds", type=int, default=5, help="the best of this many is reported")
    options = parser.parse_args()
    device = weft.current_device()
    on_gpu = device.type == "gpu"
    side, calls = options.side or (4096 if on_gpu else 2048), 20 if on_gpu else 1
    peers = (
        ("cupy", "cupyx.scipy.ndimage", "cupyx.scipy.sparse") if on_gpu else ("numpy", "scipy.ndimage", "scipy.sparse")
    )
    xp, ndimage, sparse = map(importlib.import_module, peers)
    wait = xp.cuda.Device().synchronize if on_gpu else lambda: None
    print(f"{device.backend}: {device.name}; {side} x {side}; against {peers[0]} {xp.__version__}")
    print(f"{'':<28}{'weft ms':>9}{'peer ms':>10}{'ratio':>7}{'difference':>12}{'weft MB':>9}")
    for name, ours, theirs in cases(side, xp, ndimage, sparse):
        weft.trim()
        wanted = theirs().get() if on_gpu else theirs()
        before = held()
        difference = np.abs(np.asarray(ours()) - wanted).max() / np.abs(wanted).max()
        memory = held() - before
        rounds = [
            (seconds(functools.partial(queue, ours), weft.sync, calls), seconds(theirs, wait, calls))
            for _ in range(options.rounds)
        ]
        own, other = np.min(rounds, axis=0)
        print(
            f"{name:<28}{own * 1e3:9.3f}{other * 1e3:10.3f}{other / own:7.1f}{difference:12.1e}{memory / 1e6:9.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
