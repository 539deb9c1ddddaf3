"""The DLPack protocol. Memory is shared on one device; between devices it is copied through the host."""

import enum
from typing import Any

from . import _core
from ._core import Array, Device
from ._devices import resolve
from ._errors import ArgumentError
from ._types import DeviceLike

VERSION = (1, 3)


class DeviceType(enum.IntEnum):
    CPU = 1
    CUDA = 2
    CUDA_HOST = 3
    OPENCL = 4
    ROCM_HOST = 11
    OTHER = 12


_HOST = (DeviceType.CPU, 0)
_ON_HOST = (DeviceType.CPU, DeviceType.CUDA_HOST, DeviceType.ROCM_HOST)
_BACKEND_TYPES = {"cuda": DeviceType.CUDA, "opencl": DeviceType.OPENCL}


def _number(device_type: Any) -> int:
    """The standard allows any Enum, not only those that are integers."""
    return int(getattr(device_type, "value", device_type))


def device_of(x: Array) -> tuple[int, int]:
    device = x.device
    return _HOST if device.has_host_memory else (_BACKEND_TYPES.get(device.backend, DeviceType.OTHER), device.index)


def export(
    x: Array, stream: Any, max_version: tuple[int, int] | None, dl_device: tuple[Any, int] | None, copy: bool | None
) -> object:
    own = device_of(x)
    wanted = own if dl_device is None else (_number(dl_device[0]), dl_device[1])
    if wanted not in (own, _HOST) or wanted[0] == DeviceType.OTHER:
        raise BufferError(f"an array on {x.device} cannot be exported to {wanted}; dl_device=(1, 0) asks for the host")
    # The export waits for the array, so there is nothing more to do for the consumer's stream.
    if stream is not None and not (wanted[0] == DeviceType.CUDA and isinstance(stream, int) and stream >= -1):
        raise ArgumentError(f"__dlpack__: {stream!r} is not a stream of device type {wanted[0]}")
    versioned = max_version is not None and max_version[0] >= 1
    return _core._to_capsule(x, versioned, None if copy is None else not copy, wanted[0])


def _same_device(device_type: int, index: int) -> Device:
    current = _core.current_device()
    if device_type == DeviceType.CUDA:
        return current if (current.backend, current.index) == ("cuda", index) else Device("cuda", index)
    if device_type == DeviceType.OPENCL:  # a queue in the producer's context can only be the caller's choice
        return current if current.backend == "opencl" else Device("opencl", index)
    if device_type not in _ON_HOST:
        raise BufferError(f"from_dlpack: no backend stands for device type {device_type}; pass a device to copy to")
    return current if current.has_host_memory else Device("cpu")


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array from another library's. Its memory is shared where it can be, unless copy is True."""
    if isinstance(x, Array):
        if copy is False and device is not None and resolve(device) != x.device:
            raise BufferError(f"from_dlpack: going from {x.device} to {device} needs a copy")
        return _core.astype(x, x.dtype, copy=bool(copy), device=device)
    device_type, index = x.__dlpack_device__()
    device_type = _number(device_type)
    target = _same_device(device_type, index) if device is None else resolve(device)
    on_cuda = device_type == DeviceType.CUDA and (target.backend, target.index) == ("cuda", index)
    if device_type == DeviceType.OPENCL and target.backend == "opencl":
        try:
            return _import(x, target, copy, {}, to_host=False)
        except ArgumentError as error:  # it is in another context
            if copy is False:
                raise BufferError(f"from_dlpack: {error}") from error
    ordering = {"stream": _core._device_native(target)[3]} if on_cuda else {}
    to_host = device_type not in _ON_HOST and not on_cuda
    if to_host and copy is False:
        raise BufferError(f"from_dlpack: memory of device type {device_type} can only be copied to {target}")
    return _import(x, target, copy, ordering, to_host=to_host)


def _import(x: Any, target: Device, copy: bool | None, ordering: dict[str, int], *, to_host: bool) -> Array:
    options: dict[str, Any] = {"max_version": VERSION, **ordering}
    if to_host:
        options["dl_device"] = _HOST
    if copy is False:
        options["copy"] = False
    try:
        capsule = x.__dlpack__(**options)
    except TypeError:  # a producer from before these arguments
        capsule = x.__dlpack__(**ordering)
    return _core._from_capsule(capsule, None if copy is None else not copy, target)
