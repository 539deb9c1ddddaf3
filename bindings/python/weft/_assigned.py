"""The value of an assignment, where converting it takes more than a cast. The rules are NumPy's."""

import warnings
from typing import Any

from . import _sequences
from ._convert import asarray, from_items
from ._core import Array, DType
from ._errors import TypeMismatchError
from ._numpy.exchange import has_numpy, numpy, numpy_dtype
from ._numpy.operands import NUMBERS, as_item, cast, has_users_conversion, ops


def _may_be_on_a_device(item: Any) -> bool:
    """NumPy would bring such an array to the host, or refuse it."""
    return has_users_conversion(item) or (hasattr(item, "__dlpack__") and not isinstance(item, numpy().ndarray))


def _real_part_if_needed(x: Array, dtype: DType) -> Array:
    if x.dtype.kind != "c" or dtype.kind in "bc" or not has_numpy():
        return x
    message = "Casting complex values to real discards the imaginary part"
    warnings.warn(message, numpy().exceptions.ComplexWarning, stacklevel=3)
    real: Array = ops.real(x)
    return real


def as_assigned(value: Any, target: Array) -> Array:
    """An array that `target` can take. Text is parsed, None is NaN, and a complex array may lose its imaginary part."""
    dtype, device = target.dtype, target.device
    if type(value) is Array:
        return _real_part_if_needed(value, dtype)
    shape, items = _sequences.flatten(value)
    if NUMBERS.issuperset(map(type, items)):
        return from_items(shape, items, dtype, device)
    if has_numpy() and not any(map(_may_be_on_a_device, items)):
        value = numpy().asarray(value, numpy_dtype(dtype))
    elif shape:
        return _sequences.join(shape, [cast(as_element(item, target), dtype) for item in items])
    elif isinstance(value, bytes):
        raise TypeMismatchError("assign: bytes are text, which needs NumPy; for their values, pass a memoryview")
    return asarray(value, dtype=dtype, device=device)


def as_element(value: Any, target: Array) -> Array:
    """as_assigned for one element, which NumPy converts as it does an item of a list."""
    return as_assigned(as_item(value, target.dtype), target)
