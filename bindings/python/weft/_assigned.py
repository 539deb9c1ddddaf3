"""The value of an assignment, where converting it takes more than a cast. The rules are NumPy's."""

import warnings
from typing import Any

from . import _sequences
from ._convert import asarray, from_items
from ._core import Array
from ._errors import TypeMismatchError
from ._numpy.exchange import has_numpy, numpy, numpy_dtype
from ._numpy.operands import NUMBERS, ops


def _is_misread(item: Any) -> bool:
    """To asarray, bytes are a buffer of small numbers and not text. It has no type for dates."""
    return isinstance(item, bytes) or getattr(getattr(item, "dtype", None), "kind", None) in ("m", "M")


def _as_numbers(value: Any, target: Array) -> Array:
    shape, items = _sequences.flatten(value)
    if not NUMBERS.issuperset(map(type, items)) and any(map(_is_misread, items)):
        raise TypeMismatchError("assign: bytes are not numbers; for their values, pass a memoryview")
    if shape:
        return from_items(shape, items, target.dtype, target.device)
    return asarray(value, dtype=target.dtype, device=target.device)


def as_assigned(value: Any, target: Array) -> Array:
    """An array that `target` can take. Text is parsed, None is NaN, and a complex array may lose its imaginary part."""
    dtype = target.dtype
    if type(value) is Array:
        if value.dtype.kind != "c" or dtype.kind in "bc" or not has_numpy():
            return value
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, numpy().exceptions.ComplexWarning, stacklevel=2)
        real: Array = ops.real(value)
        return real
    try:
        return _as_numbers(value, target)
    except TypeError:
        if not has_numpy():
            raise
    return asarray(numpy().array(value, numpy_dtype(dtype)), dtype=dtype, device=target.device)
