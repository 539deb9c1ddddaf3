"""NumPy's protocols. NumPy is imported only when it asks for an array, so it is no dependency."""

import functools
import importlib
from typing import Any

from . import _core
from ._core import Array, DType
from ._errors import ArgumentError

# The ufuncs behind NumPy's operators, and the methods that take over when a Weft array is on the right.
_REFLECTED = {
    **{"add": "__radd__", "subtract": "__rsub__", "multiply": "__rmul__", "matmul": "__rmatmul__"},
    **{"divide": "__rtruediv__", "floor_divide": "__rfloordiv__", "remainder": "__rmod__", "power": "__rpow__"},
    **{"bitwise_and": "__rand__", "bitwise_or": "__ror__", "bitwise_xor": "__rxor__"},
    **{"left_shift": "__rlshift__", "right_shift": "__rrshift__", "equal": "__eq__", "not_equal": "__ne__"},
    **{"less": "__gt__", "less_equal": "__ge__", "greater": "__lt__", "greater_equal": "__le__"},
}


@functools.cache
def _numpy() -> Any:
    return importlib.import_module("numpy")


@functools.cache
def _reflected_operators() -> dict[Any, Any]:
    return {getattr(_numpy(), ufunc): getattr(Array, method) for ufunc, method in _REFLECTED.items()}


@functools.cache
def _type_string(dtype: DType) -> Any:
    return _numpy().dtype(dtype.name).str


class _PinnedMemory:
    """An array's elements where they lie in host memory. While this lasts, Weft assigns to a copy of them."""

    def __init__(self, x: Array) -> None:
        self._pin, (address, offset, _, _), strides = _core._pin_view(x)
        _core.sync(x.device)
        size = x.dtype.itemsize
        self.__array_interface__ = {
            "version": 3,
            "data": (address + offset, True),
            "typestr": _type_string(x.dtype),
            "shape": x.shape,
            "strides": tuple([stride * size for stride in strides]),
        }


def to_numpy(x: Array, dtype: Any, copy: bool | None) -> Any:
    numpy = _numpy()
    if copy is False:
        try:
            return numpy.asarray(numpy.from_dlpack(x, copy=False), dtype, copy=False)
        except (BufferError, RuntimeError) as error:
            raise ArgumentError(f"a {x.dtype} array on {x.device} needs a copy: {error}") from error
    source = _core.astype(x, _core._dtypes["float32"]) if x.dtype.name == "bfloat16" else x
    # Some libraries write even to read-only arrays, so memory that other values depend on is never handed out.
    if not copy and source.size > 0 and source.device.has_host_memory and _core._is_sole_owner(source):
        result = numpy.asarray(_PinnedMemory(source), dtype)
    else:
        result = numpy.empty(source.shape, _type_string(source.dtype))
        _core._to_host(source, result)
        result = numpy.asarray(result, dtype)
    if not copy:
        result.flags.writeable = False  # a write would not reach x
    return result


def apply_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """An operator with a NumPy array on its left runs in Weft. Any other call runs in NumPy, and writes its targets."""
    numpy = _numpy()
    reflected = _reflected_operators().get(ufunc) if method == "__call__" and not options else None
    if reflected and isinstance(inputs[0], (numpy.ndarray, numpy.generic)):
        result = reflected(inputs[1], inputs[0])
        if result is not NotImplemented:
            return result

    targets = inputs[:1] if method == "at" else options.get("out", ())
    copies = {id(target): numpy.array(target) for target in targets if isinstance(target, Array)}

    def on_host(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(on_host, value))
        if isinstance(value, Array):
            return copies[id(value)] if id(value) in copies else numpy.asarray(value)
        return value

    result = getattr(ufunc, method)(*on_host(inputs), **{key: on_host(value) for key, value in options.items()})
    originals = {id(copies[id(target)]): target for target in targets if isinstance(target, Array)}
    for target in originals.values():
        target[...] = copies[id(target)]
    if isinstance(result, tuple):
        return tuple(originals.get(id(each), each) for each in result)
    return originals.get(id(result), result)
