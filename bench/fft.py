"""Times weft.fft on the configured backend against scipy.fft, which gets as many threads as the CPU plugin."""

import argparse
import functools
import time
from collections.abc import Callable

import numpy as np
import scipy.fft
import weft

CASES = [
    ("fft", (2**20,)),
    ("ifft", (2**20,)),
    ("rfft", (2**20,)),
    ("fftn", (1024, 1024)),
    ("rfftn", (1024, 1024)),
    ("irfftn", (1024, 513)),
    ("fftn", (100, 100, 100)),
    ("fft", (1024,)),
    ("fft", (4096, 256)),
    ("fft", (256, 4096)),
    ("fft", (1000, 1009)),
    ("fft", (1_000_003,)),
]


def best_times(contenders: list[Callable[[], object]], rounds: int) -> list[float]:
    """They take turns, so that other load on the machine falls on both."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for position, run in enumerate(contenders):
            run()
            start = time.perf_counter()
            run()
            best[position] = min(best[position], time.perf_counter() - start)
    return best


def run_weft(name: str, x: weft.Array) -> weft.Array:
    result: weft.Array = getattr(weft.fft, name)(x)
    weft.eval(result)
    weft.sync()
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="the best of this many is reported")
    rounds = parser.parse_args().rounds
    threads = weft.Device("cpu").compute_units
    print(
        f"{weft.current_device().backend}: {weft.current_device().name}; SciPy {scipy.__version__}, {threads} threads"
    )
    print(f"{'transform':<28}{'weft ms':>9}{'scipy ms':>10}{'ratio':>7}{'difference':>12}")
    generator = np.random.default_rng(0)
    for name, shape in CASES:
        for dtype in (np.float32, np.float64):
            values: np.ndarray = generator.standard_normal(shape).astype(dtype)
            if not name.startswith("r"):
                values = values + 1j * np.flip(values)
            ours = functools.partial(run_weft, name, weft.asarray(values))
            theirs = functools.partial(getattr(scipy.fft, name), values, workers=threads)
            difference = np.linalg.norm(np.asarray(ours()) - theirs()) / np.linalg.norm(theirs())
            own, other = best_times([ours, theirs], rounds)
            title = f"{name} {'x'.join(map(str, shape))} {values.dtype}"
            print(f"{title:<28}{own * 1e3:9.3f}{other * 1e3:10.3f}{other / own:7.1f}{difference:12.1e}", flush=True)


if __name__ == "__main__":
    main()
