"""Reductions down the columns of long, narrow matrices. The values are small whole numbers, so sums are exact."""

import numpy as np
import pytest
import weft
from marks import many_kernels
from trials import assert_same, in_form

GENERATOR = np.random.default_rng(0)


@many_kernels
@pytest.mark.parametrize("rows", [64, 1024, 4099, 70001])
@pytest.mark.parametrize("columns", [2, 3, 8, 17, 32, 100, 256])
def test_each_reduction_of_each_width(rows, columns):
    values = GENERATOR.integers(-9, 10, (rows, columns))
    values[-1], values[rows // 2, 0] = 20, -30
    for dtype, form in ("float32", "stored"), ("float64", "offset"), ("int16", "reversed"):
        host = values.astype(dtype)
        x = in_form(host, form)
        for name in "sum", "min", "max", "argmax":
            assert_same(getattr(weft, name)(x, axis=0), getattr(np, name)(host, axis=0))


@many_kernels
@pytest.mark.parametrize("columns", [5, 16, 40])
def test_with_broadcast_operands_a_stored_result_and_an_epilogue(columns):
    def work(xp, x, labels, centre):
        members = xp.astype(labels[:, None] == xp.arange(columns), xp.float32)
        shifted = (x[:, 1:-2] - centre) * members
        return shifted, xp.sum(shifted, axis=0) / xp.sum(members, axis=0) + centre, xp.max(shifted, axis=0)

    x = GENERATOR.integers(-9, 10, (30011, columns + 3)).astype(np.float32)
    host = x, GENERATOR.integers(0, columns, len(x)), x[0, 3:].copy()
    results = work(weft, *map(weft.asarray, host))
    weft.eval(results)
    for got, wanted in zip(results, work(np, *host), strict=True):
        assert_same(got, wanted)


def test_a_nan_spoils_only_its_column():
    values = np.ones((9001, 6), np.float32)
    values[9000, 1], values[17, 4] = np.nan, np.inf
    assert_same(weft.sum(weft.asarray(values), axis=0), values.sum(0))
