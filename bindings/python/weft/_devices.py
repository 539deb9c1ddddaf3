"""Finding and choosing devices, and the standard's inspection API."""

import contextlib
from collections.abc import Iterator

from . import _core
from ._core import Device, DType
from ._dtypes import by_name, isdtype
from ._errors import Error, TypeMismatchError
from ._types import DeviceLike


def resolve(device: DeviceLike | None) -> Device:
    if device is None:
        return _core.current_device()
    if isinstance(device, str):
        return Device(device)
    if isinstance(device, Device):
        return device
    raise TypeMismatchError(f"device must be a weft.Device or a name such as 'cuda:0', not {type(device).__name__}")


def devices() -> tuple[Device, ...]:
    """Every device that can be opened. This loads every plugin; `weft doctor` says why one is missing."""
    found = []
    for backend, index in _core._list_devices():
        with contextlib.suppress(Error):
            found.append(Device(backend, index))
    return tuple(found)


@contextlib.contextmanager
def using(device: DeviceLike, /) -> Iterator[Device]:
    """Within a with block, make this thread create its arrays on a device."""
    chosen = resolve(device)
    outer = _core._swap_thread_device(chosen)
    try:
        yield chosen
    finally:
        _core._swap_thread_device(outer)


def default_dtype(kind: str, device: Device) -> DType:
    """The widest real or complex type that a device computes in."""
    bits = 64 if device.has_float64 else 32
    return by_name[f"float{bits}" if kind == "real floating" else f"complex{2 * bits}"]


class Info:
    """The inspection API of the array API standard."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": _core._max_rank}

    def default_device(self) -> Device:
        return _core.current_device()

    def devices(self) -> tuple[Device, ...]:
        return devices()

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        floating = {kind: default_dtype(kind, resolve(device)) for kind in ("real floating", "complex floating")}
        return {**floating, "integral": by_name["int64"], "indexing": by_name["int64"]}

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard asks that the 16-bit floats, which it does not know, be left out."""
        left_out = {"float16", "bfloat16"} | (set() if resolve(device).has_float64 else {"float64", "complex128"})
        return {
            name: dtype
            for name, dtype in by_name.items()
            if name not in left_out and (kind is None or isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    """The inspection API of the array API standard."""
    return Info()
