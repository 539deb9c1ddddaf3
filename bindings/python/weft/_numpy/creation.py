"""Making arrays."""

import math
import operator
from collections.abc import Callable
from typing import Any

from .. import _core, _functions
from .._core import Array
from . import host
from .dispatch import implements, native, require, viewing
from .operands import (
    BOOL,
    FLOAT64,
    INT64,
    NUMBERS,
    ArrayLike,
    DTypeLike,
    as_array,
    as_device,
    as_dtype,
    as_ints,
    as_operand,
    cast,
    flat,
    has_users_conversion,
    is_fortran,
    keeping_order,
    ops,
)


def _copied(x: Array, dtype: DTypeLike, order: str | None) -> Array:
    target = as_dtype(dtype) or x.dtype
    x = _core.contiguous(x) if x._is_scalar else x
    if order == "K":
        return keeping_order(x, lambda part: cast(part, target))
    return cast(x.T, target).T if is_fortran(order, x) else cast(x, target)


def _has_order(x: Array, order: str | None) -> bool:
    return order in (None, "K", "A") or (x.T if is_fortran(order) else x)._is_contiguous


@native
def array(
    object: ArrayLike,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    like: Any = None,
) -> Array:
    require(copy in (True, False, None) and as_device(None, like) in (None, _core.current_device()))
    if type(object) is not Array and has_users_conversion(object):
        object = object.__array__()
    is_own = type(object) is Array
    if not is_own and not isinstance(object, list | tuple | range | int | float | complex):
        # NumPy knows how to read other libraries' objects, and whether the result shares their memory.
        options = {"copy": copy, "order": order, "subok": subok, "ndmin": ndmin}
        result: Array = host.run(host.find("array"), (object, dtype), options, None)
        return result
    x = object if is_own else as_array(object, as_dtype(dtype))
    is_fit = not x._is_scalar and as_dtype(dtype) in (None, x.dtype) and _has_order(x, order)
    require(copy is not False or (is_own and is_fit))
    if not is_fit or (copy and is_own):
        x = _copied(x, dtype, order or "K")
    return x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x


def _as_array(a: Any, dtype: Any, order: Any, device: Any, copy: Any, like: Any, *, subok: bool) -> Array:
    if type(a) is Array and dtype is order is device is copy is like is None and not a._is_scalar:
        return a
    x = array(a, dtype, copy=copy, order=order, subok=subok, like=like)
    return x if as_device(device) is None else _core.astype(as_array(x), x.dtype, copy=False, device=device)


@native
def asarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: Any = None,
    copy: bool | None = None,
    like: Any = None,
) -> Array:
    return _as_array(a, dtype, order, device, copy, like, subok=False)


@native
def asanyarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: Any = None,
    copy: bool | None = None,
    like: Any = None,
) -> Array:
    return _as_array(a, dtype, order, device, copy, like, subok=True)


@native
def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None, *, like: Any = None) -> Array:
    return array(a, dtype, copy=None, order="C", ndmin=1, like=like)


@native
def asfortranarray(a: ArrayLike, dtype: DTypeLike = None, *, like: Any = None) -> Array:
    return array(a, dtype, copy=None, order="F", ndmin=1, like=like)


@native
def copy(a: ArrayLike, order: str | None = "K", subok: bool = False) -> Array:
    return array(a, order=order, subok=subok)


@implements("ndarray.copy")
def copy_method(self: Array, order: str | None = "C") -> Array:
    return _core.astype(self, self.dtype) if order == "C" or self._is_scalar else _copied(self, None, order or "C")


@implements("ndarray.astype")
def astype_method(
    self: Array, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", subok: bool = True, copy: bool = True
) -> Array:
    target = as_dtype(dtype) or FLOAT64
    require(casting == "unsafe" or host.find("can_cast")(self.dtype, target, casting))
    if self._is_scalar:
        return cast(self, target)[()]
    return self if not copy and target is self.dtype and _has_order(self, order) else _copied(self, target, order)


@native
def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Any = None) -> Array:
    require(as_device(device) is None and hasattr(x, "astype"))
    result: Array = x.astype(dtype, copy=copy)
    return result


def _filled(make: Callable[..., Array], shape: Any, dtype: Any, order: Any, device: Any, like: Any) -> Array:
    if order == "C" and device is like is None:
        return make(shape, dtype=as_dtype(dtype))
    options = {"dtype": as_dtype(dtype), "device": as_device(device, like)}
    return make(as_ints(shape)[::-1], **options).T if is_fortran(order) else make(shape, **options)


@native
def empty(shape: Any, dtype: DTypeLike = None, order: str = "C", *, device: Any = None, like: Any = None) -> Array:
    return _filled(_core.empty, shape, dtype, order, device, like)


@native
def zeros(shape: Any, dtype: DTypeLike = None, order: str = "C", *, device: Any = None, like: Any = None) -> Array:
    return _filled(_core.zeros, shape, dtype, order, device, like)


@native
def ones(shape: Any, dtype: DTypeLike = None, order: str = "C", *, device: Any = None, like: Any = None) -> Array:
    return _filled(_core.ones, shape, dtype, order, device, like)


@native
def full(
    shape: Any,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    result = _filled(_core.empty, shape, as_array(fill_value).dtype if dtype is None else dtype, order, device, like)
    result[...] = as_operand(fill_value)
    return result


def _like(make: Callable[..., Array], a: Any, dtype: Any, order: Any, shape: Any, device: Any) -> Array:
    x = as_array(a)
    target, is_kept = as_dtype(dtype) or x.dtype, order in (None, "K")
    if is_kept and shape is None:
        return keeping_order(x, lambda part: _filled(make, part.shape, target, "C", device, x))
    order = "F" if is_fortran("A" if is_kept else order, x) else "C"
    return _filled(make, x.shape if shape is None else shape, target, order, device, x)


@native
def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    return _like(_core.empty, prototype, dtype, order, shape, device)


@native
def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    return _like(_core.zeros, a, dtype, order, shape, device)


@native
def ones_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    return _like(_core.ones, a, dtype, order, shape, device)


@native
def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    result = _like(_core.empty, a, dtype, order, shape, device)
    result[...] = as_operand(fill_value)
    return result


def as_number(value: Any) -> Any:
    """The Python number that a scalar holds."""
    if type(value) not in NUMBERS:
        require(getattr(value, "ndim", None) == 0 and value.dtype.kind in "iuf")
        return value.item()
    require(type(value) is not complex)
    return value


@native
def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: DTypeLike = None,
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    if stop is None:
        start, stop = None, start
    first, last, stride = (as_number(x) for x in (0 if start is None else start, stop, 1 if step is None else step))
    target, is_whole = as_dtype(dtype), all(isinstance(x, int) for x in (first, last, stride))
    require(stride != 0 and (is_whole or target is None or target.kind == "f") and target is not BOOL)
    require(not is_whole or max(abs(first), abs(last)) < 1 << 63)
    if is_whole:
        return _functions.arange(first, last, stride, dtype=target, device=as_device(device, like))
    # NumPy steps by the distance between its first two values, as they are rounded.
    counts = _functions.arange(
        max(math.ceil((last - first) / stride), 0), dtype=target or FLOAT64, device=as_device(device, like)
    )
    origin, second = (_core.full((), x, dtype=counts.dtype, device=counts.device) for x in (first, first + stride))
    return origin + counts * (second - origin)


@native
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    first, last, count = as_operand(start), as_operand(stop), operator.index(num)
    require(count > 1 and as_device(device) is None)
    kind = (_core.where(True, first, last) * 1.0).dtype
    first, last, intervals = as_array(first, kind), as_array(last, kind), count - 1 if endpoint else count
    step = (last - first) / intervals
    counts = _core.reshape(_functions.arange(count, dtype=kind), (-1, *[1] * step.ndim))
    values = _core.where(step == 0, counts / intervals * (last - first), counts * step) + first
    if endpoint:
        values[-1] = last
    target = as_dtype(dtype) or kind
    values = _core.moveaxis(_core.astype(ops.floor(values) if target.kind in "iu" else values, target), 0, axis)
    return (values, step) if retstep else values


@native
def logspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: DTypeLike = None
) -> Array:
    require(type(base) in NUMBERS)
    return as_array(base ** as_array(linspace(start, stop, num, endpoint)), as_dtype(dtype))


@native
def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = None,
    order: str = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    return array(
        _functions.eye(N, M, k=k, dtype=as_dtype(dtype), device=as_device(device, like)), copy=None, order=order
    )


@native
def identity(n: int, dtype: DTypeLike = None, *, like: Any = None) -> Array:
    return eye(n, dtype=dtype, like=like)


@native
def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = None, *, like: Any = None) -> Array:
    return _core.tril(ones((N, N if M is None else M), as_dtype(dtype), like=like), k=k)


@native
def tril(m: ArrayLike, k: int = 0) -> Array:
    return _core.tril(as_array(m), k=k)


@native
def triu(m: ArrayLike, k: int = 0) -> Array:
    return _core.triu(as_array(m), k=k)


@viewing
def diag(v: ArrayLike, k: int = 0) -> Array:
    x = as_array(v)
    require(x.ndim in (1, 2))
    return _core._diagonal(x, k) if x.ndim == 2 else diagflat(x, k)


@native
def diagflat(v: ArrayLike, k: int = 0) -> Array:
    x = flat(as_array(v))
    side = x.size + abs(k)
    result = _core.zeros((side, side), dtype=x.dtype, device=x.device)
    flat(result)[k if k >= 0 else -k * side :: side + 1][: x.size] = x
    return result


@native
def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Array:
    points = as_array(x)
    count = points.size if N is None else operator.index(N)
    require(points.ndim == 1 and count > 0)
    points = as_array(points, _core._promote_types(points.dtype, INT64))
    powers = _core.cumulative_prod(_core.broadcast_to(points[:, None], (points.size, count)), axis=1, exclusive=True)
    return powers if increasing else _core.contiguous(powers[:, ::-1])
