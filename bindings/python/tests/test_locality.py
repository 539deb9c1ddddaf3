"""A NaN, an infinity or a huge value spoils only the results of a filter or an interpolation that depend on it."""

import numpy as np
import pytest
import weft
from marks import many_kernels
from trials import COMPILES_SLOWLY, assert_close, assert_same, has_transforms

ndimage = pytest.importorskip("scipy.ndimage")
signal = pytest.importorskip("scipy.signal")
NAN, INF = np.nan, np.inf


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def supported(dtype):
    if dtype in ("float64", "complex128") and not weft.current_device().has_float64:
        pytest.skip("it needs f64")
    return np.dtype(dtype)


def sum_of_terms(a, b, dtype):
    """The full convolution, one element of `b` at a time, so that there are no terms but those that exist."""
    a, b = a.astype(dtype), b.astype(dtype)
    total = np.zeros(np.add(a.shape, b.shape) - 1, dtype)
    for tap in np.ndindex(b.shape):
        total[tuple(map(slice, tap, np.add(tap, a.shape)))] += a * b[tap]
    return total


def kept(full, a, b, mode):
    lengths = {"full": full.shape, "same": a.shape, "valid": abs(np.subtract(a.shape, b.shape)) + 1}[mode]
    starts = np.subtract(full.shape, lengths) // 2
    return full[tuple(map(slice, starts, starts + lengths))]


def assert_local(got, a, b, mode="full"):
    """Each result has the NaN or infinity of its own terms, or is accurate beside the sum of their magnitudes."""
    got = np.asarray(got)
    wanted = kept(sum_of_terms(a, b, np.result_type(a, np.float64)), a, b, mode)
    sizes = kept(sum_of_terms(abs(a), abs(b), np.float64), a, b, mode)
    assert (got.dtype, got.shape) == (a.dtype, wanted.shape)
    finite = np.isfinite(wanted)
    for part in (np.real, np.imag):
        np.testing.assert_array_equal(part(got)[~finite], part(wanted)[~finite])
    single = 2e-6 if weft.current_device().has_float64 else 5e-5
    bound = (single if got.real.dtype == np.float32 else 4e-12) * sizes + np.finfo(got.dtype).smallest_normal * (
        sizes > 0
    )
    assert np.all(abs(got - wanted)[finite] <= bound[finite])


def noise(shape, dtype, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *np.atleast_1d(shape)))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def planted(values, *specials):
    places = np.random.default_rng(1).choice(values.size, len(specials), replace=False)
    values = values.copy()
    values.flat[places] = specials
    return values


def ramp(values, low, high):
    return np.linspace(low, high, values.size).reshape(values.shape)


DAMAGE = {
    "none": lambda a, b: (a, b),
    "nan": lambda a, b: (planted(a, NAN), b),
    "infinities": lambda a, b: (planted(abs(a), INF, INF, -INF, INF, -INF, NAN), planted(abs(b), 0, -1)),
    "infinite filter": lambda a, b: (planted(a, 0, INF), planted(b, -INF)),
    "huge": lambda a, b: (planted(a, 1e10, 1e30), b),
    "huge filter": lambda a, b: (a, planted(b, 1e25)),
    "near overflow": lambda a, b: (a * (np.finfo(a.dtype).max / 1e4), b / 10),
    "silence": lambda a, b: (a * (np.sin(ramp(a, 0, 14)) > 0), b),
    "decay": lambda a, b: (a * 10 ** ramp(a, 15, -15), b),
    "bell": lambda a, b: (abs(a), np.exp(-(ramp(b, -8, 8) ** 2))),
}
SHAPES = {"line": (40_000, 700), "alike": (6000, 5000), "plane": ((150, 190), (31, 27))}


@many_kernels
@pytest.mark.parametrize("shapes", SHAPES)
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("dtype", "mode"), [("float32", "full"), ("float64", "same"), ("complex64", "valid")])
def test_the_default_method_keeps_damage_local(shapes, damage, dtype, mode):
    operands = (noise(shape, supported(dtype), seed) for seed, shape in enumerate(SHAPES[shapes]))
    a, b = (operand.astype(dtype) for operand in DAMAGE[damage](*operands))
    assert_local(weft.signal.convolve(a, b, mode), a, b, mode)


@pytest.mark.parametrize("taps", [150, 600])
@pytest.mark.parametrize("special", [NAN, 1e10])
def test_one_value_among_ones_reaches_one_window(taps, special):
    if COMPILES_SLOWLY and taps > 150:
        pytest.skip("its transforms take long to compile")
    a, b = np.ones(30_000, np.float32), np.ones(taps, np.float32)
    a[12_345] = special
    assert_local(weft.signal.convolve(a, b), a, b)
    assert_local(weft.signal.correlate(b, a), a[::-1], b)


@many_kernels
@pytest.mark.parametrize("special", [NAN, 1e30])
def test_a_batch_keeps_damage_in_its_own_signal(special):
    a, b = noise((3, 1, 9000), "float32"), noise((2, 900), "float32", 1)
    a[1, 0, 4000] = b[1, 3] = special
    a[2] *= 1e-20
    got = np.asarray(weft.signal.convolve(a, b / 1e25, axes=-1))
    for i, j in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 1)]:
        assert_local(got[i, j], a[i, 0], b[j] / 1e25)


@many_kernels
@pytest.mark.parametrize("damage", ["none", "nan", "huge", "silence"])
def test_long_operands_still_go_by_fft(damage):
    """The direct method would take 2^40 products."""
    if not (has_transforms() and weft.current_device().has_float64):
        pytest.skip("it needs transforms in f64")
    a, b = DAMAGE[damage](np.ones(2**21, np.float32), np.ones(2**19, np.float32))
    sums = np.concatenate([[0], np.cumsum(np.pad(a == 1, len(b) - 1))])
    wanted = (sums[len(b) :] - sums[: -len(b)]).astype(np.float64)
    for place in np.flatnonzero((a != 1) & (a != 0)):
        wanted[place : place + len(b)] += a[place]
    np.testing.assert_allclose(np.asarray(weft.signal.convolve(a, b)), wanted, 1e-6)


@many_kernels
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"), [((9000, 3), (40, 2), None), ((1, 30, 2), (3, 9000, 1), 1), ((3, 7), (1, 8200), 1)]
)
def test_a_long_operand_is_transformed_in_blocks(mode, first, second, axes):
    if not has_transforms():
        pytest.skip("it needs transforms")
    a, b = noise(first, "float32"), noise(second, "float32", 1)
    if axes:
        a, b = (
            np.broadcast_to(x, np.where(np.arange(x.ndim) == axes, x.shape, np.maximum(first, second))) for x in (a, b)
        )
    wanted = signal.fftconvolve(a.astype(np.float64), b.astype(np.float64), mode, axes)
    assert_close(
        weft.signal.convolve(noise(first, "float32"), noise(second, "float32", 1), mode, "fft", axes=axes),
        wanted,
        np.float32,
    )


@pytest.mark.parametrize("special", [NAN, INF])
def test_the_zeros_beyond_the_ends_are_no_terms(special):
    a, b = np.ones(5, np.float32), np.array([1, special], np.float32)
    assert_same(weft.signal.convolve(a, b), signal.convolve(a, b, method="direct"))
    assert_same(weft.signal.correlate(b, a, "same"), signal.correlate(b, a, "same", "direct"))
    assert_same(weft.signal.lfilter(b, 1, a), np.array([1, *[special] * 4], np.float32))


@many_kernels
def test_the_zeros_around_a_plane_are_no_terms():
    a, u, v = noise((5, 6), "float32"), np.array([1, NAN, 2], np.float32), np.array([1, 2, INF], np.float32)
    for b in (np.outer(u, [1, 2]).astype(np.float32), planted(noise((7, 2), "float32"), INF)):
        assert_local(weft.signal.convolve(a, b), a, b)
    assert_local(weft.signal.convolve_separable(abs(a), [v, v]), abs(a), np.outer(v, v))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "int64", "uint64"])
@pytest.mark.parametrize("method", ["auto", "fft"])
@many_kernels
def test_integer_convolutions_are_exact(dtype, method):
    if not has_transforms():
        method = "auto"
    generator = np.random.default_rng(0)
    a, b = (generator.integers(-(2**63), 2**63, size) for size in (9000, 4000))
    a, b = (a % 300 == 0, b % 300 == 0) if dtype == "bool" else (a.astype(dtype), b.astype(dtype))
    assert_same(weft.signal.convolve(a, b, method=method), np.convolve(a, b))
    if dtype == "int64":
        for bits in (5, 14, 15, 16, 26):
            a, b = np.full(9000, 2**bits - 1), np.full(4000, -(2**bits))
            assert_same(weft.signal.convolve(a, b, method=method), np.convolve(a, b))


@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_an_image_filter_leaves_out_what_has_no_weight(name):
    image = planted(noise((9, 11), "float32"), NAN, INF)
    weights = np.array([[0, 1, 0], [1, -4, 2], [0, 1, 0]], np.float32)
    assert_close(getattr(weft.image, name)(image, weights), getattr(ndimage, name)(image, weights), np.float32)


@many_kernels
@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("mode", ["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"])
def test_interpolation_at_a_grid_point_is_the_sample(order, mode):
    image = planted(noise((6, 7), "float32"), NAN, INF, -INF, 1e30)
    places = np.indices(image.shape).astype(np.float32)
    assert_same(weft.image.map_coordinates(image, places, order=order, mode=mode, cval=NAN), image)
    assert_same(weft.image.rotate(image, 90, order=order, mode=mode), np.rot90(image))
    assert_same(weft.image.resize(image, (18, 21), order=order, mode=mode)[1::3, 1::3], image)


def test_linear_interpolation_reaches_an_infinity_only_between_the_points():
    line, places = np.array([1, INF, 3, 5], np.float32), np.array([[0, 0.5, 1, 1.5, 2, 2.5, NAN]], np.float32)
    wanted = np.array([1, INF, INF, INF, 3, 4, NAN], np.float32)
    assert_same(weft.image.map_coordinates(line, places, order=1, mode="nearest"), wanted)


@pytest.mark.parametrize("xp", [[0, 1], [-INF, 1], [0, INF]])
def test_interp_with_infinities_is_numpys(xp):
    x, xp = np.array([-INF, -1, 0, 0.25, 0.5, 1, 2, INF, NAN], np.float32), np.array(xp, np.float32)
    ends = [-INF, 1, 3, INF, NAN] if np.isfinite(xp).all() else [1, 3]
    for fp in np.array(np.meshgrid(ends, ends), np.float32).reshape(2, -1).T:
        assert_same(weft.interp(x, xp, fp), np.interp(x, xp, fp).astype(np.float32))


@many_kernels
def test_an_infinite_part_of_a_complex_sample_leaves_the_other_alone():
    fp = np.array([complex(-INF, 1), 1 + 3j, 2 + 4j], np.complex64)
    assert_same(weft.interp(np.float32([0.5]), np.float32([0, 1, 2]), fp), np.complex64([complex(-INF, 2)]))
    assert_same(weft.gradient(fp), np.complex64([complex(INF, 2), complex(INF, 1.5), 1 + 1j]))


@many_kernels
def test_a_quantile_beside_an_infinity_is_that_infinity():
    x = np.array([[-INF, 1], [1, INF], [INF, INF], [-INF, INF]], np.float32)
    for q in (1e-9, 0.5, 1 - 1e-9):
        assert_same(weft.quantile(x, q, axis=1), np.array([-INF, INF, INF, NAN], np.float32))
    assert_same(weft.quantile(x, [0, 1], axis=1), x.T)


@many_kernels
@pytest.mark.parametrize("columns", [(), (3,)])
def test_a_sparse_product_has_no_terms_for_absent_entries(columns):
    matrix, x = np.float32([[1, 0, 2], [0, 0, 0], [0, 3, 1]]), np.ones((3, *columns), np.float32)
    x[1] = INF
    assert_same(weft.sparse.from_dense(matrix) @ x, (np.float32([3, 0, INF]) * np.ones_like(x).T).T)
