"""Searches and sets compare integers exactly, whatever the two types promote to. Python's numbers are the oracle."""

import bisect
import itertools
import math

import numpy as np
import pytest
import weft
from marks import many_kernels
from trials import COMPILES, COMPILES_SLOWLY, assert_same

LANDMARKS = [0, 2**7, 2**8, 2**11, 2**24, 2**31, 2**32, 2**53, 2**61, 2**63, 2**64]
INTEGERS = sorted({sign * mark + step for mark in LANDMARKS for sign in (1, -1) for step in range(-2, 3)})
TYPES = ["int8", "uint8", "int32", "int64", "uint64", "float16", "float32", "float64"]
PAIRS = [pair for pair in itertools.product(TYPES, TYPES) if {"int32", "int64", "uint64"} & set(pair)]
if COMPILES:
    PAIRS = [("uint64", "int64"), ("int64", "float32"), ("float32", "uint64")][: 1 if COMPILES_SLOWLY else 3]


def landmarks(dtype):
    """Ascending values of the type at and around the places where some type stops being exact."""
    if dtype == "float64" and not weft.current_device().has_float64:
        pytest.skip("it needs f64")
    if np.dtype(dtype).kind != "f":
        return np.array([n for n in INTEGERS if np.iinfo(dtype).min <= n <= np.iinfo(dtype).max], dtype)
    with np.errstate(over="ignore"):
        return np.unique(np.array([*map(float, INTEGERS), -0.5, 0.5, 127.5, -math.inf, math.inf]).astype(dtype))


def searchsorted(a, values, side="left"):
    return weft.searchsorted(weft.asarray(a), values, side=side)


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_searches(first, second):
    a, b = landmarks(first), landmarks(second)
    for members in (b[::2], b[-14::2]):
        assert weft.isin(a, members).tolist() == [value in members.tolist() for value in a.tolist()]
    for side, search in (("left", bisect.bisect_left), ("right", bisect.bisect_right)):
        assert searchsorted(b, a, side=side).tolist() == [search(b.tolist(), value) for value in a.tolist()]


@many_kernels
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_intersections_and_histograms(first, second):
    a, b = landmarks(first), landmarks(second)
    assert weft.intersect1d(a, b[::2]).tolist() == sorted(set(a.tolist()) & set(b[::2].tolist()))
    for edges in (b[:-1], b[:-4], b[2:-2], b[abs(b.astype(float)) < 2**20]):
        inside = [value for value in a.tolist() if edges[0].item() <= value <= edges[-1].item()]
        bins = [bisect.bisect_right(edges[:-1].tolist(), value) - 1 for value in inside]
        assert_same(weft.histogram(a, edges)[0], np.bincount(bins, minlength=len(edges) - 1))


@many_kernels
@pytest.mark.parametrize("dtype", ["uint8", "int64", "uint64", "float32"])
def test_python_integers_need_not_fit_the_array(dtype):
    a = landmarks(dtype)
    for value in (-(2**63), -1, 1, 256, 2**24 + 1, 2**61 + 1, 2**63, 2**64 - 1):
        assert weft.isin(a, value).tolist() == [element == value for element in a.tolist()]
        assert bool(weft.isin(value, a)) == (value in a.tolist())
        assert int(searchsorted(a, value)) == bisect.bisect_left(a.tolist(), value)
        assert int(searchsorted(a, value, side="right")) == bisect.bisect_right(a.tolist(), value)


def test_a_list_of_integers_is_searched_exactly():
    assert weft.isin(np.array([2**61, 2**61 + 1], np.uint64), [2**61 + 1]).tolist() == [False, True]


@many_kernels
def test_nan_and_complex_values_beside_wide_integers():
    big, reals = np.array([2**61 - 1, 2**61, 2**61 + 1, 2**63 - 1]), np.array([2**61, np.nan], np.float32)
    assert searchsorted(big, reals).tolist() == [1, 4]
    assert searchsorted(reals, big, side="right").tolist() == [0, 1, 1, 1]
    assert weft.isin(reals, big).tolist() == [True, False]
    assert weft.histogram(reals, big)[0].tolist() == [0, 1, 0]
    values = np.array([2**61 - 1j, 2**61, 2**61 + 1j], np.complex64)
    assert searchsorted(big, values).tolist() == [1, 1, 2]
    assert searchsorted(values, big).tolist() == [0, 1, 3, 3]
    assert weft.isin(big, values).tolist() == [False, True, False, False]
    assert weft.isin(values, big).tolist() == [False, True, False]


@many_kernels
def test_a_union_takes_a_type_that_holds_it():
    real = np.float64 if weft.current_device().has_float64 else np.float32
    odd, unsigned = 2**61 + 1, np.array([2**61, 2**61 + 2], np.uint64)
    assert_same(weft.union1d(np.uint64([1, 2**63]), [-1]), np.array([-1, 1, 2**63], real))
    assert_same(weft.union1d(unsigned, [odd, -1]), np.int64([-1, 2**61, odd, odd + 1]))
    assert_same(weft.union1d(np.uint64([2**64 - 1]), [odd]), np.uint64([odd, 2**64 - 1]))
    assert_same(weft.union1d(np.float32([2, 2**61]), [odd]), np.int64([2, 2**61, odd]))
    assert_same(weft.union1d(np.uint8([7]), 256), np.int64([7, 256]))
    for other in (np.int8([-1]), np.float32([0.5])):
        with pytest.raises(weft.ScalarOverflowError, match="no type holds"):
            weft.union1d(np.uint64([2**64 - 1]), other)


@many_kernels
@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_equal_bins_hold_every_wide_integer(dtype):
    start, span = 2**61, 2**16 if weft.current_device().has_float64 else 2**45
    x = np.array([start + quarter * span // 4 + step for quarter in range(5) for step in (-1, 0, 1)], dtype)
    for limits in (None, (start, start + span), (start - 1, start + span + 1)):
        if limits and limits[0] < start and not weft.current_device().has_float64:
            continue
        counts, edges = (result.tolist() for result in weft.histogram(x, 4, limits))
        inside = [value for value in x.tolist() if edges[0] <= value <= edges[-1]]
        assert len(inside) == len(x) - 2 * (limits == (start, start + span))
        assert counts == np.bincount([bisect.bisect_right(edges[:-1], value) - 1 for value in inside]).tolist()


@many_kernels
def test_keys_and_weights_keep_their_last_bits():
    keys = np.array([2**63, 2**63 + 1, 2**63 + 1], np.uint64)
    values = np.array([2**61 + 1, 2**61 + 1, 2], np.int64)
    assert_same(weft.reduce_by_key(keys, values), (keys[:2], np.int64([2**61 + 1, 2**61 + 3])))
    assert_same(weft.scan_by_key(keys, values), np.int64([2**61 + 1, 2**61 + 1, 2**61 + 3]))
    assert_same(weft.bincount([0, 1, 1], values), np.int64([2**61 + 1, 2**61 + 3]))
    with pytest.raises(weft.LimitError, match="2\\^63 or more"):
        weft.bincount(keys)


@many_kernels
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "hamming"])
@pytest.mark.parametrize("types", [("int64", "int64"), ("uint64", "int64"), ("uint64", "uint64"), ("uint8", "uint8")])
def test_neighbours_among_integers(metric, types):
    start = 250 if types[0] == "uint8" else 2**62
    points, query = np.array([[start + 3], [start - 2], [start], [0]], types[0]), np.array([[start]], types[1])
    distances, indices = weft.nearest_neighbors(points, query, 3, metric=metric)
    assert indices.tolist() == [[2, 0, 1] if metric == "hamming" else [2, 1, 0]]
    assert distances.tolist() == [{"hamming": [0, 1, 1], "sqeuclidean": [0, 4, 9]}.get(metric, [0, 2, 3])]


@many_kernels
def test_differences_of_wide_integers_neither_round_first_nor_wrap():
    assert weft.gradient(np.array([0, 1, 4, 3]) + 2**61).tolist() == [1, 2, 1, -1]
    assert weft.gradient(np.array([-(2**63), 2**63 - 1])).tolist() == [2**64] * 2
    distances, _ = weft.nearest_neighbors(np.uint64([[2**64 - 1]]), np.int64([[-(2**63)]]), 1)
    assert distances.tolist() == [[3 * 2**63]]
