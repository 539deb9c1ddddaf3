"""The methods that operations take only for large operands, against NumPy and SciPy."""

import numpy as np
import pytest
import weft
from scipy import ndimage
from scipy.spatial import distance
from trials import ANY, INTEGER, Composed, Operand, assert_same, check, like_numpy, limits

properties = Composed()


@properties.of("nonzero")
def sparse_and_dense_flags(draw, name):
    shape = draw.choice([(draw.randint(9000, 9016),), (101, draw.randint(90, 97))])
    flags = draw.generator.random(shape) < draw.choice([0, 0.001, 0.1, 0.5, 0.99, 1])
    mask = draw.operand(flags.astype(draw.dtype(ANY)))
    like_numpy(name, mask)
    check(lambda x, m: x[m != 0], lambda x, m: x[m != 0], draw.array(shape=shape), mask)


@properties.of("repeat")
def uneven_counts(draw, name):
    counts = draw.generator.choice([0, 0, 0, 1, 2, draw.choice([3, 100])], draw.randint(2, 3000))
    like_numpy(name, draw.array(shape=(2, counts.size)), draw.operand(counts), axis=1)


@properties.of("isin")
def narrow_and_wide_sets(draw, name):
    dtype = draw.dtype(INTEGER)
    low, high = limits(dtype)
    first = draw.choice([low, high - 100, max(low, -50)])
    near = draw.generator.integers(max(low, first - 9), min(high, first + 109), 40000, dtype, endpoint=True)
    anywhere = draw.generator.integers(low, high, 40000, dtype, endpoint=True)
    elements = np.where(draw.generator.random(40000) < 0.5, near, anywhere)
    members = draw.choice([near, near, anywhere])[:50]
    like_numpy(name, draw.operand(elements.reshape(200, 200)), draw.operand(members), invert=draw.flag())


@properties.of("maximum_filter")
def borders_round_a_copied_interior(draw, _):
    x = draw.array(["uint8", "int32", "float32"], draw.choice([(70000,), (300, 230), (41, 42, 43)]))
    size = [draw.randint(1, 4) for _ in x.shape]
    border = {"mode": draw.choice(["constant", "nearest", "reflect", "mirror", "wrap"]), "cval": 5}
    check(weft.image.maximum_filter, ndimage.maximum_filter, x, size, **border)


@properties.of("median_filter")
def long_windows(draw, _):
    shape, size = draw.choice(
        [
            ((draw.randint(700, 3000),), (draw.randint(50, 600),)),
            ((300, 3), (draw.randint(50, 70), 1)),
            ((40, 70), (draw.randint(7, 12), draw.randint(8, 12))),
            ((6, 19, 7), (3, 9, 2)),
        ]
    )
    x = draw.array(["uint8", "int32", "float32", "float64"], shape, ties=draw.flag(), special=draw.random() < 0.3)
    values = x.numpy.astype(np.float64)
    values[np.isnan(values) & (draw.generator.random(shape) < 0.99)] = 1
    x, mode = draw.operand(values.astype(x.dtype)), draw.choice(["reflect", "nearest", "wrap", "constant"])
    nans = np.isnan(x.numpy)
    ordinary = ndimage.median_filter(np.where(nans, 0, x.numpy.astype(np.float64)), size, mode=mode)
    wanted = np.where(ndimage.maximum_filter(nans, size, mode=mode), np.nan, ordinary)
    assert_same(weft.image.median_filter(x.weft, size, mode=mode), wanted.astype(x.dtype))


def assert_nearest(points, queries, k, metric):
    """For whole numbers, whose distances are exact, so that ties are the same."""
    distances, indices = weft.nearest_neighbors(points.weft, queries.weft, k, metric=metric)
    rows = np.linspace(0, queries.shape[0] - 1, 150).astype(int)
    table = np.nan_to_num(distance.cdist(queries.numpy[rows], points.numpy, metric), nan=np.inf, posinf=np.inf)
    wanted = np.argsort(table, 1, stable=True)[:, :k]
    np.testing.assert_array_equal(np.asarray(indices)[rows], wanted)
    np.testing.assert_allclose(np.asarray(distances)[rows], np.take_along_axis(table, wanted, 1), 1e-6)


@pytest.mark.parametrize("name", properties.by_name)
def test_against_the_oracle(name):
    if name not in properties.sampled():
        pytest.skip("this device compiles slowly: set WEFT_TEST_FRACTION")
    properties.run(name)


slow = pytest.mark.skipif(not properties.sampled(), reason="this device compiles slowly: set WEFT_TEST_FRACTION")


@slow
@pytest.mark.parametrize(
    ("count", "features", "spread", "dtype", "k", "metric", "form"),
    [
        (8200, 2, 40, "float32", 1, "euclidean", "stored"),
        (3073, 1, 900, "int16", 2, "sqeuclidean", "lazy"),
        (4096, 3, 9, "float32", 5, "cityblock", "strided"),
        (4097, 4, 900, "float32", 5, "euclidean", "permuted"),
        (3000, 2, 40, "int32", 20, "chebyshev", "reversed"),
    ],
)
def test_neighbours_from_a_tree(count, features, spread, dtype, k, metric, form):
    generator = np.random.default_rng(count)
    points, queries = (
        Operand(generator.integers(-reach, reach, (count, features)).astype(dtype), form)
        for reach in (spread, spread + 2)
    )
    assert_nearest(points, queries, k, metric)


@slow
@pytest.mark.parametrize(("count", "equal", "value"), [(2500, 2500, 7), (9000, 1200, 7), (2500, 1, np.nan)])
def test_neighbours_among_points_that_a_tree_cannot_separate(count, equal, value):
    values = np.random.default_rng(0).integers(0, 1000, (count, 2)).astype(np.float32)
    values[:equal] = value
    points = Operand(values, "stored")
    assert_nearest(points, points, 3, "cityblock")


@slow
def test_neighbours_in_few_dimensions_need_no_table_of_distances():
    """Comparing all pairs would store and sort 4 million distances at a time."""
    device = weft.Device(weft.current_device().backend, weft.current_device().index, new_queue=True)
    count = 3000 if device.has_host_memory else 30000
    points = weft.asarray(np.random.default_rng(0).random((count, 2), np.float32), device=device)
    assert_same(weft.nearest_neighbors(points, points, 2)[1][:, 0], np.arange(count))
    assert weft.stats(device)["bytes_peak"] < 32 << 20


@slow
@pytest.mark.parametrize("size", [(1 << 21) + 3, (1 << 23) + 8])
def test_nonzero_among_millions(size):
    """A GPU packs flags from the first size on, and the second needs keys of 64 bits."""
    flags = np.random.default_rng(0).integers(0, 9, size, np.uint8) == 0
    assert_same(weft.nonzero(weft.asarray(flags)), np.nonzero(flags))


@slow
def test_a_long_median_runs_in_batches():
    x = np.random.default_rng(0).random(300000, np.float32)
    assert_same(weft.image.median_filter(x, 1001), ndimage.median_filter(x, 1001))
