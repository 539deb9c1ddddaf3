"""Prints what the loops of cost_loops.h cost from Python, at one size and at ten times that size.

Each row has a queue of its own and runs twice. The time is that of the second run, which compiles nothing.
"""

import argparse
import time
from collections.abc import Callable

import weft
from weft import Array

COLUMNS, VERSIONS, BODIES = 1000, 150, 48
Loop = Callable[[Array, int], Array]


def named_row(h: Array, size: int) -> Array:
    for t in range(size):
        row = h[t - 1]
        h[t] = row * 0.9 + 1
    return h


def swap(h: Array, size: int) -> Array:
    for t in range(size):
        far = (t * 7919 + 13) % h.size
        h[t], h[far] = h[far], h[t]
    return h


def scatter_add(h: Array, size: int) -> Array:
    for t in range(size):
        h[...] = weft.scatter_add(h, [t, (t * 7919 + 13) % h.size, t, h.size - 1], 1)
    return h


def keeping(small_result: Callable[[Array], Array]) -> Loop:
    def loop(u: Array, size: int) -> Array:
        history = []
        for _ in range(VERSIONS):
            u[...] = u * 0.9 + 1
            weft.eval(u)
            history.append(small_result(u))
        for result in history:
            result.tolist()
        return u

    return loop


def nbody(places: Array, size: int) -> Array:
    def pairs() -> tuple[list[Array], Array]:
        x, y, z = gaps = [places[:, axis] - places[:, axis, None] for axis in range(3)]
        return gaps, weft.rsqrt(0.01 + x * x + y * y + z * z)

    speeds, energies = weft.zeros_like(places), weft.zeros(size // 10, dtype=weft.float32)
    for t in range(size // 10):
        gaps, inverse = pairs()
        cubes = inverse * inverse * inverse
        speeds += 1e-3 * weft.stack([weft.sum(gap * cubes, axis=1) for gap in gaps], axis=1)
        places += 1e-3 * speeds
        energies[t] = weft.sum(speeds * speeds) - weft.sum(pairs()[1])
    weft.eval(places, speeds, energies)
    return places


LOOPS: dict[str, Loop] = {
    "named_row": named_row,
    "swap": swap,
    "scatter_add": scatter_add,
    "sums": keeping(lambda u: weft.sum(u * u)),
    "elements": keeping(lambda u: u[5, 5]),
    "corners": keeping(lambda u: weft.asarray(u[:4, :4], copy=True)),
    "nbody": nbody,
}


def print_row(name: str, size: int) -> None:
    rows, columns = (BODIES, 3) if name == "nbody" else (size, COLUMNS)
    shape = (-1,) if name in ("swap", "scatter_add") else (rows, columns)
    array = weft.sin(weft.reshape(weft.arange(rows * columns, dtype=weft.float32), shape))
    weft.eval(array)
    weft.trim()

    def run() -> float:
        began = time.perf_counter()
        weft.eval(LOOPS[name](array, size))
        weft.sync()
        return 1e3 * (time.perf_counter() - began)

    before = weft.stats()
    run()
    after = weft.stats()
    memory = f"{4e-6 * array.size:.2f} | {1e-6 * after['bytes_peak']:.2f}"
    print(f"| {name} | {size} | {run():.1f} | {memory} | {after['programs'] - before['programs']} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=1000, help="the smaller size, at least 10")
    size = parser.parse_args().size
    print("| Loop | Size | ms | Array, MB | Peak, MB | Programs |\n|---|--:|--:|--:|--:|--:|")
    for name in LOOPS:
        for scale in 1, 10:
            with weft.using(weft.Device(weft.current_device().backend, new_queue=True)):
                print_row(name, scale * size)


if __name__ == "__main__":
    main()
