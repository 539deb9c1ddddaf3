"""weft.fft agrees with NumPy."""

import numpy as np
import pytest
import weft
from trials import COMPLEX, Properties, assert_same, check, has_transforms, in_double

properties = Properties()
NORMS = ["backward", "ortho", "forward"]
pytestmark = pytest.mark.skipif(not has_transforms(), reason="the backend lacks its FFT library; see weft doctor")


def operand(draw, name):
    return draw.array(["float32", "float64"] if name in ("rfft", "rfftn", "ihfft") else COMPLEX, draw.shape(min_rank=1))


def like_numpy(name, x, **options):
    oracle = in_double(getattr(np.fft, name))
    typical = float(np.abs(oracle(x.numpy, **options)).max(initial=0))
    check(getattr(weft.fft, name), oracle, x, ulps=16, scale=typical, **options)


@properties.of("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
def along_one_axis(draw, name):
    x = operand(draw, name)
    axis = draw.axis(x.ndim)
    length = None if x.shape[axis] > 1 and draw.flag() else draw.randint(1, 2 * x.shape[axis] + 1)
    like_numpy(name, x, n=length, axis=axis, norm=draw.choice(NORMS))


@properties.of("fftn", "ifftn", "rfftn", "irfftn")
def along_several_axes(draw, name):
    x = operand(draw, name)
    axes = draw.sample(range(x.ndim), draw.randint(1, x.ndim))
    lengths = [draw.randint(1, x.shape[axis] + 2) for axis in axes]
    options = draw.choice([{}, {"axes": axes}]) if min(x.shape) > 1 and draw.flag() else {"s": lengths, "axes": axes}
    like_numpy(name, x, norm=draw.choice(NORMS), **options)


@properties.of("fftshift", "ifftshift")
def shifts(draw, name):
    x = draw.array(shape=draw.shape(min_rank=1))
    check(getattr(weft.fft, name), getattr(np.fft, name), x, axes=draw.choice([None, draw.axis(x.ndim), [0]]))


@pytest.mark.parametrize("name", properties.sampled())
def test_like_numpy(name):
    properties.run(name)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(name):
    for length in (1, 8, 9):
        wanted = getattr(np.fft, name)(length, 0.3).astype(np.float32)
        assert_same(getattr(weft.fft, name)(length, d=0.3, dtype=weft.float32), wanted, ulps=1)


def test_lengths_without_axes_are_for_the_last_axes():
    assert weft.fft.irfftn(weft.ones((0, 3, 4), dtype=weft.complex64), s=(2, 5)).shape == (0, 2, 5)


def test_bad_arguments_are_named():
    x = weft.ones(4, dtype=weft.complex64)
    with pytest.raises(ValueError, match="norm"):
        weft.fft.fft(x, norm="unit")
    with pytest.raises(ValueError, match="ifft: the length 0"):
        weft.fft.ifft(x, n=0)
    with pytest.raises(TypeError, match="rfft: the input must be real"):
        weft.fft.rfft(x)
