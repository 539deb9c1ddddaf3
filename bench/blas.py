"""Times Weft's BLAS against the vendor library of the configured backend, called directly on the same device.

Each figure is the wall time of one call: the best of several batches, which alternate between the two and wait once.
Results are compared first, and a difference makes the exit status 1.
"""

import argparse
import contextlib
import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_float, c_size_t, c_void_p

import weft
from weft import blas

Call = Callable[[], object]
ROW_MAJOR, AS_STORED = 101, 111
LETTERS = {weft.float32: "s", weft.float64: "d"}


def one_and_zero(dtype: weft.DType) -> tuple[c_float | c_double, c_float | c_double]:
    scalar = c_double if dtype == weft.float64 else c_float
    return scalar(1), scalar(0)


class Vendor:
    """Each method gives a function that queues the routine. Results go to the device memory `out`."""

    name: str
    dtypes: tuple[weft.DType, ...] = (weft.float32, weft.float64)
    first_position = 0

    def gemm(self, dtype: weft.DType, n: int, a: c_void_p, b: c_void_p, out: c_void_p) -> Call:
        raise NotImplementedError

    def reduce(self, routine: str, n: int, x: c_void_p, out: c_void_p) -> Call:
        raise NotImplementedError


class Cblas(Vendor):
    def __init__(self, _: weft.Native) -> None:
        self.name = weft.setting("cpu", "blas") or "libopenblas.so.0"
        self.library = ctypes.CDLL(self.name)

    def gemm(self, dtype: weft.DType, n: int, a: c_void_p, b: c_void_p, out: c_void_p) -> Call:
        function, (one, zero) = self.library[f"cblas_{LETTERS[dtype]}gemm"], one_and_zero(dtype)
        return lambda: function(ROW_MAJOR, AS_STORED, AS_STORED, n, n, n, one, a, n, b, n, zero, out, n)

    def reduce(self, routine: str, n: int, x: c_void_p, out: c_void_p) -> Call:
        function = self.library["cblas_isamax" if routine == "iamax" else f"cblas_s{routine}"]
        function.restype = kind = ctypes.c_int32 if routine == "iamax" else c_float
        result = ctypes.cast(out, ctypes.POINTER(kind))
        return lambda: result.__setitem__(0, function(n, x, 1))


class Clblast(Vendor):
    name = "CLBlast"

    def __init__(self, native: weft.Native) -> None:
        self.library = ctypes.CDLL(weft.setting("opencl", "clblast") or "libclblast.so.1")
        self.queue = byref(c_void_p(native.queue))

    def gemm(self, dtype: weft.DType, n: int, a: c_void_p, b: c_void_p, out: c_void_p) -> Call:
        function, (one, zero) = self.library[f"CLBlast{LETTERS[dtype].upper()}gemm"], one_and_zero(dtype)
        size, start = c_size_t(n), c_size_t(0)
        operands = (one, a, start, size, b, start, size, zero, out, start, size)
        return lambda: function(ROW_MAJOR, AS_STORED, AS_STORED, size, size, size, *operands, self.queue, None)

    def reduce(self, routine: str, n: int, x: c_void_p, out: c_void_p) -> Call:
        function = self.library["CLBlastiSamax" if routine == "iamax" else f"CLBlastS{routine}"]
        return lambda: function(c_size_t(n), out, c_size_t(0), x, c_size_t(0), c_size_t(1), self.queue, None)


class Cublas(Vendor):
    name = "cuBLAS"
    dtypes = (weft.float32, weft.float64, weft.float16, weft.bfloat16)
    first_position = 1

    def __init__(self, native: weft.Native) -> None:
        ctypes.CDLL("libcuda.so.1").cuCtxSetCurrent(c_void_p(native.context))
        self.library = ctypes.CDLL(weft.setting("cuda", "cublas") or "libcublas.so")
        self.on_host, self.on_device = c_void_p(), c_void_p()
        for pointer_mode, handle in enumerate((self.on_host, self.on_device)):
            self.library.cublasCreate_v2(byref(handle))
            self.library.cublasSetStream_v2(handle, c_void_p(native.queue))
            self.library.cublasSetPointerMode_v2(handle, pointer_mode)

    def gemm(self, dtype: weft.DType, n: int, a: c_void_p, b: c_void_p, out: c_void_p) -> Call:
        kind = dict(zip(self.dtypes, (0, 1, 2, 14), strict=True))[dtype]  # a cudaDataType
        compute, (one, zero) = 70 if dtype == weft.float64 else 68, one_and_zero(dtype)
        operands = (byref(one), b, kind, n, a, kind, n, byref(zero), out, kind, n)
        return lambda: self.library.cublasGemmEx(self.on_host, 0, 0, n, n, n, *operands, compute, -1)

    def reduce(self, routine: str, n: int, x: c_void_p, out: c_void_p) -> Call:
        function = self.library["cublasIsamax_v2" if routine == "iamax" else f"cublasS{routine}_v2"]
        return lambda: function(self.on_device, n, x, 1, out)


VENDORS: dict[str, Callable[[weft.Native], Vendor]] = {"cpu": Cblas, "opencl": Clblast, "cuda": Cublas}


@contextlib.contextmanager
def addresses(*arrays: weft.Array) -> Iterator[list[c_void_p]]:
    with contextlib.ExitStack() as locks:
        yield [c_void_p(locks.enter_context(weft.lock(array)).handle) for array in arrays]


def seconds(call: Call, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    weft.sync()
    return (time.perf_counter() - start) / count


def race(name: str, ours: Callable[[], weft.Array], theirs: Call, result: Callable[[], weft.Array]) -> bool:
    theirs()
    got, want = (weft.astype(x, weft.float32) for x in (ours(), result()))
    agree = bool(weft.all(abs(got - want) <= (0 if "iamax" in name else 0.02) * abs(want)))
    calls = (lambda: weft.eval(ours()), theirs)
    count = 1 + int(0.02 / seconds(theirs, 1))
    own, other = map(min, zip(*([seconds(call, count) for call in calls] for _ in range(7)), strict=True))
    print(f"{name:22} {own * 1e6:10.1f} {other * 1e6:10.1f} {own / other:6.2f}{'' if agree else '  DIFFERENT'}")
    return agree


def race_gemm(vendor: Vendor, dtype: weft.DType, n: int) -> bool:
    a, b, out = (weft.Random(seed).uniform((n, n), dtype=dtype) for seed in range(3))
    weft.eval(a, b)
    with addresses(a[...], b[...], out) as operands:
        return race(f"gemm {dtype.name} {n}", lambda: a @ b, vendor.gemm(dtype, n, *operands), lambda: out)


def race_reduction(vendor: Vendor, routine: str, power: int) -> bool:
    x = weft.Random(0).normal(1 << power, dtype=weft.float32)
    weft.eval(x)
    out = weft.zeros(1, dtype=weft.int32 if routine == "iamax" else weft.float32)
    first = vendor.first_position if routine == "iamax" else 0
    with addresses(x[...], out) as operands:
        theirs = vendor.reduce(routine, x.size, *operands)
        return race(f"{routine} float32 2^{power}", lambda: getattr(blas, routine)(x), theirs, lambda: out - first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, nargs="*", default=[2048, 4096], help="of the square matrices")
    parser.add_argument("--powers", type=int, nargs="*", default=[24, 26], help="of two: the lengths of the vectors")
    options = parser.parse_args()
    device = weft.current_device()
    if device.backend not in VENDORS:
        sys.exit(f"the backend {device.backend} has no known vendor library")
    with weft.lock(weft.zeros(1)) as native:
        vendor = VENDORS[device.backend](native)
    print(f"{device.name}, against {vendor.name}\n{'':22} {'Weft, us':>10} {'vendor':>10}  ratio")
    agree = [race_reduction(vendor, name, power) for name in ("iamax", "asum", "nrm2") for power in options.powers]
    agree += [race_gemm(vendor, dtype, n) for dtype in vendor.dtypes for n in options.orders]
    sys.exit(not all(agree))


if __name__ == "__main__":
    main()
