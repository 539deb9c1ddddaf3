"""The factorizations that the runtime composes where a plugin declines them, against NumPy and SciPy.

The matrices span several panels, and the stacks are long enough for the CUDA plugin to decline what it cannot batch.
Every test holds for LAPACK too.
"""

import json

import numpy as np
import pytest
import scipy.linalg
import weft
from trials import COMPILES_SLOWLY
from weft import linalg

BACKEND = weft.current_device().backend
IS_FAST = BACKEND in ("cpu", "opencl", "cuda") and not COMPILES_SLOWLY
COUNT = 16
TALL, WIDE, SQUARE = (COUNT, 37, 34), (COUNT, 5, 37), (2, 70, 70)
SHAPES = [SQUARE] if COMPILES_SLOWLY else [SQUARE, TALL, WIDE, (1, 33, 1), (3, 1, 1)]
SMALL = (COUNT, 35, 7)

each_type = pytest.mark.parametrize(
    "dtype", ["float32"] if COMPILES_SLOWLY else ["float32", "float64", "complex64", "complex128"]
)
each_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)


@pytest.fixture(autouse=True)
def stays_on_the_device():
    before = weft.stats()["fallbacks"]
    yield
    assert weft.stats()["fallbacks"] == before


def normal(shape, dtype):
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def positive_definite(shape, dtype):
    a = normal(shape, dtype)
    return a @ a.conj().mT / shape[-1] + np.eye(shape[-1], dtype=dtype)


def computed(function, *arrays, **options):
    """The results of a function of weft.linalg, as a list of NumPy's arrays."""
    results = function(*map(weft.asarray, arrays), **options)
    return [np.asarray(result) for result in (results if isinstance(results, tuple) else [results])]


def assert_near(got, want, dtype, scale=None):
    """Within the backward error of a stable method, for each matrix by itself."""
    assert got.shape == want.shape
    scale = np.abs(want if scale is None else scale).max(axis=(-2, -1))
    error = np.abs(got - want).max(axis=(-2, -1))
    assert (error <= 4 * (4 + max(got.shape[-2:])) * np.finfo(dtype).eps * scale).all(), error


def assert_orthonormal(columns):
    gram = columns.conj().mT @ columns
    assert_near(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape), columns.dtype)


def assert_is_lu(a, factors, pivots):
    k = min(a.shape[-2:])
    lower, upper = np.tril(factors[..., :k], -1) + np.eye(a.shape[-2], k), np.triu(factors[..., :k, :])
    swapped = a.copy()
    for matrix, swaps in zip(swapped, pivots, strict=True):
        for row, partner in enumerate(swaps):
            matrix[[row, partner]] = matrix[[partner, row]]
    assert np.abs(lower).max() <= (1.415 if np.iscomplexobj(a) else 1)
    assert_near(lower @ upper, swapped, a.dtype, upper)


def assert_is_qr(a, q, r):
    assert_orthonormal(q)
    assert not np.tril(r, -1).any()
    assert_near(q @ r, a, a.dtype)


def assert_is_svd(a, u, s, vh):
    k = s.shape[-1]
    want = np.linalg.svd(a.astype("complex128"), compute_uv=False)[:, None]
    assert_orthonormal(u)
    assert_orthonormal(vh.mT)
    assert (np.diff(s) <= 0).all()
    assert_near(s[:, None], want, a.dtype)
    assert_near(u[..., :k] * s[:, None] @ vh[:, :k], a, a.dtype, want)


@each_shape
@each_type
def test_lu_pivots_as_lapack_does(shape, dtype):
    a = normal(shape, dtype)
    factors, pivots = computed(linalg.lu_factor, a)
    assert_is_lu(a, factors, pivots)
    if BACKEND != "cuda" or "float" in dtype:
        np.testing.assert_array_equal(pivots[0], scipy.linalg.lu_factor(a[0])[1])


@each_type
def test_systems_are_solved(dtype):
    a, b = normal(SQUARE, dtype), normal((*SQUARE[:2], 3), dtype)
    (x,) = computed(linalg.solve, a, b)
    assert_near(a @ x, b, dtype, np.abs(a) @ np.abs(x))


@each_type
def test_cholesky_reads_only_the_lower_triangle(dtype):
    a = positive_definite(SQUARE, dtype)
    (lower,) = computed(linalg.cholesky, np.where(np.tri(SQUARE[-1], dtype=bool), a, np.nan))
    assert_near(lower, np.linalg.cholesky(a), dtype)


@each_shape
@each_type
def test_qr(shape, dtype):
    a = normal(shape, dtype)
    for mode in ("reduced", "complete"):
        (q, r), want = computed(linalg.qr, a, mode=mode), np.linalg.qr(a, mode)
        assert (q.shape, r.shape) == (want.Q.shape, want.R.shape)
        assert_is_qr(a, q, r)
        np.testing.assert_array_equal(np.sign(r.diagonal(0, 1, 2).real), np.sign(want.R.diagonal(0, 1, 2).real))


def awkward_stack(shape, dtype):
    """Matrices of low rank, with repeated or graded singular values, and with columns that need no reflection."""
    a, k = normal(shape, dtype), min(shape[1:])
    u, _, vh = np.linalg.svd(a[0], full_matrices=False)
    a[1], a[2], a[3] = 0, 1, np.eye(*shape[1:])
    a[4] = np.triu(a[4])
    a[5] = a[5, :, :2] @ a[5, :2]
    a[6] = u @ vh
    a[7] = u * np.geomspace(1, np.finfo(dtype).eps, k) @ vh
    a[8] *= np.geomspace(1e-15, 1, shape[2])
    a[9] *= np.geomspace(1e-15, 1, shape[1])[:, None]
    a[10, :, ::2] = 0
    return a


@each_type
def test_qr_of_awkward_matrices(dtype):
    a = awkward_stack(SMALL if COMPILES_SLOWLY else TALL, dtype)
    assert_is_qr(a, *computed(linalg.qr, a))


@each_type
def test_qr_holds_where_squares_would_leave_the_range(dtype):
    limits = np.finfo(dtype)
    a = normal(SMALL, dtype)
    scales = np.ldexp(1.0, np.linspace(limits.minexp + 30, limits.maxexp - 8, COUNT).astype(int))[:, None, None]
    q, r = computed(linalg.qr, (a * scales).astype(dtype))
    assert_is_qr(a, q, r / scales)


@pytest.mark.skipif(COMPILES_SLOWLY, reason="a processor leaves it to LAPACK")
@pytest.mark.parametrize("shape", [SMALL, WIDE, (COUNT, 33, 1)], ids=str)
@each_type
def test_svd_of_a_stack(shape, dtype):
    a = awkward_stack(shape, dtype) if shape[2] > 1 else normal(shape, dtype)
    u, s, vh = computed(linalg.svd, a)
    assert (u.shape[-1], vh.shape[-2]) == shape[1:]
    assert_is_svd(a, u, s, vh)
    assert_is_svd(a, *computed(linalg.svd, a, full_matrices=False))
    assert_near(computed(linalg.svdvals, a)[0][:, None], s[:, None], dtype)


@pytest.mark.skipif(not IS_FAST, reason="it is too much work for this device")
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_larger_matrices(dtype):
    a = awkward_stack((COUNT, 70, 66), dtype)
    assert_is_svd(a, *computed(linalg.svd, a))
    a = normal((1, 1100, 1100), dtype)
    assert_is_lu(a, *computed(linalg.lu_factor, a))
    assert_is_qr(a, *computed(linalg.qr, a))
    a = positive_definite(a.shape, dtype)
    assert_near(computed(linalg.cholesky, a)[0], np.linalg.cholesky(a), dtype)


@pytest.mark.parametrize("function", [linalg.lu_factor, linalg.qr])
def test_a_nan_spoils_only_its_own_matrix(function):
    a = normal(SQUARE if COMPILES_SLOWLY else TALL, "float32")
    clean = computed(function, a)
    a[0, 3, 2] = np.nan
    spoilt = computed(function, a)
    assert np.isnan(spoilt[0][0]).any()
    for got, want in zip(spoilt, clean, strict=True):
        np.testing.assert_array_equal(got[1:], want[1:])


@pytest.mark.parametrize("column", [0, 40, 69])
def test_a_zero_pivot_fails_a_solve_but_leaves_whole_factors(column):
    a = normal(SQUARE, "float32")
    a[1, :, column] = 0
    assert_is_lu(a, *computed(linalg.lu_factor, a))
    with pytest.raises(weft.SingularError, match=r"at \(1,\) of the stack"):
        computed(linalg.solve, a, a[..., :3])


@pytest.mark.parametrize("value", [0, -1, np.nan])
@pytest.mark.parametrize("place", [0, 40, 69])
def test_an_indefinite_matrix_is_named(place, value):
    a = positive_definite(SQUARE, "float32")
    a[1, place] = a[1, :, place] = 0
    a[1, place, place] = value
    with pytest.raises(weft.IndefiniteError, match=r"at \(1,\) of the stack"):
        computed(linalg.cholesky, a)


@pytest.mark.parametrize("function", [linalg.lu_factor, linalg.cholesky, linalg.qr])
def test_more_columns_need_no_more_programs_or_transfers(function, tmp_path):
    def costs(order):
        a = weft.asarray(positive_definite((2, order, order), "float32"))
        with weft.profile() as profile:
            weft.eval(function(a))
        profile.save_trace(tmp_path / "trace.json")
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        return weft.stats()["programs"], sum(event["cat"] == "transfer" for event in events)

    assert costs(70) == costs(102)
