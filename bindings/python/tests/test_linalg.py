"""weft.linalg against NumPy. Vectors are unique only up to a phase, so their magnitudes are compared."""

import inspect

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, FORMS, in_form
from weft import linalg

BACKEND = weft.current_device().backend
DTYPES = ["float32", "float64", "complex64", "complex128"] if BACKEND == "cpu" else ["complex64"]
ORDERS = [3, 20] if BACKEND == "cpu" else [20]
pytestmark = pytest.mark.usefixtures("host_fallback_on_opencl")


def magnitudes(xp, parts):
    return [xp.abs(part) for part in parts]


def by_size(xp, values):
    return xp.sort(xp.abs(values), axis=-1)


def residual(x, values, vectors):
    return 1 + x @ vectors - vectors * values[..., None, :]


def lu_product(x):
    rows, lower, upper = linalg.lu(x)
    return weft.take_along_axis(lower @ upper, weft.argsort(rows, axis=-1)[..., None], axis=-2)


# Each takes the namespace, a stack of well-conditioned square matrices, and a stack of tall ones.
FORMULAS = {
    "cholesky": lambda xp, a, b: [xp.linalg.cholesky(a, upper=upper) for upper in (False, True)],
    "cross": lambda xp, a, b: [xp.linalg.cross(a[:, :3, :2], b[0, :3], axis=-2)],
    "det": lambda xp, a, b: [xp.linalg.det(a / 16)],
    "diagonal": lambda xp, a, b: [xp.linalg.diagonal(b, offset=-1)],
    "eig": lambda xp, a, b: [residual(a, *xp.linalg.eig(a)) + 0j],
    "eigh": lambda xp, a, b: magnitudes(xp, xp.linalg.eigh(a)),
    "eigvals": lambda xp, a, b: [by_size(xp, xp.linalg.eigvals(a))],
    "eigvalsh": lambda xp, a, b: [xp.linalg.eigvalsh(a)],
    "inv": lambda xp, a, b: [xp.linalg.inv(a)],
    "lstsq": lambda xp, a, b: xp.linalg.lstsq(b[0], a[1])[:2],
    "lu": lambda xp, a, b: [x if xp is np else lu_product(x) for x in (b, b.mT)],
    "lu_factor": lambda xp, a, b: [np.linalg.solve(a, b) if xp is np else linalg.lu_solve(linalg.lu_factor(a), b)],
    "matrix_norm": lambda xp, a, b: [xp.linalg.matrix_norm(b, ord=order, keepdims=True) for order in linalg._NORMS],
    "matrix_power": lambda xp, a, b: [xp.linalg.matrix_power(a, n) for n in (-3, 0, 6)],
    "matrix_rank": lambda xp, a, b: [xp.linalg.matrix_rank(b @ b.mT), xp.linalg.matrix_rank(a, rtol=0.61)],
    "outer": lambda xp, a, b: [xp.linalg.outer(a[0, 0], b[0, 0])],
    "pinv": lambda xp, a, b: [xp.linalg.pinv(b), xp.linalg.pinv(b.mT), xp.linalg.pinv(a, rtol=0.61)],
    "qr": lambda xp, a, b: magnitudes(xp, [*xp.linalg.qr(b), *xp.linalg.qr(b.mT, mode="complete")]),
    "slogdet": lambda xp, a, b: xp.linalg.slogdet(xp.flip(a, axis=-1)),
    "solve": lambda xp, a, b: [xp.linalg.solve(a, b), xp.linalg.solve(a[0], b), xp.linalg.solve(a, b[0, :, 0])],
    "svd": lambda xp, a, b: magnitudes(xp, [*xp.linalg.svd(a), *xp.linalg.svd(b.mT, full_matrices=False)]),
    "svdvals": lambda xp, a, b: [xp.linalg.svdvals(b)],
    "trace": lambda xp, a, b: [xp.linalg.trace(a, offset=1), xp.linalg.trace(a, dtype=xp.complex128)],
    "vector_norm": lambda xp, a, b: [xp.linalg.vector_norm(a, axis=(0, 2), ord=p) for p in (2, 0, -1.5, np.inf)],
}


def test_every_function_has_a_formula():
    own = {name for name, f in vars(linalg).items() if inspect.isfunction(f) and f.__module__ == linalg.__name__}
    assert {name for name in own if name[0] != "_"} == {*FORMULAS, "lu_solve"}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", FORMULAS)
def test_agrees_with_numpy(name, dtype, order):
    if COMPILES_SLOWLY and name not in ("cholesky", "inv", "svdvals"):
        pytest.skip("kernels take too long to compile on this device")
    parts = np.random.default_rng(order).uniform(-1, 1, (2, 4, order, order + 2))
    values = parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]
    a = (values[..., 2:] * (1 - np.eye(order)) + np.diag(8.0 + 2 * np.arange(order))).astype(dtype)
    b = values[..., :2].astype(dtype)
    turn = list(FORMULAS).index(name) + DTYPES.index(dtype) + order
    forms = [form for form in FORMS if form != "broadcast"]
    results = FORMULAS[name](weft, in_form(a, forms[turn % 6]), in_form(b, forms[(turn + 1) % 6]))
    for got, want in zip(results, FORMULAS[name](np, a, b), strict=True):
        assert (got.shape, got.dtype.name) == (want.shape, want.dtype.name)
        np.testing.assert_allclose(got, want, rtol=0, atol=2000 * np.finfo(dtype).eps * np.abs(want).max())


@pytest.mark.parametrize(
    ("function", "kind", "text"),
    [
        (linalg.inv, weft.SingularError, "inv: the matrix is singular"),
        (linalg.cholesky, weft.IndefiniteError, "not positive definite"),
        (lambda x: linalg.svd(x / 0), weft.ConvergenceError, "svd: the matrix holds a NaN or an infinity"),
    ],
)
def test_bad_values_raise_a_linalg_error(function, kind, text):
    with pytest.raises(linalg.LinAlgError, match=text) as raised:
        function(weft.ones((2, 2), dtype=weft.float32))
    assert raised.type is kind


def test_unknown_options_are_refused():
    with pytest.raises(weft.ArgumentError, match="ord is 3"):
        linalg.matrix_norm(weft.eye(2), ord=3)
    with pytest.raises(weft.ArgumentError, match="'raw'"):
        linalg.qr(weft.eye(2), mode="raw")
