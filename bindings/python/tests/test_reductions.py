"""Reductions, scans, sorts, searches and sets agree with NumPy."""

import operator

import numpy as np
import pytest
import weft
from trials import (
    ANY,
    FLOATING,
    INTEGER,
    NUMERIC,
    ORDERED,
    REAL,
    Properties,
    check,
    copy_of,
    in_double,
    like_numpy,
    limits,
)

properties = Properties()
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def over_axes(draw, x):
    return {"axis": draw.axes(x.ndim), "keepdims": draw.flag()}


def with_nans(draw, values):
    if values.dtype.kind != "f":
        return values
    return np.where(draw.generator.random(values.shape) < 0.2, np.nan, values).astype(values.dtype)


def summands(draw, name, dtypes, shape):
    values = draw.values(draw.dtype(dtypes), shape)
    return draw.operand(with_nans(draw, values) if name.startswith("nan") else values)


def factors(draw, name, shape):
    """Units, so that a long product neither overflows nor rounds."""
    dtype = draw.dtype(ANY)
    units = {"c": [1, -1, 1j], "f": [1, -1], "i": [1, -1, 3], "u": [1, 3], "b": [True] * 9 + [False]}[dtype.kind]
    values = np.asarray(draw.generator.choice(units, shape), dtype)
    return draw.operand(with_nans(draw, values) if name.startswith("nan") else values)


def noise(x):
    """The size of a sum's rounding errors, in units of the last place of 1."""
    return 3 * np.sqrt(x.numpy.size) if x.dtype != np.float16 else 1


@properties.of("sum", "nansum")
def total(draw, name):
    x = summands(draw, name, ANY, draw.shape())
    options = over_axes(draw, x)
    if x.dtype.kind in "iu" and draw.flag():
        options["dtype"] = draw.dtype(INTEGER)
    check(getattr(weft, name), in_double(getattr(np, name)), x, **options, ulps=64, scale=noise(x))


@properties.of("prod", "nanprod")
def product(draw, name):
    x = factors(draw, name, draw.shape())
    like_numpy(name, x, **over_axes(draw, x))


@properties.of("mean", "nanmean")
def mean(draw, name):
    x = summands(draw, name, ANY, draw.shape())
    check(getattr(weft, name), in_double(getattr(np, name)), x, **over_axes(draw, x), ulps=64, scale=1)


@properties.of("var", "std", "nanvar", "nanstd")
def spread(draw, name):
    x = summands(draw, name, NUMERIC, draw.shape())
    oracle = in_double(getattr(np, name), "iufc", np.longdouble)
    check(getattr(weft, name), oracle, x, **over_axes(draw, x), correction=draw.choice([0, 1]), ulps=128, scale=1)


@properties.of("min", "max", "nanmin", "nanmax")
def extreme(draw, name):
    x = draw.array(ORDERED, draw.shape(), special=draw.flag())
    options = over_axes(draw, x)
    try:
        np.max(x.numpy, **options)
    except ValueError:
        with pytest.raises(ValueError, match=name):
            getattr(weft, name)(x.weft, **options)
    else:
        like_numpy(name, x, **options)


@properties.of("argmin", "argmax", "nanargmin", "nanargmax")
def position(draw, name):
    def oracle(values, axis, keepdims):
        """NumPy refuses a row of NaNs, for which Weft gives 0."""
        if name.startswith("nan") and values.dtype.kind == "f":
            values = np.where(np.isnan(values), np.inf if "min" in name else -np.inf, values)
        return getattr(np, name.removeprefix("nan"))(values, axis, keepdims=keepdims)

    values = draw.values(draw.dtype(ORDERED), draw.shape(), ties=draw.flag())
    x = draw.operand(with_nans(draw, values) if draw.flag() else values)
    axes = [axis for axis in range(-x.ndim, x.ndim) if x.shape[axis]] + [None] * (0 not in x.shape)
    check(getattr(weft, name), oracle, x, axis=draw.choice(axes), keepdims=draw.flag())


@properties.of("any", "all", "count_nonzero")
def truth(draw, name):
    x = draw.array(ties=True)
    like_numpy(name, x, **over_axes(draw, x))


@properties.of("matmul", "__matmul__", "__imatmul__", "vecdot", "tensordot")
def inner_products(draw, name):
    """Small whole numbers, so that the order of a sum does not matter."""

    def factor(shape):
        values = draw.values(dtype, shape, ties=True)
        return draw.operand(np.sign(values) if dtype == np.float16 else values)

    dtype, shape = draw.dtype(NUMERIC), draw.shape(min_rank=1)
    x, columns = factor(shape), draw.randint(0, 4)
    if name == "vecdot":
        like_numpy(name, x, factor((*draw.broadcastable(shape[:-1]), shape[-1])))
    elif name == "tensordot":
        axes = draw.sample(range(x.ndim), draw.randint(0, x.ndim))
        y = factor((columns, *(shape[axis] for axis in axes)))
        like_numpy(name, x, y, axes=(axes, list(range(1, y.ndim))))
    elif name == "__imatmul__":
        x = factor((*shape, columns))
        check(lambda a, b: operator.imatmul(copy_of(a), b), np.matmul, x, factor((columns, columns)))
    else:
        y = factor(draw.choice([shape[-1:], (*draw.broadcastable(shape[:-2]), shape[-1], columns)]))
        check(weft.matmul if name == "matmul" else operator.matmul, np.matmul, x, y)


def scan_oracle(name):
    ufunc = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}[name.split("_")[1]]

    def scan(values, axis, include_initial=False, exclusive=False):
        result = ufunc.accumulate(values, axis)
        low, high = {"f": (-np.inf, np.inf), "b": (False, True), "c": (0, 0)}.get(result.dtype.kind) or limits(
            result.dtype
        )
        identity = {np.minimum: high, np.maximum: low}.get(ufunc, ufunc.identity)
        shape = list(result.shape)
        shape[axis] = 1
        padded = np.concat([np.full(shape, identity, result.dtype), result], axis)
        return padded if include_initial else np.delete(padded, -1 if exclusive else 0, axis)

    return in_double(scan)


@properties.of("cumulative_sum", "cumulative_prod", "cumulative_min", "cumulative_max")
def scans(draw, name):
    shape = draw.shape(min_rank=1)
    if name == "cumulative_prod":
        x = factors(draw, name, shape)
    else:
        x = draw.array(ANY, shape, ties=True) if name == "cumulative_sum" else draw.array(ORDERED, shape, special=True)
    form = draw.choice([{}, {"include_initial": True}, {"exclusive": True}])
    check(getattr(weft, name), scan_oracle(name), x, axis=draw.axis(x.ndim), **form)


@properties.of("diff")
def differences(draw, name):
    x = draw.array(ANY, draw.shape(min_rank=1))
    axis = draw.axis(x.ndim)
    edge = list(x.shape)
    edge[axis] = 2
    ends = {end: draw.array([x.dtype.name], tuple(edge)) for end in ("prepend", "append") if draw.flag()}
    like_numpy(name, x, axis=axis, n=draw.randint(1, 3), **ends)


def order(values, axis, descending):
    """Stable in both directions."""
    if not descending:
        return np.argsort(values, axis, stable=True)
    return values.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, stable=True), axis)


def keys(draw, dtypes=ANY):
    return draw.array(dtypes, draw.shape(min_rank=1), special=draw.flag(), ties=draw.flag())


@properties.of("sort", "argsort")
def sorting(draw, name):
    def oracle(values, axis, descending):
        positions = order(values, axis, descending)
        return positions if name == "argsort" else np.take_along_axis(values, positions, axis)

    x = keys(draw)
    check(getattr(weft, name), oracle, x, axis=draw.axis(x.ndim), descending=draw.flag())


@properties.of("sort_by_key")
def sorting_by_key(draw, name):
    def oracle(*arrays, axis, descending):
        return [np.take_along_axis(array, order(arrays[0], axis, descending), axis) for array in arrays]

    x = keys(draw)
    check(weft.sort_by_key, oracle, x, draw.array(ANY, x.shape), axis=draw.axis(x.ndim), descending=draw.flag())


@properties.of("top_k")
def best(draw, name):
    def oracle(values, k, axis, mode):
        positions = np.take(order(values, axis, mode == "largest"), np.arange(k), axis)
        return np.take_along_axis(values, positions, axis), positions

    x = keys(draw, ORDERED)
    axis = draw.axis(x.ndim)
    check(weft.top_k, oracle, x, draw.randint(0, x.shape[axis]), axis=axis, mode=draw.choice(["largest", "smallest"]))


@properties.of("searchsorted")
def searching(draw, name):
    haystack = draw.array(INTEGER + REAL, draw.shape(min_rank=1, max_rank=1), special=True, ties=draw.flag())
    sorter = weft.argsort(haystack.weft)
    side = draw.choice(["left", "right"])
    check(
        lambda a, b: weft.searchsorted(a, b, side=side, sorter=sorter),
        lambda a, b: np.searchsorted(np.sort(a), b, side),
        haystack,
        draw.array([haystack.dtype.name], special=True, ties=True),
    )


@properties.of("isin")
def membership(draw, name):
    x = draw.array(ties=True)
    like_numpy(name, x, draw.array([x.dtype.name], (draw.randint(0, 4), 2), ties=True), invert=draw.flag())


@properties.of("unique_values", "unique_counts", "unique_inverse", "unique_all")
def distinct(draw, name):
    def oracle(values):
        result = np.unique_all(values)
        parts = {"values": [], "counts": [3], "inverse": [2], "all": [1, 2, 3]}[name.split("_")[1]]
        return [result[i] for i in (0, *parts)] if parts else result.values

    check(getattr(weft, name), oracle, draw.array(INTEGER + FLOATING + ["bool"], ties=draw.flag()))


@pytest.mark.parametrize("name", properties.sampled())
def test_agrees_with_numpy(name):
    properties.run(name)


def test_a_complex_sum_of_negative_zeros_has_numpys_phase():
    z = np.full(3, complex(-1, -0.0), np.complex64)
    assert not np.signbit(complex(weft.sum(weft.asarray(z))).imag)
