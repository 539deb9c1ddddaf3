"""Making arrays of other objects, with or without a copy."""

from typing import Any

from . import _core, _dlpack, _sequences
from ._core import Array, DType
from ._devices import resolve
from ._dtypes import dtype_of
from ._errors import ArgumentError, ScalarOverflowError, ShapeError, TypeMismatchError
from ._numpy.dispatch import also_as_numpy
from ._types import DeviceLike, Scalar

# The kinds of type that take a Python scalar as it is. It then becomes a kernel's parameter, and needs no upload.
_HOLDS_SCALAR = {
    bool: {"bool", "signed integer", "unsigned integer", "real floating", "complex floating"},
    int: {"signed integer", "unsigned integer", "real floating", "complex floating"},
    float: {"real floating", "complex floating"},
    complex: {"complex floating"},
}


def _finish(x: Array, dtype: DType | None, device: DeviceLike | None, copy: bool | None) -> Array:
    if dtype is None and device is None and not copy:
        return x
    result = _core.astype(x, dtype or x.dtype, copy=bool(copy), device=device)
    if copy is False and result is not x:
        raise ArgumentError(f"asarray: {x.dtype} on {x.device} to {result.dtype} on {result.device} needs a copy")
    return result


def _from_memory(view: memoryview, dtype: DType | None, device: DeviceLike | None, copy: bool | None) -> Array:
    landing = device
    if dtype is not None and view.format.endswith("d") and not resolve(device).has_float64:
        landing, device = "cpu", resolve(device)
    return _finish(_core._from_buffer(view, copy is False, False, landing), dtype, device, copy and None)


def from_items(shape: list[int], items: list[Any], dtype: DType | None, device: DeviceLike | None) -> Array:
    """The array of what _sequences.flatten has found."""
    target = resolve(device)
    if natural := _sequences.common_dtype(items, target):
        return _sequences.pack(items, natural, dtype or natural, shape, target)
    # Arrays among the items keep their device, unless another was asked for.
    device = device or next((item.device for item in items if isinstance(item, Array)), None)
    parts = [asarray(item, dtype=dtype, device=device) for item in items]
    for part in parts:
        if part.shape != parts[0].shape:
            raise ShapeError(f"asarray: the sequence holds items of shapes {parts[0].shape} and {part.shape}")
    return _sequences.join(shape, parts)


@also_as_numpy
def asarray(
    obj: Any, /, *, dtype: DType | None = None, device: DeviceLike | None = None, copy: bool | None = None
) -> Array:
    """An array from an array of any library, a buffer, a scalar or nested sequences.

    Memory from outside Weft is copied, unless copy is False.
    """
    if dtype is not None:
        dtype = dtype_of("asarray", dtype)
    if isinstance(obj, Array):
        return _finish(_core.contiguous(obj) if obj._is_scalar and copy is not False else obj, dtype, device, copy)
    if copy is not False and type(obj) in _HOLDS_SCALAR and (dtype is None or dtype._kind in _HOLDS_SCALAR[type(obj)]):
        try:
            return _core.full((), obj, dtype=dtype, device=device)
        except ScalarOverflowError:
            pass  # packing it, below, fails under this function's name
    if type(obj) not in (list, tuple, bool, int, float, complex):
        if dtype is not None and getattr(getattr(obj, "dtype", None), "kind", "b") in "OSUT":
            obj = obj.astype(dtype)  # NumPy reads numbers from objects and strings
        try:
            view = memoryview(obj)
        except TypeError:
            pass
        else:
            return _from_memory(view, dtype, device, copy)
        if hasattr(obj, "__dlpack__"):
            return _finish(_dlpack.from_dlpack(obj, device=resolve(device), copy=copy is not False), dtype, None, copy)
        if hasattr(obj, "__array__"):
            foreign = obj.__array__(copy=False) if copy is False else obj.__array__()
            return asarray(foreign, dtype=dtype, device=device, copy=copy)
        if not isinstance(obj, Scalar) and not _sequences.is_nesting(type(obj)):
            raise TypeMismatchError(f"asarray: a {type(obj).__name__} is not a number, a sequence or an array")
    if copy is False:
        raise ArgumentError(f"asarray: a {type(obj).__name__} cannot become an array without a copy")
    return from_items(*_sequences.flatten(obj), dtype, device)


def borrow(obj: Any, /, *, constant: bool = False, device: DeviceLike | None = None) -> Array:
    """An array over a buffer's own memory, like asarray with copy=False.

    With constant, the caller promises that nobody writes the memory while Weft holds it. The array is then lazy and
    fuses like any other, and assigning to it leaves the memory alone.
    """
    return _core._from_buffer(obj, True, constant, device)
