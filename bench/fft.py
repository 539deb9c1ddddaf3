"""Times weft.fft on the configured backend against pocketfft in SciPy and, if pyFFTW is installed, against FFTW.

Both get as many threads as the CPU plugin. Times are in milliseconds.
"""

import argparse
import functools
import importlib.util
import time
from collections.abc import Callable
from typing import Any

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
    """They take turns, so that other load on the machine falls on all."""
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


def plan_fftw(name: str, values: np.ndarray, threads: int) -> tuple[Callable[[], object], np.ndarray]:
    """A measured plan and its result. The plan reuses aligned arrays, may overwrite its input, and does not scale."""
    import pyfftw.builders

    options = {} if name == "irfftn" else {"overwrite_input": True}  # that transform always overwrites
    operand = pyfftw.empty_aligned(values.shape, values.dtype, n=64)
    plan = getattr(pyfftw.builders, name)(operand, planner_effort="FFTW_MEASURE", threads=threads, **options)
    plan.input_array[...] = values
    return plan.execute, plan().copy()


def norm(values: np.ndarray) -> float:
    """np.linalg.norm would wake OpenBLAS's threads, which then spin on every core while the transforms are timed."""
    return float(np.sqrt(np.sum(np.abs(values) ** 2)))


def compare(name: str, values: np.ndarray, threads: int, with_fftw: bool, rounds: int) -> tuple[list[float], float]:
    """Each library's best time, and the largest relative distance of Weft's result from another's."""
    contenders: list[Callable[[], Any]] = [
        functools.partial(run_weft, name, weft.asarray(values)),
        functools.partial(getattr(scipy.fft, name), values, workers=threads),
    ]
    ours, *theirs = (np.asarray(run()) for run in contenders)
    if with_fftw:
        execute, result = plan_fftw(name, values, threads)
        contenders.append(execute)
        theirs.append(result)
    difference = max(norm(ours - other) / norm(other) for other in theirs)
    if not difference < 20 * np.finfo(values.dtype).eps:
        raise SystemExit(f"{name} of {values.shape} {values.dtype}: the results differ by {difference:.1e}")
    return best_times(contenders, rounds), difference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="the best of this many is reported")
    rounds = parser.parse_args().rounds
    device, threads = weft.current_device(), weft.Device("cpu").compute_units
    with_fftw = importlib.util.find_spec("pyfftw") is not None
    print(f"{device.backend}: {device.name}; SciPy {scipy.__version__}, {threads} threads")
    print(f"{'transform':<28}{'weft':>10}{'pocketfft':>10}{'FFTW' if with_fftw else '':>10}{'difference':>12}")
    generator = np.random.default_rng(0)
    for name, shape in CASES:
        for dtype in (np.float32, np.float64):
            values: np.ndarray = generator.standard_normal(shape).astype(dtype)
            if not name.startswith("r"):
                values = values + 1j * np.flip(values)
            times, difference = compare(name, values, threads, with_fftw, rounds)
            title = f"{name} {'x'.join(map(str, shape))} {values.dtype}"
            columns = "".join(f"{seconds * 1e3:10.4f}" for seconds in times)
            print(f"{title:<28}{columns:<30}{difference:12.1e}", flush=True)


if __name__ == "__main__":
    main()
