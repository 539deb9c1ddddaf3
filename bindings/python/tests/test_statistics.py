"""Histograms, quantiles, moments, folds by key and neighbours agree with NumPy and SciPy."""

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, INTEGER, Composed, assert_close, assert_same, check, widened

distance = pytest.importorskip("scipy.spatial.distance")
properties = Composed()
TYPES = ["float32", "float32", "float64", "int32", "uint8"]
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


def mean_dtype(*arrays):
    dtype = np.result_type(*(array.dtype for array in arrays))
    return dtype if dtype.kind in "fc" else np.dtype(np.float64)


@properties.of("bincount")
def counts(draw, _):
    dtype = draw.dtype(INTEGER)
    x = draw.operand(
        draw.generator.integers(
            0, min(draw.choice([3, 256, 9000, 200_000]), np.iinfo(dtype).max), draw.shape(min_rank=1), dtype
        )
    )
    least, flat = draw.choice([0, 300]), x.numpy.ravel().astype(np.int64)
    assert_same(weft.bincount(x.weft, minlength=least), np.bincount(flat, minlength=least))
    w = draw.array(["float32"], x.shape, ties=True)
    assert_same(weft.bincount(x.weft, w.weft), np.bincount(flat, w.numpy.ravel()).astype(np.float32))


@properties.of("histogram")
def histograms(draw, _):
    limits = draw.choice([None, (-2, 2), (-0.7, 5.3), (1, 1)])
    x = draw.array(TYPES, special=limits is not None, ties=draw.flag())
    bins = draw.choice([1, 10, 256, 5000, [-3, -1, -1, 0.5, 2]])
    check(weft.histogram, np.histogram, x, bins, limits)
    w = draw.array(["float64"], x.shape, ties=True)
    check(weft.histogram, np.histogram, x, bins, limits, weights=w)


@properties.of("median", "quantile")
def quantiles(draw, name):
    x = draw.array(TYPES, draw.shape(empty=False), ties=draw.flag())
    if x.dtype.kind == "f" and draw.flag():
        x = draw.operand(np.where(draw.generator.random(x.shape) < 0.02, np.nan, x.numpy))
    options, q = {"axis": draw.axes(x.ndim), "keepdims": draw.flag()}, []
    if name == "quantile":
        options["method"] = draw.choice(["linear", "lower", "higher", "nearest", "midpoint"])
        q = [draw.choice([0, 0.3, 1.0, [0.5, 0.25, 1], [[0.1], [0.9]]])]
    got, wanted = getattr(weft, name)(x.weft, *q, **options), getattr(np, name)(widened(x.numpy), *q, **options)
    if options.get("method") in ("lower", "higher", "nearest"):
        assert_same(got, wanted.astype(x.dtype))
    else:
        assert_close(got, wanted, mean_dtype(x), 4)


@properties.of("average")
def weighted_moments(draw, _):
    x = draw.array([*TYPES, "complex64"], draw.shape(min_rank=1, empty=False))
    axis = draw.axis(x.ndim)
    w = draw.operand(draw.generator.integers(1, 5, draw.choice([x.shape, x.shape[axis]])).astype(np.float32))
    mean, total = np.average(x.numpy + np.longdouble(0), axis, w.numpy, True, keepdims=True)
    squares = np.average(abs(x.numpy - mean) ** 2, axis, w.numpy, keepdims=True)
    dtype = mean_dtype(x, w)
    assert_close(weft.average(x.weft, axis=axis, weights=w.weft), mean.squeeze(axis), dtype)
    got = weft.weighted_var(x.weft, w.weft, axis=axis, correction=0.5, keepdims=True)
    assert_close(got, squares * total.real / (total.real - 0.5), np.finfo(dtype).dtype, 128)


@properties.of("cov", "corrcoef")
def covariances(draw, name):
    x = draw.array([*TYPES, "complex64"], draw.choice([(30,), (2, 50), (20, 300)]))
    if x.form != "broadcast" or x.ndim > 1:
        function = weft.cov if name == "cov" else weft.corrcoef
        assert_close(function(x.weft), getattr(np, name)(x.numpy), mean_dtype(x))


@properties.of("by_key")
def by_key(draw, _):
    x, op = draw.array(TYPES, draw.shape(min_rank=1), ties=True), draw.choice(list(UFUNCS))
    axis = draw.axis(x.ndim)
    keys = np.cumsum(draw.generator.random(x.shape[axis]) < (0.4 if op == "prod" else draw.choice([0, 0.01, 0.4]))) % 3
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    scans = [UFUNCS[op].accumulate(run, axis) for run in np.split(x.numpy, starts[1:], axis)]
    wanted = np.concatenate(scans, axis)
    assert_same(weft.scan_by_key(keys, x.weft, axis=axis, op=op), wanted)
    ends = np.append(starts, len(keys))[1:] - 1
    assert_same(weft.reduce_by_key(keys, x.weft, axis=axis, op=op), (keys[starts], wanted.take(ends, axis)))
    if op == "sum":
        assert_same(weft.scan_by_key(keys, x.weft, axis=axis, exclusive=True), wanted - x.numpy)


@properties.of("sets")
def sets(draw, _):
    a = draw.array(["bool", *INTEGER, *TYPES], special=True)
    b = draw.array([a.dtype.name], special=True, ties=draw.flag())
    check(weft.union1d, np.union1d, a, b)
    check(weft.intersect1d, np.intersect1d, a, b)


@properties.of("nearest_neighbors")
def neighbours(draw, _):
    count, features = draw.choice([1, 7, 300]), draw.choice([1, 3, 40])
    points = draw.array(TYPES, (count, features), ties=True)
    queries = draw.array([points.dtype.name], (draw.choice([0, 1, 200]), features), ties=True)
    metric, k = (
        draw.choice(["euclidean", "sqeuclidean", "cityblock", "chebyshev", "hamming"]),
        draw.choice([1, min(5, count)]),
    )
    table = distance.cdist(queries.numpy, points.numpy, metric)
    distances, indices = weft.nearest_neighbors(points.weft, queries.weft, k, metric=metric)
    assert_same(indices, np.argsort(table, 1, stable=True)[:, :k])
    assert_close(distances, np.sort(table, 1)[:, :k], mean_dtype(points), 2)


@pytest.mark.parametrize("name", properties.sampled())
def test_like_numpy(name):
    properties.run(name)


def test_the_histogram_of_the_photograph(cat):
    assert_same(weft.histogram(cat, 100, (10, 210)), np.histogram(cat, 100, (10, 210)))


@pytest.mark.skipif(COMPILES_SLOWLY, reason="compiling is slow")
class TestMany:
    @pytest.mark.parametrize("dtype", [np.float32, np.float64])
    @pytest.mark.parametrize("ends", [(0.1, 0.8), (-3, 1e-3), (1000.1, 1001.2), (1000.1, 1000.3)])
    def test_elements_at_an_edge_fall_as_in_numpy(self, dtype, ends):
        for limits in (None, ends):
            edges = np.histogram_bin_edges(np.array(ends, dtype), 1000, limits)
            x = np.concatenate([edges, np.nextafter(edges[1:], -np.inf), np.nextafter(edges[:-1], np.inf)])
            assert_same(weft.histogram(x, 1000, limits), np.histogram(x, 1000, limits))

    def test_an_infinity_is_a_median_like_any_other(self):
        x = np.array([[1, 2, np.inf, np.inf], [1, np.inf, np.inf, np.inf], [-np.inf, -np.inf, 1, 2]], np.float32)
        assert_same(weft.median(x, axis=1), np.median(x, axis=1))
        assert_same(weft.median(x[:, :3], axis=1), np.median(x[:, :3], axis=1))

    def test_a_median_is_the_mean_of_the_middle_two_rounded_once(self):
        assert float(weft.median(np.array([-(2**24), 2**24 + 2], np.float32))) == 1
        x = np.random.default_rng(0).standard_normal((500, 4), np.float32)
        assert_same(weft.median(x, axis=1), np.median(x, axis=1))

    def test_a_run_is_not_spoilt_by_the_one_before(self):
        values = np.array([np.nan, 1e30, 1, 2], np.float32)
        assert_same(weft.scan_by_key([5, 6, 7, 7], values), np.array([np.nan, 1e30, 1, 3], np.float32))

    def test_neighbours_are_found_in_batches(self):
        points = np.arange(2100, dtype=np.float32)[:, None] * np.ones(9, np.float32)  # too many features for a tree
        _, indices = weft.nearest_neighbors(points, points[:-1] + 0.25, 2)
        assert_same(indices, np.arange(2099)[:, None] + [0, 1])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: weft.bincount(x), weft.TypeMismatchError, "integers"),
        (lambda x: weft.bincount([1, -2]), weft.ArgumentError, "-2 is negative"),
        (lambda x: weft.histogram(x, 0, (0, 1)), weft.ArgumentError, "0 bins"),
        (lambda x: weft.histogram(x, 3, (0, np.inf)), weft.ArgumentError, "finite"),
        (lambda x: weft.histogram(x, 2**30, (0, 1)), weft.LimitError, "apart"),
        (lambda x: weft.histogram(x, [1]), weft.ArgumentError, "two or more"),
        (lambda x: weft.quantile(x, 1.5), weft.ArgumentError, "1.5 is not from 0 to 1"),
        (lambda x: weft.median(x[:0]), weft.ShapeError, "empty"),
        (lambda x: weft.average(x, axis=0, weights=x[0]), weft.ShapeError, "broadcast"),
        (lambda x: weft.reduce_by_key(x[0], x), weft.ShapeError, "4 keys"),
        (lambda x: weft.nearest_neighbors(x, x, 4), weft.ArgumentError, "k is 4"),
        (lambda x: weft.nearest_neighbors(x, x.T), weft.ShapeError, "features"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(weft.ones((3, 4), dtype=weft.float32))
