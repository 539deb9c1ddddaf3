"""numpy.fft."""

import operator
from collections.abc import Callable
from typing import Any

from .. import _core
from .._core import Array
from .dispatch import implements_as, require
from .operands import ArrayLike, Axes, as_array, as_device, as_floating, as_ints, deliver


def _along_one(form: Any) -> Callable[..., Array]:
    def transform(a: ArrayLike, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Array:
        require(n is None or operator.index(n) > 0)
        return deliver(_core._fft(form, as_floating(a), -1 if n is None else n, axis, norm or "backward"), out)

    return implements_as(transform, f"fft.{form}")


def _along_several(name: str, usual_axes: Axes) -> Callable[..., Array]:
    form: Any = name.replace("2", "n")

    def transform(a: ArrayLike, s: Any = None, axes: Axes = usual_axes, norm: Any = None, out: Any = None) -> Array:
        lengths = () if s is None else as_ints(s)
        require(
            all(length > 0 for length in lengths) and (s is None or axes is not None) and (axes is None or len(axes))
        )
        return deliver(_core._fftn(form, as_floating(a), lengths, axes, norm or "backward"), out)

    return implements_as(transform, f"fft.{name}")


def _frequencies(name: str) -> Callable[..., Array]:
    def frequencies(n: int, d: float = 1.0, device: Any = None) -> Array:
        return _core._fftfreq(name == "rfftfreq", n, d, None, as_device(device))

    return implements_as(frequencies, f"fft.{name}")


def _shift(name: str) -> Callable[..., Array]:
    def shift(x: ArrayLike, axes: Axes = None) -> Array:
        return _core._fftshift(name == "ifftshift", as_array(x), axes)

    return implements_as(shift, f"fft.{name}")


fft, ifft, rfft, irfft, hfft, ihfft = map(_along_one, ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"))
fftn, ifftn, rfftn, irfftn = (_along_several(name, None) for name in ("fftn", "ifftn", "rfftn", "irfftn"))
fft2, ifft2, rfft2, irfft2 = (_along_several(name, (-2, -1)) for name in ("fft2", "ifft2", "rfft2", "irfft2"))
fftfreq, rfftfreq = map(_frequencies, ("fftfreq", "rfftfreq"))
fftshift, ifftshift = map(_shift, ("fftshift", "ifftshift"))
