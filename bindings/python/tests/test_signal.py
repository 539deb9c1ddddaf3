"""weft.signal, gradient and interp agree with SciPy and NumPy."""

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, FLOATING, Composed, assert_close, assert_same, floating, has_transforms, widened

signal = pytest.importorskip("scipy.signal")
properties = Composed()
TYPES = ["float32", "float32", "float64", "complex64", "float16", "int32", "int8"]
MODES = ["full", "same", "valid"]


def assert_sums(got, wanted, dtype):
    """Integers are exact, and wrap."""
    if dtype.kind in "iu":
        assert_same(got, np.round(wanted).astype(np.int64).astype(dtype))
    else:
        assert_close(got, wanted, dtype)


@properties.of("convolve", "correlate")
def convolutions(draw, name):
    a = draw.array(TYPES, draw.shape(min_rank=1, max_rank=3, empty=False))
    mode, method = draw.choice(MODES), draw.choice(["auto", "direct", "direct", "fft"])
    shape = [draw.randint(1, min(extent, 6) if mode == "valid" else 6) for extent in a.shape]
    b = draw.array([a.dtype.name], tuple(shape))
    if draw.flag():
        a, b = b, a
    if method == "fft" and not has_transforms():
        method = "auto"
    wanted = getattr(signal, name)(widened(a.numpy), widened(b.numpy), mode, "fft")
    assert_sums(getattr(weft.signal, name)(a.weft, b.weft, mode, method), wanted, a.dtype)


@properties.of("batches")
def batches(draw, _):
    a, b = draw.array(FLOATING, (3, 9, 1, 8)), draw.array(["float32"], (4, 2, draw.randint(1, 5)))
    mode = draw.choice(MODES)
    pairs = np.broadcast_to(widened(a.numpy), (3, 9, 2, 8)), widened(b.numpy)[None]
    got = weft.signal.convolve(a.weft, b.weft, mode, axes=(1, -1))
    assert_close(got, signal.fftconvolve(*pairs, mode, axes=(1, 3)), np.result_type(a.dtype, b.dtype))


@properties.of("convolve_separable")
def separable(draw, _):
    x, mode = draw.array(["float32"], (2, 9, 11)), draw.choice(MODES)
    u, v = (draw.array(["float32"], (draw.randint(1, 6),)) for _ in range(2))
    wanted = signal.convolve(widened(x.numpy), np.outer(widened(u.numpy), v.numpy)[None], mode)
    assert_close(weft.signal.convolve_separable(x.weft, [u.weft, v.weft], mode), wanted, np.float32)
    assert_close(weft.signal.convolve_separable(x.weft, [v.weft, u.weft], mode, axes=(2, 1)), wanted, np.float32)


def any_grid(draw):
    rank = draw.randint(1, 3)
    size, stride, padding, dilation = ([draw.randint(low, 3) for _ in range(rank)] for low in (1, 1, 0, 1))
    shape = [(k - 1) * gap + draw.randint(1, 5) for k, gap in zip(size, dilation, strict=True)]
    return shape, size, {"stride": stride, "padding": padding, "dilation": dilation}


def windows(x, size, stride, padding, dilation):
    """As (..., taps, windows...)."""
    x = np.pad(x, [(0, 0)] * (x.ndim - len(size)) + [(width, width) for width in padding])
    taps = []
    for tap in np.ndindex(*size):
        spans = zip(tap, size, stride, dilation, strict=True)
        taps.append(x[..., *(slice(t * gap, (t + 1 - k) * gap or None, step) for t, k, step, gap in spans)])
    return np.stack(taps, -len(size) - 1)


@properties.of("conv_layer")
def layers(draw, _):
    shape, size, grid = any_grid(draw)
    groups, channels, outputs = draw.randint(1, 2), *draw.choice([(1, 1), (3, 2), (8, 9)])
    x = draw.array(TYPES, (2, groups * channels, *shape))
    w = draw.array([x.dtype.name], (groups * outputs, channels, *size))
    columns = windows(widened(x.numpy), size, **grid)
    grouped = columns.reshape(2, groups, -1, columns[0, 0, 0].size)
    wanted = (widened(w.numpy).reshape(groups, outputs, -1) @ grouped).reshape(2, -1, *columns.shape[3:])
    assert_sums(weft.signal.conv_layer(x.weft, w.weft, groups=groups, **grid), wanted, x.dtype)


@properties.of("im2col")
def columns_and_back(draw, _):
    shape, size, grid = any_grid(draw)
    batch = draw.choice([(), (2,), (2, 3), (0,)])
    x = draw.array(TYPES, (*batch, *shape))
    places = windows(np.arange(1, np.prod(shape) + 1).reshape(shape), size, **grid).reshape(np.prod(size), -1)
    assert_same(weft.signal.im2col(x.weft, size, **grid), windows(x.numpy, size, **grid).reshape(batch + places.shape))
    y = draw.array(TYPES, batch + places.shape)
    wanted = np.zeros((*batch, np.prod(shape) + 1), widened(y.numpy).dtype)
    np.add.at(wanted, (..., places), y.numpy)
    assert_sums(weft.signal.col2im(y.weft, shape, size, **grid), wanted[..., 1:].reshape(x.shape), y.dtype)


@properties.of("lfilter")
def digital_filters(draw, _):
    x = draw.array(
        ["float32", "float64", "complex64"], tuple(draw.choice([1, 2, 5, 40]) for _ in range(draw.randint(1, 3)))
    )
    axis, part = draw.axis(x.ndim), x.numpy.real.dtype
    b = draw.values(part, draw.randint(1, 12))
    a = (2 * np.atleast_1d(np.poly(draw.generator.uniform(-0.4, 0.4, draw.choice([0, 1, 3, 10]))))).astype(part)
    exact = widened(b), widened(a), widened(x.numpy), axis
    assert_close(weft.signal.lfilter(b, a, x.weft, axis), signal.lfilter(*exact), x.dtype)
    shape = list(x.shape)
    shape[axis] = max(len(a), len(b)) - 1
    zi = draw.values(x.dtype, shape)
    pairs = zip(weft.signal.lfilter(b, a, x.weft, axis, zi=zi), signal.lfilter(*exact, zi=widened(zi)), strict=True)
    for got, wanted in pairs:
        assert_close(got, wanted, x.dtype, 64)


@properties.of("gradient")
def gradients(draw, _):
    x = draw.array([*TYPES, "uint8"], tuple(extent + 1 for extent in draw.shape(min_rank=1, empty=False)))
    axis = draw.axis(x.ndim)
    wanted = np.gradient(widened(x.numpy), 0.3, axis=axis)
    assert_close(weft.gradient(x.weft, 0.3, axis=axis), wanted, floating(x.numpy).dtype)


@properties.of("interp")
def broken_lines(draw, _):
    x = draw.array(["float32", "float64"], special=True, ties=draw.flag())
    xp = np.unique(draw.values(x.dtype, draw.choice([1, 2, 200]), ties=draw.flag()))
    fp = draw.array([x.dtype.name, "complex64"], xp.shape)
    wanted = np.where(np.isnan(x.numpy), np.nan, np.interp(x.numpy, xp, fp.numpy))
    assert_close(weft.interp(x.weft, xp, fp.weft), wanted, np.result_type(x.dtype, fp.dtype))


@pytest.mark.parametrize("name", properties.sampled())
def test_like_scipy(name):
    properties.run(name)


def test_a_narrow_filter_of_high_order_stays_accurate():
    if not weft.current_device().has_float64:
        pytest.skip("it needs f64")
    b, a = signal.butter(10, 0.1)
    x = np.random.default_rng(0).standard_normal((3, 2000))
    np.testing.assert_allclose(np.asarray(weft.signal.lfilter(b, a, x)), signal.lfilter(b, a, x), atol=1e-7)


def test_gradient_gives_a_tuple_for_several_axes():
    if COMPILES_SLOWLY:
        pytest.skip("compiling is slow")
    x = np.arange(12, dtype=np.float32).reshape(3, 4) ** 2
    assert_same(weft.gradient(x), np.gradient(x))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: weft.signal.convolve(x, x[:0]), weft.ShapeError, "no elements"),
        (lambda x: weft.signal.convolve(x, x, "half"), weft.ArgumentError, "mode"),
        (lambda x: weft.signal.correlate(x, x.T, "valid"), weft.ShapeError, "neither lies inside"),
        (lambda x: weft.signal.convolve(x, x.T, axes=0), weft.ShapeError, "do not broadcast"),
        (lambda x: weft.signal.convolve_separable(x, [x[0]] * 3), weft.ArgumentError, "3 filters for 2 axes"),
        (lambda x: weft.signal.conv_layer(x[None], x[None], groups=2), weft.ShapeError, "2 groups"),
        (lambda x: weft.signal.conv_layer(x[None], x[None], stride=0), weft.ArgumentError, "stride"),
        (lambda x: weft.signal.im2col(x, (0, 2)), weft.ArgumentError, "size"),
        (lambda x: weft.signal.im2col(x, 3, dilation=2), weft.ShapeError, "does not fit"),
        (lambda x: weft.signal.col2im(x, 9, 3), weft.ShapeError, "not the windows"),
        (lambda x: weft.signal.lfilter(x[0, :0], 1.0, x), weft.ShapeError, "no elements"),
        (lambda x: weft.signal.lfilter(1.0, [0.0, 1.0], x), weft.ArgumentError, "denominator is 0"),
        (lambda x: weft.gradient(x[:1]), weft.ShapeError, "fewer than two"),
        (lambda x: weft.interp(x, x[0], x[:, 0]), weft.ShapeError, "one length"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(weft.ones((3, 4), dtype=weft.float32))
