"""Products and weft.blas against dense formulas in NumPy. Whatever a routine must not read holds NaN."""

import inspect
import itertools
import random

import numpy as np
import pytest
import weft
from trials import ANY, FLOATING, FORMS, FRACTION, in_form
from weft import blas

GENERATOR = np.random.default_rng(0)


def sample(cases, least=1):
    cases = list(cases)
    return random.Random(0).sample(cases, max(least, round(len(cases) * min(FRACTION, 1))))


def draw(shape, dtype):
    values = GENERATOR.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * GENERATOR.uniform(-1, 1, shape)
    return values.astype(dtype)


def wide(values):
    return np.asarray(values).astype(np.result_type(values.dtype, np.float64))


def assert_near(got, want, dtype):
    got = np.asarray(got)
    assert (got.dtype, got.shape) == (dtype, want.shape)
    # Half floats add in f32, so their only visible error is the last rounding.
    scale = np.abs(want[~np.isnan(want)]).max(initial=1)
    np.testing.assert_allclose(
        got, want, rtol=0, atol=np.finfo(dtype).eps * scale * (0.6 if dtype == "float16" else 40)
    )


PRODUCT_SHAPES = [
    ((67, 33), (33, 45)),
    ((2, 1, 19, 17), (3, 17, 21)),
    ((3, 19, 17), (17, 21)),
    ((19, 17), (3, 17, 21)),
    ((41,), (2, 41, 23)),
    ((2, 23, 41), (41,)),
    ((300,), (300,)),
    ((5, 2, 3), (5, 3, 2)),
    ((40, 1), (1, 30)),
    ((4, 0), (0, 5)),
    ((0, 4, 3), (3, 5)),
]


@pytest.mark.parametrize(("shapes", "dtype"), sample(itertools.product(PRODUCT_SHAPES, ANY), 6))
def test_matmul_is_exact_on_whole_numbers_in_every_form(shapes, dtype):
    limit = 4 if dtype in FLOATING else 2**40
    for forms in sample(zip(FORMS, FORMS[2:] + FORMS[:2], strict=True)):
        a, b = (GENERATOR.integers(-limit, limit, shape) for shape in shapes)
        if dtype == "bool":
            a, b = a % 7 == 0, b % 7 == 0
        if dtype.startswith("complex"):
            a, b = a + 1j * np.flip(a), b - 1j * np.flip(b)
        x, y = (in_form(values.astype(dtype), form) for values, form in zip((a, b), forms, strict=True))
        np.testing.assert_array_equal(np.asarray(x @ y), np.asarray(x) @ np.asarray(y), strict=True)


@pytest.mark.skipif(weft.current_device().backend != "cpu", reason="only the CPU plugin cuts products")
@pytest.mark.parametrize("threads", [2, 7, 12])
@pytest.mark.parametrize(
    ("count", "m", "k", "n"),
    [
        (1, 257, 300, 385),
        (1, 19, 50021, 17),
        (3, 17, 20011, 33),
        (1, 1, 1501, 1025),
        (1, 1025, 1501, 1),
        (61, 65, 70, 49),
    ],
)
def test_a_product_is_the_same_in_any_number_of_pieces(threads, count, m, k, n):
    weft.configure("cpu", "threads", str(threads))
    try:
        device = weft.Device("cpu", new_queue=True)
    finally:
        weft.configure("cpu", "threads", None)
    a, b = (GENERATOR.integers(-3, 4, shape).astype("float32") for shape in [(count, m, k), (count, k, n)])
    with weft.using(device):
        for dtype, forms in [("float32", ("offset", "stored")), ("complex128", ("stored", "offset"))]:
            unit = 1j if dtype == "complex128" else 1
            x, y = in_form(a.astype(dtype) * unit, forms[0]), in_form(b.astype(dtype), forms[1])
            for left, right in [(x, y), (weft.contiguous(x.mT).mT, weft.contiguous(y.mT).mT)]:
                np.testing.assert_array_equal(np.asarray(left @ right), unit * (a @ b))


def test_tensordot_and_vecdot():
    a, b = draw((5, 6, 7, 2), "complex64"), draw((7, 2, 9, 5), "float32")
    x, y = weft.asarray(a), weft.asarray(b)
    for axes in [2, ((0, -2), (3, 0))]:
        assert_near(weft.tensordot(x, y, axes=axes), np.tensordot(wide(a), b, axes), "complex64")
    assert weft.tensordot(x, y, axes=0).shape == a.shape + b.shape
    assert_near(weft.vecdot(x, y[..., 0, 0], axis=-2), np.vecdot(wide(a), b[..., 0, 0], axis=-2), "complex64")


def test_the_operator_has_all_its_forms():
    a = weft.asarray([[1.0, 2], [3, 4]], dtype=weft.float32)
    assert ([1, 1] @ a).tolist() == weft.matmul(np.ones(2), a).tolist() == [4, 6]
    same = a
    a @= a
    assert same.tolist() == [[7, 10], [15, 22]]
    with pytest.raises(weft.ShapeError, match="in place"):
        a @= weft.ones((2, 1))
    with pytest.raises(weft.TypeMismatchError, match="in place"):
        a @= weft.ones((2, 2), dtype=weft.complex64)
    with pytest.raises(weft.AxisError, match="-1 is not a number of axes"):
        weft.tensordot(a, a, axes=-1)


def adjoint(a, hermitian):
    return a.mT.conj() if hermitian else a.mT


def band_of(a, below, above):
    rows, columns = a.shape[-2:]
    i, j = np.arange(rows)[:, None], np.arange(rows)[:, None] + np.arange(-below, above + 1)
    return np.where((j >= 0) & (j < columns), a[..., i, j.clip(0, columns - 1)], np.nan)


class Structured:
    """A batch of matrices, both whole and as the routines whose names begin with `prefix` store them."""

    def __init__(self, prefix, n, dtype, upper=False, unit=False, reach=5):
        self.hermitian, eye = prefix[0] == "h", np.eye(n, dtype=bool)
        i, j = np.indices((n, n))
        self.counts = (j >= i if upper else j <= i) & ((abs(i - j) <= reach) | (prefix[1] != "b"))
        values = draw((2, n, n), dtype) if prefix[0] != "t" else draw((2, n, n), dtype) / n**0.5 + 2 * eye
        values = values.astype(dtype)
        strict = np.where(self.counts & ~eye, wide(values), 0)
        self.whole = strict + np.where(eye, 1 if unit else values.real if self.hermitian else values, 0)
        if prefix[0] != "t":
            self.whole += adjoint(strict, self.hermitian)
        self.packed = prefix[1] == "p"
        self.values = np.where(self.counts & ~(eye & unit), values, np.nan)
        self.stored = self.values[..., self.counts] if self.packed else self.values
        if prefix[1] == "b":
            self.stored = band_of(self.values, *((0, reach) if upper else (reach, 0)))

    def used(self, conjugate=False, transpose=False):
        whole = self.whole.conj() if conjugate else self.whole
        return whole.mT if transpose else whole

    def updated(self, whole):
        return whole[..., self.counts] if self.packed else np.where(self.counts, whole, np.nan)


def times(a, x):
    return (a @ x[..., None])[..., 0]


def formula(name, dtype, options, n):
    """The positional and keyword operands of a routine, and its result."""
    is_complex = dtype.startswith("complex")
    alpha, beta = (0.5 - 1.5j, 2 + 0.25j) if is_complex else (1.5, -0.5)
    prefix, ending = name[:2], name[2:]
    x, y, flags = draw(n, dtype), draw((2, n), dtype), {k: options.get(k, False) for k in ("conjugate", "transpose")}
    if name in ("gemv", "gbmv"):
        a = draw((2, n + 4, n), dtype)
        a = np.tril(np.triu(a, -3), 2) if name == "gbmv" else a
        used = wide(a.conj() if flags["conjugate"] else a)
        x, y = (draw(n + 4, dtype), y) if flags["transpose"] else (x, draw((2, n + 4), dtype))
        want = alpha * times(used.mT if flags["transpose"] else used, x) + beta * wide(y)
        band = {"columns": n, "below": 3} if name == "gbmv" else {}
        return (band_of(a, 3, 2) if band else a, x), {"alpha": alpha, "beta": beta, "y": y, **band}, want
    if name in ("ger", "gerc"):
        a = draw((n, n), dtype)
        return (x, y, a), {"alpha": alpha}, a + alpha * wide(x)[:, None] * (y.conj() if name == "gerc" else y)[:, None]
    b, c = (draw((19, n) if options.get("right") else (n, 19), dtype) for _ in range(2))
    if name == "gemm":
        a = draw((2, n, n), dtype)
        return (a, b), {"alpha": alpha, "beta": beta, "c": c}, alpha * (wide(a) @ b) + beta * wide(c)
    a = Structured(prefix, n, dtype, options["upper"], options.get("unit", False))
    if ending in ("mv", "sv", "mm", "sm"):
        used = np.linalg.inv(a.used(**flags)) if ending[0] == "s" else a.used(**flags)
        if ending[1] == "v":
            scales = {} if prefix[0] == "t" else {"alpha": alpha, "beta": beta, "y": y}
            return (a.stored, x), scales, alpha * times(used, x) + beta * wide(y) if scales else times(used, x)
        want = alpha * (b @ used if options["right"] else used @ b)
        if prefix[0] == "t":
            return (a.stored, b), {"alpha": alpha}, want
        return (a.stored, b), {"alpha": alpha, "beta": beta, "c": c}, want + beta * wide(c)
    twice = "2" in ending
    alpha = alpha.real if a.hermitian and not twice else alpha
    left, right = (b, c) if "k" in ending else (x[:, None], y[..., None])
    term = alpha * (wide(left) @ adjoint(right if twice else left, a.hermitian))
    term = term + adjoint(term, a.hermitian) if twice else term
    if "k" not in ending:
        return ((x, y, a.stored) if twice else (x, a.stored)), {"alpha": alpha}, a.updated(a.whole + term)
    operands = [adjoint(m, a.hermitian) if options["transpose"] else m for m in (b, c)[: 1 + twice]]
    return operands, {"alpha": alpha, "beta": beta.real, "c": a.stored}, a.updated(beta.real * a.whole + term)


ROUTINES = {name: f for name, f in vars(blas).items() if inspect.isfunction(f) and name[0] != "_"}
LEVEL_1 = {"dot", "dotc", "nrm2", "asum", "iamax", "iamin", "scal", "axpy", "swap", "rotg", "rot", "rotmg", "rotm"}


@pytest.mark.parametrize(("name", "dtype"), sample(itertools.product(sorted(ROUTINES.keys() - LEVEL_1), FLOATING), 8))
def test_levels_2_and_3_match_their_formulas(name, dtype):
    flags = [p.name for p in inspect.signature(ROUTINES[name]).parameters.values() if p.default is False]
    forms = itertools.cycle(form for form in FORMS if form != "broadcast")
    for choices in sample(itertools.product((False, True), repeat=len(flags))):
        options = dict(zip(flags, choices, strict=True))
        operands, keywords, want = formula(name, dtype, options, 141 if name == "tbsv" else 37)
        keywords = {k: in_form(v, next(forms)) if isinstance(v, np.ndarray) else v for k, v in keywords.items()}
        assert_near(ROUTINES[name](*(in_form(v, next(forms)) for v in operands), **keywords, **options), want, dtype)


@pytest.mark.parametrize("dtype", sample(["float16", "float32", "complex64"]))
@pytest.mark.parametrize("right", sample([False, True]))
def test_trmm_leaves_out_the_other_triangle_in_a_stack(dtype, right):
    a, b = np.ones((2, 1, 5, 5), dtype), np.ones((3, 5, 5), dtype)
    b[1, 2, 2] = np.inf
    wanted = np.broadcast_to(np.arange(1.0, 6)[:, None], (2, 3, 5, 5)).astype(dtype)
    with np.errstate(invalid="ignore"):
        wanted[:, 1, 2:, 2] = [np.inf, *a[0, 0, 0, :2] * b[1, 2, 2]]
    got = np.asarray(blas.trmm(a, b, upper=right, unit=True, right=right))
    for part in (np.real, np.imag):
        np.testing.assert_array_equal(part(got.mT if right else got), part(wanted))


@pytest.mark.parametrize("dtype", sample(FLOATING))
def test_level_1_matches_its_formulas(dtype):
    a, b = draw((3, 1001), dtype), draw(1001, dtype)
    x, y, real = in_form(a, "reversed"), in_form(b, "strided"), a.real.dtype.name
    a, b = wide(a), wide(b)
    sizes = abs(a.real) + abs(a.imag)
    assert_near(blas.dot(x, y), a @ b, dtype)
    assert_near(blas.dotc(x, y), a.conj() @ b, dtype)
    assert_near(blas.nrm2(x), np.linalg.norm(a, axis=1), real)
    assert_near(blas.asum(x), sizes.sum(1), real)
    assert (blas.iamax(x).tolist(), blas.iamin(x).tolist()) == (list(sizes.argmax(1)), list(sizes.argmin(1)))
    assert_near(blas.scal(0.3, x), 0.3 * a, dtype)
    assert_near(blas.axpy(0.3, x, y), 0.3 * a + b, dtype)
    c, s, r = blas.rotg(x, y)
    assert_near(abs(r), np.hypot(abs(a), abs(b)), real)
    for got, want in zip(blas.rot(x, y, c, s), (wide(np.asarray(r)), 0), strict=True):
        np.testing.assert_allclose(np.asarray(got), want, rtol=0, atol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    "start", [(2, 3, 5, 1), (2, 3, 1, -5), (1e-9, 4e9, 3e10, 1), (1e20, 1e-20, 1e-25, 1), (1, 2, 3, 0)]
)
def test_a_modified_rotation_zeroes_the_second_element_and_keeps_the_length(start):
    d1, d2, x1, parameters = blas.rotmg(*start)
    x, y = (v.item() for v in blas.rotm(weft.asarray([start[2] / 1]), weft.asarray([start[3] / 1]), parameters))
    length = start[0] * start[2] ** 2 + start[1] * start[3] ** 2
    assert (x, d1 * x**2) == pytest.approx((x1, length), rel=1e-12, abs=0)
    assert d2 * y**2 <= 1e-24 * length
    assert all(4096**-2 < weight < 4096**2 for weight in (d1, d2))


def test_swap_exchanges_values():
    x, y = weft.asarray([1.0, 2]), weft.asarray([3.0, 4])
    blas.swap(x, y)
    assert (x.tolist(), y.tolist()) == ([3, 4], [1, 2])
    with pytest.raises(weft.ShapeError, match="swap"):
        blas.swap(x, y[:1])
    with pytest.raises(weft.TypeMismatchError, match="swap"):
        blas.swap(x, weft.astype(y, weft.float32))
