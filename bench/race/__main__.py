"""Races Weft against NumPy or CuPy, PyTorch and JAX, each in a process of its own, and prints a Markdown table.

All prepare a workload side by side, and then take turns, batch by batch, while the others are stopped.
A time is that of one call, in microseconds: the median of 7 batches of 40 ms or more, each with one wait. Results are
compared with those of NumPy (on a GPU, CuPy) in f64. The exit status is 1 if one of Weft's is wrong or missing.
Where NumPy uses AVX-512 it also races without, as numpy.avx2, since that is faster on some processors.
With --programs a call is a whole loop, which jax.jit compiles as one and torch.graph replays as one CUDA graph.
"""

import argparse
import contextlib
import fcntl
import json
import signal
import statistics
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from libraries import Library, Step, environment, load, numpy_avx512_targets, processor
from programs import programs
from workloads import Array, Arrays, Workload, workloads

NUMPY = "numpy,numpy.avx2" if numpy_avx512_targets() else "numpy"
RACERS = {
    "cpu": f"weft,{NUMPY},torch,torch.compile,jax.jit",
    "gpu": "weft,weft.opencl,cupy,torch,torch.compile,jax.jit",
}
GRAPH_RACER = "torch.graph"  # only for whole programs on a GPU
BATCHES = 7
Times = dict[str, dict[str, float]]  # by library and workload; wrong results have none


def bind(library: Library, work: Workload) -> Step:
    """The function from a workload's inputs to the results of its last step."""
    step, xp = work.step, library.xp
    if work.carried:
        return library.loop(lambda t, *arrays: step(xp, t, *arrays), work.steps, work.carried)
    return partial(repeat, library.prepare(lambda *arrays: step(xp, *arrays)), work.steps)


def repeat(step: Step, steps: int, *inputs: Array) -> Arrays:
    results = step(*inputs)
    for _ in range(1, steps):
        results = step(*results, *inputs[len(results) :])
    return results


def right_results(judge: Library, work: Workload, host: Arrays) -> list[Array]:
    """Unfused and in f64 this takes up to 13 GB, so the processes take turns."""
    with Path(__file__).open() as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        exact = tuple(
            judge.upload(a.astype(np.result_type(a, np.float64)) if a.dtype.kind in "fc" else a) for a in host
        )
        results = [judge.download(result) for result in bind(judge, work)(*exact)]
        del exact
        judge.trim()
    return results


def no_time() -> float | None:
    return None


def prepare(library: Library, judge: Library, work: Workload) -> Callable[[], float | None]:
    """Compiles a workload, checks it, and gives the function that times one batch."""
    host = work.inputs()
    wanted = right_results(judge, work, host)
    run, inputs = bind(library, work), tuple(map(library.upload, host))

    def batch(calls: int) -> float:
        began = time.perf_counter()
        for _ in range(calls):
            results = run(*inputs)
        library.wait(results)
        return time.perf_counter() - began

    calls, seconds = 1, 0.0

    def measure() -> float | None:
        """A call that takes a second needs no warming up."""
        nonlocal calls, seconds
        if seconds < 1 or calls > 1:
            batch(1)
        while (seconds := batch(calls)) < 0.04:
            calls *= 2
        return seconds / calls * 1e6

    def is_right(result: Array, right: Array) -> bool:
        got = library.download(result)
        return got.shape == right.shape and bool(np.abs(got - right).max() <= work.tolerance * np.abs(right).max())

    batch(1)
    results = zip(run(*inputs), wanted, strict=True)
    return measure if all(is_right(*pair) for pair in results) else no_time


def serve(name: str, gpu: bool) -> None:
    """Answers each line: a workload's name by preparing it, and each empty one by timing a batch."""
    answers, sys.stdout = sys.stdout, sys.stderr
    library, judge = load(name, gpu), load("cupy" if gpu else "numpy", gpu)
    print(name, library.version)
    for line in sys.stdin:
        try:
            measure = prepare(library, judge, (workloads(gpu) | programs(gpu))[line.strip()])
        except Exception:  # A library that fails on one workload still runs the others.
            traceback.print_exc()
            measure = no_time
        print("null", file=answers, flush=True)
        for _ in range(BATCHES):
            sys.stdin.readline()
            print(json.dumps(measure()), file=answers, flush=True)
        del measure


class Racer:
    """A library's process. One that has ended, say for want of the library, answers None."""

    def __init__(self, name: str, device: str) -> None:
        command = [sys.executable, str(Path(__file__).parent), device, "--serve", name]
        self.process = subprocess.Popen(
            command, env=environment(name, device == "gpu"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def tell(self, line: str) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{line}\n".encode())

    def answer(self) -> float | None:
        assert self.process.stdout
        value: float | None = json.loads(self.process.stdout.readline() or "null")
        return value

    def take_turn(self) -> float | None:
        """Between turns it is stopped, so that its spinning threads slow nobody."""
        self.process.send_signal(signal.SIGCONT)
        self.tell("")
        microseconds = self.answer()
        self.process.send_signal(signal.SIGSTOP)
        return microseconds


def race(libraries: list[str], device: str, names: list[str]) -> Times:
    print(processor(), file=sys.stderr)
    racers = {library: Racer(library, device) for library in libraries}
    times: Times = {library: {} for library in libraries}
    for work in names:
        for racer in racers.values():
            racer.tell(work)
        for racer in racers.values():
            racer.answer()
        try:
            for racer in racers.values():
                racer.process.send_signal(signal.SIGSTOP)
            rounds = [{library: racer.take_turn() for library, racer in racers.items()} for _ in range(BATCHES)]
        finally:
            for racer in racers.values():
                racer.process.send_signal(signal.SIGCONT)
        for library in racers:
            if len(batches := [taken for turns in rounds if (taken := turns[library]) is not None]) == BATCHES:
                times[library][work] = statistics.median(batches)
        print(work, {library: row.get(work, "wrong or missing") for library, row in times.items()}, file=sys.stderr)
    for racer in racers.values():
        racer.process.communicate()
    return times


def ratios(times: Times) -> dict[str, float]:
    """Weft's time over the best other library's."""
    others = [row for name, row in times.items() if not name.startswith("weft")]
    return {
        work: own / min(rivals)
        for work, own in times.get("weft", {}).items()
        if (rivals := [row[work] for row in others if work in row])
    }


def print_table(times: Times, names: list[str]) -> None:
    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:,.{0 if value >= 100 else 1}f}"

    shares = ratios(times)
    print(f"| Workload | {' | '.join(times)} | weft / best other |\n|---|{'--:|' * (len(times) + 1)}")
    for work in names:
        share = f"{shares[work]:.2f}" if work in shares else "-"
        print(f"| {work} | {' | '.join(cell(row.get(work)) for row in times.values())} | {share} |")
    if len(shares) == len(names):
        print(f"| Geometric mean |{' |' * len(times)} {statistics.geometric_mean(shares.values()):.2f} |")


def draw(shares: dict[str, float], file: Path) -> None:
    plot: Any = import_module("matplotlib.pyplot")
    plot.rcParams["svg.fonttype"] = "none"
    figure, axes = plot.subplots(figsize=(7, 4.5), layout="constrained")
    colours = ["tab:blue" if share <= 1 else "tab:red" for share in shares.values()]
    axes.bar_label(axes.barh(list(shares), list(shares.values()), color=colours), fmt=" %.2f")
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="Weft's time over the best other library's (less is better)")
    axes.margins(x=0.1, y=0.01)
    axes.invert_yaxis()
    figure.savefig(file, metadata={"Date": None})


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/race", description=__doc__)
    parser.add_argument("device", choices=RACERS)
    parser.add_argument("--programs", action="store_true", help="race whole programs instead of formulas")
    parser.add_argument("--only", help="workloads, separated by commas")
    parser.add_argument("--libraries", help=f"some of {RACERS['gpu']},{GRAPH_RACER},{NUMPY}")
    parser.add_argument("--chart", type=Path, help="draw the ratios to this file, with Matplotlib")
    parser.add_argument("--save", type=Path, help="write the times to this JSON file")
    parser.add_argument("--load", type=Path, help="show saved times, and run nothing")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    options = parser.parse_args()
    known = (programs if options.programs else workloads)(options.device == "gpu")
    extra = [GRAPH_RACER] if options.programs and options.device == "gpu" else []
    names = options.only.split(",") if options.only else list(known)
    racers = options.libraries.split(",") if options.libraries else RACERS[options.device].split(",") + extra
    if unknown := (set(names) - set(known)) | (set(racers) - {*",".join(RACERS.values()).split(","), *extra}):
        parser.error(f"there is no workload or library named {', '.join(sorted(unknown))}")
    if options.serve:
        serve(options.serve, options.device == "gpu")
        return 0
    times = json.loads(options.load.read_text()) if options.load else race(racers, options.device, names)
    if options.save:
        options.save.write_text(json.dumps(times))
    print_table(times, names)
    if options.chart:
        draw(ratios(times), options.chart)
    return any(set(names) - set(row) for name, row in times.items() if name.startswith("weft"))


if __name__ == "__main__":
    sys.exit(main())
