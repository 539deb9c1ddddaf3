"""Reductions, scans and differences."""

from collections.abc import Callable
from typing import Any, Protocol

from .. import _core
from .._core import Array, DType
from .dispatch import implements_as, native, require
from .operands import (
    ArrayLike,
    Axes,
    DTypeLike,
    along,
    as_array,
    as_axes,
    as_axis,
    as_dtype,
    as_mask,
    deliver,
    flat,
    inexact,
    ops,
)


class Total(Protocol):
    def __call__(
        self,
        a: ArrayLike,
        axis: Axes = None,
        dtype: DTypeLike = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Array: ...


class Extreme(Protocol):
    def __call__(
        self,
        a: ArrayLike,
        axis: Axes = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array: ...


def _masked(x: Array, where: ArrayLike, neutral: Any) -> Array:
    return x if where is True else _core.where(_core.broadcast_to(as_mask(where), x.shape), x, neutral)


def _initial(value: Any, dtype: DType) -> Array:
    start = as_array(value, dtype)
    require(start.ndim == 0)
    return start


def _total(name: str, combine: Callable[[Any, Any], Array], neutral: bool) -> Total:
    reduce = getattr(_core, name)

    def total(
        a: ArrayLike,
        axis: Axes = None,
        dtype: DTypeLike = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Array:
        require(initial is None or initial != 0 or "-" not in str(initial))  # a sum of Weft's starts from +0
        result = reduce(_masked(as_array(a), where, neutral), axis=axis, dtype=as_dtype(dtype), keepdims=keepdims)
        return deliver(result if initial is None else combine(result, _initial(initial, result.dtype)), out)

    return implements_as(total, name)


def _extreme(name: str, combine: Callable[[Any, Any], Array], *aliases: str) -> Extreme:
    reduce = getattr(_core, name)

    def extreme(
        a: ArrayLike, axis: Axes = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
    ) -> Array:
        x = as_array(a)
        if initial is None:
            require(where is True)
            return deliver(reduce(x, axis=axis, keepdims=keepdims), out)
        start = _initial(initial, x.dtype)
        require(not name.startswith("nan"))
        return deliver(combine(reduce(_masked(x, where, start), axis=axis, keepdims=keepdims), start), out)

    return implements_as(extreme, name, *aliases)


def _position(name: str) -> Callable[..., Array]:
    reduce = getattr(_core, name)

    def position(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
        x = as_array(a)
        require(not isinstance(axis, tuple))
        require(not name.startswith("nan") or not _core.any(_core.all(x != x, axis=axis)))
        return deliver(reduce(x, axis=axis, keepdims=keepdims), out)

    return implements_as(position, name)


def _test(name: str, neutral: bool) -> Callable[..., Array]:
    reduce = getattr(_core, name)

    def test(
        a: ArrayLike, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: ArrayLike = True
    ) -> Array:
        return deliver(reduce(_masked(as_array(a), where, neutral), axis=axis, keepdims=keepdims), out)

    return implements_as(test, name)


def _in_floating_type(a: ArrayLike, dtype: DTypeLike) -> Array:
    target = as_dtype(dtype)
    require(target is None or target.kind in "fc")
    return as_array(a, target)


def _mean(name: str) -> Callable[..., Array]:
    reduce = getattr(_core, name)

    def mean(
        a: ArrayLike,
        axis: Axes = None,
        dtype: DTypeLike = None,
        out: Any = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> Array:
        x = _in_floating_type(a, dtype)
        if where is True:
            return deliver(reduce(x, axis=axis, keepdims=keepdims), out)
        x = inexact(x)
        require(x.dtype.itemsize > 2)
        counted = _core.broadcast_to(as_mask(where), x.shape) & (x == x if name == "nanmean" else True)
        sums = _core.sum(_masked(x, counted, False), axis=axis, keepdims=keepdims)
        return deliver(sums / as_array(_core.sum(counted, axis=axis, keepdims=keepdims), x.dtype), out)

    return implements_as(mean, name)


def _spread(name: str) -> Callable[..., Array]:
    reduce = getattr(_core, name)

    def spread(
        a: ArrayLike,
        axis: Axes = None,
        dtype: DTypeLike = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: ArrayLike = True,
        correction: float | None = None,
    ) -> Array:
        x = _in_floating_type(a, dtype)
        require(where is True and (correction is None or ddof == 0) and (dtype is None or x.dtype.kind == "f"))
        return deliver(
            reduce(x, axis=axis, correction=ddof if correction is None else correction, keepdims=keepdims), out
        )

    return implements_as(spread, name)


def _scan(name: str, scan: Callable[..., Array], replaces_nan: bool | None = None) -> Callable[..., Array]:
    def running(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Any = None) -> Array:
        x = as_array(a) if replaces_nan is None else _masked(as_array(a), as_array(a) == as_array(a), replaces_nan)
        return deliver(scan(flat(x) if axis is None else x, axis=axis, dtype=as_dtype(dtype)), out)

    return implements_as(running, name)


def _cumulative(name: str) -> Callable[..., Array]:
    scan = getattr(_core, name)

    def running(
        x: ArrayLike,
        /,
        *,
        axis: int | None = None,
        dtype: DTypeLike = None,
        out: Any = None,
        include_initial: bool = False,
    ) -> Array:
        return deliver(scan(as_array(x), axis=axis, dtype=as_dtype(dtype), include_initial=include_initial), out)

    return implements_as(running, name)


sum = _total("sum", ops.add, neutral=False)
prod = _total("prod", ops.multiply, neutral=True)
nansum = _total("nansum", ops.add, neutral=False)
nanprod = _total("nanprod", ops.multiply, neutral=True)
min = amin = _extreme("min", ops.minimum, "amin")
max = amax = _extreme("max", ops.maximum, "amax")
nanmin = _extreme("nanmin", ops.minimum)
nanmax = _extreme("nanmax", ops.maximum)
argmin, argmax, nanargmin, nanargmax = map(_position, ("argmin", "argmax", "nanargmin", "nanargmax"))
any, all = _test("any", neutral=False), _test("all", neutral=True)
mean, nanmean = map(_mean, ("mean", "nanmean"))
var, std, nanvar, nanstd = map(_spread, ("var", "std", "nanvar", "nanstd"))
cumsum, cumprod = _scan("cumsum", _core.cumulative_sum), _scan("cumprod", _core.cumulative_prod)
nancumsum = _scan("nancumsum", _core.cumulative_sum, replaces_nan=False)
nancumprod = _scan("nancumprod", _core.cumulative_prod, replaces_nan=True)
cumulative_sum, cumulative_prod = map(_cumulative, ("cumulative_sum", "cumulative_prod"))


@native
def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return _core.count_nonzero(as_array(a), axis=axis, keepdims=keepdims)


@native
def ptp(a: ArrayLike, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Array:
    x = as_array(a)
    return deliver(_core.max(x, axis=axis, keepdims=keepdims) - _core.min(x, axis=axis, keepdims=keepdims), out)


@native
def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None) -> Array:
    x = as_array(a)
    axis = as_axis(axis, x.ndim)
    require(n > 0)
    slab = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    parts = [as_array(part) for part in (prepend, x, append) if part is not None]
    if len(parts) > 1:
        x = _core.concat([part if part.ndim else _core.broadcast_to(part, slab) for part in parts], axis=axis)
    return _core.diff(x, axis=axis, n=n)


@native
def ediff1d(ary: ArrayLike) -> Array:
    x = flat(as_array(ary))
    return x[1:] - x[:-1]


@native
def gradient(f: ArrayLike, *varargs: Any, axis: Axes = None, edge_order: int = 1) -> Any:
    x = inexact(as_array(f))
    axes = as_axes(axis, x.ndim)
    require(edge_order == 1 and len(set(axes)) == len(axes) > 0)
    require(not [step for step in varargs if as_array(step).ndim or as_array(step).dtype.kind == "c"])
    steps = varargs if len(varargs) > 1 else (varargs or (1.0,)) * len(axes)
    slopes = tuple(_core._gradient(x, one, step) for one, step in zip(axes, steps, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


@native
def trapezoid(y: ArrayLike, x: ArrayLike = None, dx: float = 1.0, axis: int = -1) -> Array:
    values = as_array(y)
    place, widths = as_axis(axis, values.ndim), dx if x is None else as_array(x)
    if type(widths) is Array and x is not None:
        widths = (
            diff(widths, axis=axis) if widths.ndim > 1 else diff(widths)[(..., *[None] * (values.ndim - 1 - place))]
        )
    heights = values[along(place, slice(1, None))] + values[along(place, slice(-1))]
    return _core.sum(heights * widths / 2.0, axis=axis)
