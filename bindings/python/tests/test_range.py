"""Statistics and distances hold across their type's range: scaling the data by a power of two scales the result."""

import numpy as np
import pytest
import weft
from marks import many_kernels
from trials import COMPILES_SLOWLY, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Exponents of two: near the top, where squares overflow, where their sums do, and the same toward the bottom.
EXPONENTS = {"float32": [125, 63, 60, -60, -80, -118], "float64": [1021, 511, 508, -508, -600, -1014]}
SCALES = [(dtype, exponent) for dtype, exponents in EXPONENTS.items() for exponent in exponents]
across_the_range = pytest.mark.parametrize(("dtype", "exponent"), SCALES[1:5:3] if COMPILES_SLOWLY else SCALES)


def data(dtype, shape=(3, 1000), seed=0):
    """Values from -1 to 3, in steps of 1 / 256."""
    if dtype == "float64" and not weft.current_device().has_float64:
        pytest.skip("it needs f64")
    return (np.random.default_rng(seed).integers(-256, 768, shape) / 256).astype(dtype)


def assert_scaled(got, at_scale_one, exponent, dtype, ulps=64):
    """Results below the normal range may be flushed to zero."""
    wanted, info = np.ldexp(at_scale_one, exponent).astype(dtype), np.finfo(dtype)
    assert got.dtype.name == dtype
    np.testing.assert_allclose(np.asarray(got), wanted, ulps * info.eps, info.smallest_normal)


@across_the_range
def test_correlations(dtype, exponent):
    x = data(dtype)
    x[1:] += x[0] / 2
    x /= 2
    assert_scaled(weft.corrcoef(np.ldexp(x, exponent)), np.corrcoef(x), 0, dtype)
    exponents = np.array([[exponent], [0], [-exponent * 9 // 10]])
    x[2] -= x[1]
    x[2] += x[0]
    assert_scaled(weft.cov(np.ldexp(x + x[0], exponents)), np.cov(x + x[0]), exponents + exponents.T, dtype)


@across_the_range
def test_moments(dtype, exponent):
    x = data(dtype)
    scaled, x = weft.asarray(np.ldexp(x, exponent)), x.astype(np.float64)
    assert_scaled(weft.mean(scaled, axis=1), np.mean(x, 1), exponent, dtype)
    assert_scaled(weft.std(scaled, axis=1), np.std(x, 1), exponent, dtype)
    assert_scaled(weft.var(scaled, correction=1), np.var(x, ddof=1), 2 * exponent, dtype)


@many_kernels
@across_the_range
def test_moments_that_skip_nan(dtype, exponent):
    x = data(dtype)
    x[:, ::7] = np.nan
    scaled, x = weft.asarray(np.ldexp(x, exponent)), x.astype(np.float64)
    assert_scaled(weft.nanmean(scaled, axis=1), np.nanmean(x, 1), exponent, dtype)
    assert_scaled(weft.nanstd(scaled, axis=1), np.nanstd(x, 1), exponent, dtype)
    assert_scaled(weft.nanvar(scaled, correction=1), np.nanvar(x, ddof=1), 2 * exponent, dtype)


@many_kernels
@across_the_range
def test_weighted_moments(dtype, exponent):
    x, w = data(dtype), abs(data(dtype, 1000, 1))
    mean = np.average(x.astype(np.float64), 1, w)
    variance = np.average((x - mean[:, None]) ** 2, 1, w)
    for of_values, of_weights in [(exponent, 0), (0, exponent), (exponent, exponent), (exponent, -exponent * 9 // 10)]:
        values, weights = np.ldexp(x, of_values), np.ldexp(w, of_weights)
        assert_scaled(weft.average(values, axis=1, weights=weights), mean, of_values, dtype)
        assert_scaled(weft.weighted_var(values, weights, axis=1), variance, 2 * of_values, dtype)


@many_kernels
def test_a_huge_value_without_weight_takes_no_part():
    x, w = np.float32([3e38, 1e-18, 3e-18]), np.float32([0, 1, 1])
    assert_scaled(weft.average(x, weights=w), 2e-18, 0, "float32")
    assert_scaled(weft.weighted_var(x, w), 1e-36, 0, "float32")


@many_kernels
@across_the_range
@pytest.mark.parametrize("k", [1, 4])
def test_neighbours(dtype, exponent, k):
    points, queries = data(dtype, (50, 3)), data(dtype, (9, 3), 1)
    table = np.linalg.norm(queries[:, None].astype(np.float64) - points, axis=2)
    for metric, power in (("euclidean", 1), ("sqeuclidean", 2)):
        distances, indices = weft.nearest_neighbors(
            np.ldexp(points, exponent), np.ldexp(queries, exponent), k, metric=metric
        )
        assert_same(indices, np.argsort(table, 1, stable=True)[:, :k])
        assert_scaled(distances, np.sort(table, 1)[:, :k] ** power, power * exponent, dtype)


@many_kernels
@across_the_range
def test_norms(dtype, exponent):
    x = data(dtype, (2, 3))
    for order in (2, 3, -2, np.inf):
        wanted = np.linalg.norm(x.astype(np.float64), order, 1)
        assert_scaled(weft.linalg.vector_norm(np.ldexp(x, exponent), axis=1, ord=order), wanted, exponent, dtype)
    assert_scaled(weft.linalg.matrix_norm(np.ldexp(x, exponent)), np.linalg.norm(x.astype("f8")), exponent, dtype)


@many_kernels
@pytest.mark.parametrize("dtype", EXPONENTS)
def test_values_further_apart_than_the_largest_number(dtype):
    top = np.finfo(data(dtype).dtype).max
    ends, unit = np.array([-top, top], dtype), np.array([0, 1], dtype)
    assert_same(weft.median(np.array([[-top, top], [top, top]], dtype), axis=1), np.array([0, top], dtype))
    assert_scaled(weft.quantile(ends, 0.75), top / 2, 0, dtype)
    assert_scaled(weft.interp(np.array([0.75], dtype), unit, ends), top / 2, 0, dtype)
    assert_scaled(weft.interp(ends[1:] / 2, ends, unit), 0.75, 0, dtype)
    assert_scaled(weft.gradient(np.array([-top, 0, top], dtype)), top, 0, dtype)
    x = np.array([-1, -0.7, -0.2, 0.1, 0.3, 0.9, 1], dtype) * top
    for limits in (None, (-float(top), float(top))):
        counts, edges = weft.histogram(x, 4, limits)
        assert counts.tolist() == [2, 1, 2, 2]
        assert_scaled(edges, np.linspace(-1, 1, 5) * top, 0, dtype)
        assert weft.histogram(x, 1, limits)[0].tolist() == [7]


@many_kernels
@pytest.mark.parametrize("exponent", [100, -100])
def test_interp_where_the_slope_is_out_of_range(exponent):
    x, xp, fp = np.ldexp(np.float32([1]), exponent), np.ldexp(np.float32([0, 4]), exponent), np.float32([4, 8])
    assert_scaled(weft.interp(x, xp, np.ldexp(fp, -exponent)), 5.0, -exponent, "float32")


@many_kernels
@pytest.mark.parametrize("dtype", EXPONENTS)
def test_determinants(dtype):
    top = EXPONENTS[data(dtype).dtype.name][0]
    a = np.array([[4, 4, 1], [-4, 4, 2], [1, 3, 4]], dtype)
    for rows in ([top, top, top], [top, top, -top], [top, -top, 0], [-top, -top, -top], [top, 5 - top, -20]):
        scaled = np.ldexp(a, np.array(rows)[:, None])
        sign, logarithm = weft.linalg.slogdet(scaled)
        assert float(sign) == 1
        np.testing.assert_allclose(
            float(logarithm), np.log(96) + sum(rows) * np.log(2), 0, 8 * top * np.finfo(dtype).eps
        )
        assert_scaled(weft.linalg.det(scaled), 96.0, sum(rows), dtype, 4 * top)
