"""The functions that give views."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

from .. import _core, _functions
from .._core import Array
from .._errors import IndexingError
from . import host
from .dispatch import implements, native, register, require, viewing
from .operands import (
    ArrayLike,
    Axes,
    DTypeLike,
    along,
    as_array,
    as_axes,
    as_axis,
    as_dtype,
    as_ints,
    axes_in_memory,
    is_fortran,
    is_single,
)


@viewing
def reshape(a: ArrayLike, /, shape: Any, order: str | None = "C", *, copy: bool | None = None) -> Array:
    x = as_array(a)
    require(order != "K")
    if order != "C" and is_fortran(order, x):
        return _core.reshape(x.T, as_ints(shape)[::-1], copy=copy).T
    return _core.reshape(x, shape, copy=copy)


@implements("ndarray.reshape")
def reshape_method(self: Array, *shape: Any, order: str | None = "C", copy: bool | None = None) -> Array:
    require(shape)
    extents = shape[0] if len(shape) == 1 else shape
    return _core.reshape(self, extents, copy=copy) if order == "C" else reshape(self, extents, order, copy=copy)


def _in_order(x: Array, order: str | None) -> Array:
    """The view whose row-major order is that one. With "K" the axes go by their strides."""
    if order != "K":
        return x.T if is_fortran(order, x) else x
    require(all(stride != 0 or extent == 1 for stride, extent in zip(x._layout[1], x.shape, strict=True)))
    return _core.permute_dims(x, axes_in_memory(x))


@viewing
def ravel(a: ArrayLike, order: str | None = "C") -> Array:
    x = _in_order(as_array(a), order)
    return _core.reshape(x, -1, copy=None if x._is_contiguous else True)


@implements("ndarray.flatten")
def flatten(self: Array, order: str | None = "C") -> Array:
    return _core.reshape(_in_order(self, order), -1, copy=True)


@viewing
def transpose(a: ArrayLike, axes: Axes = None) -> Array:
    return as_array(a).T if axes is None else _core.permute_dims(as_array(a), axes)


register("permute_dims", transpose)


@implements("ndarray.transpose")
def transpose_method(self: Array, *axes: Any) -> Array:
    return transpose(self, axes[0] if len(axes) == 1 else axes or None)


@viewing
def matrix_transpose(x: ArrayLike, /) -> Array:
    return as_array(x).mT


@viewing
def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    x = as_array(a)
    axes, first, second = list(range(x.ndim)), as_axis(axis1, x.ndim), as_axis(axis2, x.ndim)
    axes[first], axes[second] = second, first
    return _core.permute_dims(x, axes)


@viewing
def moveaxis(a: ArrayLike, source: Axes, destination: Axes) -> Array:
    return _core.moveaxis(as_array(a), source, destination)


@viewing
def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    x = as_array(a)
    source, place = as_axis(axis, x.ndim), start + x.ndim if start < 0 else start
    require(0 <= place <= x.ndim)
    return _core.moveaxis(x, source, place - (source < place))


@viewing
def expand_dims(a: ArrayLike, axis: Axes) -> Array:
    return _core.expand_dims(as_array(a), axis)


@viewing
def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    return _core.squeeze(as_array(a), axis)


@viewing
def flip(m: ArrayLike, axis: Axes = None) -> Array:
    return _core.flip(as_array(m), axis=axis)


@viewing
def fliplr(m: ArrayLike) -> Array:
    return _core.flip(as_array(m), axis=1)


@viewing
def flipud(m: ArrayLike) -> Array:
    return _core.flip(as_array(m), axis=0)


@viewing
def rot90(m: ArrayLike, k: int = 1, axes: Axes = (0, 1)) -> Array:
    x = as_array(m)
    first, second = (as_axis(axis, x.ndim) for axis in axes)
    require(first != second)
    flipped = _core.flip(x, axis=[[], [second], [first, second], [first]][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


@viewing
def broadcast_to(array: ArrayLike, shape: Any, subok: bool = False) -> Array:
    return _core.broadcast_to(as_array(array), shape)


def _each_viewed(name: str, view: Callable[[Array], Array], arrays: tuple[Any, ...]) -> Any:
    """Another library's array is left to NumPy, as in `viewing`."""
    views = [
        view(as_array(x))
        if type(x) is Array or isinstance(x, list | tuple | int | float | complex)
        else host.find(name)(x)
        for x in arrays
    ]
    return views[0] if len(views) == 1 else tuple(views)


def with_rank(x: Array, rank: int) -> Array:
    """x with axes of extent 1 added as NumPy's atleast_1d, atleast_2d and atleast_3d add them."""
    if x.ndim >= rank:
        return x
    return with_rank(x, 2)[..., None] if rank == 3 else _core.reshape(x, (*[1] * (rank - x.ndim), *x.shape))


@native
def atleast_1d(*arys: ArrayLike) -> Any:
    return _each_viewed("atleast_1d", lambda x: with_rank(x, 1), arys)


@native
def atleast_2d(*arys: ArrayLike) -> Any:
    return _each_viewed("atleast_2d", lambda x: with_rank(x, 2), arys)


@native
def atleast_3d(*arys: ArrayLike) -> Any:
    return _each_viewed("atleast_3d", lambda x: with_rank(x, 3), arys)


@native
def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    arrays = _functions.broadcast_arrays(*map(as_array, args))
    # One of NumPy's that has the shape already is the caller's own.
    return tuple(arg if host.can_hold(arg) and arg.shape == x.shape else x for arg, x in zip(args, arrays, strict=True))


@viewing
def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    return _functions.unstack(as_array(x), axis=axis)


@viewing
def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    x = as_array(ary)
    axis = as_axis(axis, x.ndim)
    if not is_single(indices_or_sections):
        cuts = [0, *as_ints(indices_or_sections), x.shape[axis]]
    else:
        sections = operator.index(indices_or_sections)
        require(sections > 0)
        each, extra = divmod(x.shape[axis], sections)
        cuts = [i * each + min(i, extra) for i in range(sections + 1)]
    return [x[along(axis, slice(*ends))] for ends in itertools.pairwise(cuts)]


@viewing
def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    parts = array_split(ary, indices_or_sections, axis)
    if is_single(indices_or_sections):
        require(parts[0].shape == parts[-1].shape)
    return parts


@viewing
def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    require(as_array(ary).ndim > 0)
    return split(ary, indices_or_sections, min(as_array(ary).ndim - 1, 1))


@viewing
def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    require(as_array(ary).ndim > 1)
    return split(ary, indices_or_sections, 0)


@viewing
def dsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    require(as_array(ary).ndim > 2)
    return split(ary, indices_or_sections, 2)


@viewing
def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return _core._diagonal(_core.moveaxis(as_array(a), (axis1, axis2), (-2, -1)), offset)


@viewing
def real(val: ArrayLike) -> Any:
    return val.real if isinstance(val, int | float | complex) else as_array(val).real


@viewing
def imag(val: ArrayLike) -> Any:
    return val.imag if isinstance(val, int | float | complex) else as_array(val).imag


@implements("ndarray.view")
def view(self: Array, dtype: DTypeLike = None) -> Array:
    require(dtype is Array or getattr(dtype, "__name__", "") == "ndarray" or as_dtype(dtype) in (None, self.dtype))
    return self if self._is_scalar else self[...]


@implements("lib.stride_tricks.as_strided")
def as_strided(x: Array, shape: Any = None, strides: Any = None, subok: bool = False, writeable: bool = True) -> Array:
    require(type(x) is Array and not x._is_scalar)
    size, steps = x._base.dtype.itemsize, as_ints(x._layout[1] if strides is None else strides)
    require(all(step % size == 0 for step in steps))
    try:
        result = _core._as_strided(x, x.shape if shape is None else shape, [step // size for step in steps])
    except IndexingError as error:  # NumPy would be asked next, and would read whatever lies there.
        raise BufferError(str(error)) from None
    result._is_read_only |= not writeable
    return result


@implements("lib.stride_tricks.sliding_window_view")
def sliding_window_view(
    x: ArrayLike, window_shape: Any, axis: Axes = None, *, subok: bool = False, writeable: bool = False
) -> Array:
    require(type(x) is Array or isinstance(x, list | tuple))
    base, window = as_array(x), as_ints(window_shape)
    axes = as_axes(axis, base.ndim)
    shape, strides = list(base.shape), base._layout[1]
    for one, extent in zip(axes, window, strict=True):
        require(0 <= extent <= shape[one])
        shape[one] -= extent - 1
    return as_strided(base, (*shape, *window), (*strides, *[strides[one] for one in axes]), writeable=writeable)
