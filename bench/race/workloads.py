"""Sixteen f32 workloads, each a function of a library `xp` and some arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
Arrays = tuple[Array, ...]


def triad(xp: Any, a: Array, b: Array, c: Array) -> Arrays:
    return (a * b + c,)


def black_scholes(xp: Any, spot: Array, strike: Array, years: Array) -> Arrays:
    rate, volatility = 0.02, 0.3
    spread = volatility * xp.sqrt(years)
    upper = (xp.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    delta, exercised = (0.5 + 0.5 * xp.erf(z * 0.5**0.5) for z in (upper, upper - spread))
    present = strike * xp.exp(-rate * years)
    return spot * delta - present * exercised, present * (1 - exercised) - spot * (1 - delta)


def select4d(xp: Any, condition: Array, a: Array, b: Array) -> Arrays:
    return (xp.where(condition, a, b),)


def sqdist(xp: Any, a: Array, b: Array) -> Arrays:
    gap = a - b
    return (xp.sum(gap * gap),)


def softmax(xp: Any, scores: Array) -> Arrays:
    weights = xp.exp(scores - xp.max(scores, axis=1, keepdims=True))
    return (weights / xp.sum(weights, axis=1, keepdims=True),)


def colsum(xp: Any, matrix: Array) -> Arrays:
    return (xp.sum(matrix, axis=0),)


def transpose(xp: Any, matrix: Array) -> Arrays:
    return (xp.contiguous(matrix.T),)


def stencil(xp: Any, grid: Array) -> Arrays:
    inner = slice(1, -1)
    return ((grid[inner, inner] + grid[:-2, inner] + grid[2:, inner] + grid[inner, :-2] + grid[inner, 2:]) * 0.2,)


def iamax(xp: Any, vector: Array) -> Arrays:
    return (xp.argmax(xp.abs(vector)),)


def cumsum(xp: Any, vector: Array) -> Arrays:
    return (xp.cumulative_sum(vector),)


def sort(xp: Any, vector: Array) -> Arrays:
    return (xp.sort(vector),)


def kmeans(xp: Any, centres: Array, points: Array, numbers: Array) -> Arrays:
    offsets = points[:, None] - centres[None]
    nearest = xp.argmin(xp.sum(offsets * offsets, axis=2), axis=1)
    belongs = xp.astype(nearest[:, None] == numbers, points.dtype)
    return (belongs.T @ points / xp.sum(belongs, axis=0)[:, None],)


def around(xp: Any, grid: Array) -> Array:
    """The sum of each cell's four neighbours on a torus."""
    up, down, left, right = (xp.roll(grid, shift, axis=axis) for axis in (0, 1) for shift in (1, -1))
    return up + down + left + right


def gray_scott(xp: Any, u: Array, v: Array) -> Arrays:
    feed, kill = 0.06, 0.062
    reaction = u * v * v
    return (
        u + 0.16 * (around(xp, u) - 4 * u) - reaction + feed * (1 - u),
        v + 0.08 * (around(xp, v) - 4 * v) + reaction - (feed + kill) * v,
    )


def nbody(xp: Any, places: Array, speeds: Array) -> Arrays:
    offsets = places[None] - places[:, None]
    squares = xp.sum(offsets * offsets, axis=2, keepdims=True) + 0.01
    speeds = speeds + 1e-5 * xp.sum(offsets / (squares * xp.sqrt(squares)), axis=1)
    return places + 0.01 * speeds, speeds


def cg(xp: Any, solution: Array, residual: Array, direction: Array) -> Arrays:
    image = 4.01 * direction - around(xp, direction)
    norm = xp.sum(residual * residual)
    length = norm / xp.sum(direction * image)
    residual = residual - length * image
    return solution + length * direction, residual, residual + xp.sum(residual * residual) / norm * direction


@dataclass(frozen=True)
class Workload:
    step: Callable[..., Arrays]
    inputs: Callable[[], Arrays]
    steps: int = 1  # each one's results take the place of the first inputs
    tolerance: float = 2e-3  # of the largest right value
    carried: int = 0  # in a whole program, how many of the first inputs each step changes


def workloads(gpu: bool) -> dict[str, Workload]:
    side, points, bodies = (8192, 1 << 20, 8192) if gpu else (4096, 1 << 16, 2048)
    vector, matrix, grid, blocks = (side * side,), (side, side), (1024, 1024), (64, 64, side // 64, side // 64)

    def uniform(*shapes: tuple[int, ...], low: float = 0.5) -> Arrays:
        generator = np.random.default_rng(0)
        return tuple(generator.random(shape, dtype=np.float32) + np.float32(low) for shape in shapes)

    def choices() -> Arrays:
        coins, *branches = uniform(blocks, blocks, (1, 64, 1, side // 64))
        return coins > 1, *branches

    def clusters() -> Arrays:
        (cloud,) = uniform((points, 16))
        return cloud[:32].copy(), cloud, np.arange(32)

    def chemicals() -> Arrays:
        u, v = uniform(grid, grid)
        return u / 2, v / 8

    return {
        "triad": Workload(triad, lambda: uniform(vector, vector, vector)),
        "black_scholes": Workload(black_scholes, lambda: uniform(vector, vector, vector)),
        "select4d": Workload(select4d, choices, tolerance=0),
        "sqdist": Workload(sqdist, lambda: uniform(vector, vector)),
        "softmax": Workload(softmax, lambda: uniform(matrix)),
        "colsum": Workload(colsum, lambda: uniform(matrix)),
        "transpose": Workload(transpose, lambda: uniform(matrix), tolerance=0),
        "stencil": Workload(stencil, lambda: uniform(matrix)),
        "iamax": Workload(iamax, lambda: (np.random.default_rng(0).standard_normal(vector, np.float32),), tolerance=0),
        "cumsum": Workload(cumsum, lambda: uniform(vector, low=-0.5)),
        "sort": Workload(sort, lambda: uniform(vector), tolerance=0),
        "tiny": Workload(triad, lambda: uniform((16,), (16,), (16,))),
        "kmeans": Workload(kmeans, clusters, steps=5),
        "gray_scott": Workload(gray_scott, chemicals, steps=50),
        "nbody": Workload(nbody, lambda: uniform((bodies, 3), (bodies, 3)), steps=3),
        "cg": Workload(cg, lambda: (np.zeros(grid, np.float32), *uniform(grid, low=-0.5) * 2), steps=30),
    }
