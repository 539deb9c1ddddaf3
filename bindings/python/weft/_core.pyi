# The extension module, and the source of its argument parsing.
#
# For each function NAME with one of the three decorators below, tools/generate.py writes the C that binds and converts
# its arguments and calls py_NAME in src/. It also appends the functions of the op table to the installed copy.

from collections.abc import Callable, Iterator, Sequence
from types import EllipsisType, ModuleType
from typing import Any, ClassVar, Literal, SupportsIndex, TypeAlias, TypeVar, final

from ._types import Arrays, Axis, Bytes, DeviceLike, FilePath, Indices, Ints, Operand, Scalar, WritableBytes

_F = TypeVar("_F", bound=Callable[..., Any])
_Index: TypeAlias = SupportsIndex | slice | EllipsisType | Operand | None

def _lazy(function: _F) -> _F:
    """It only extends the graph, so it keeps the GIL unless the library has to wait after all."""

def _waits(function: _F) -> _F:
    """It may run kernels or wait for them, so it releases the GIL."""

def _objects(function: _F) -> _F:
    """Its C function takes and returns Python objects, and releases the GIL itself where it must."""

def _creates(function: _F) -> _F:
    """A result of rank 0 is an array, as in NumPy, and not a scalar. It follows one of the three above."""

@final
class DType:
    @property
    def name(self) -> str: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def kind(self) -> str: ...
    @property
    def _kind(self) -> str: ...
    @property
    def __numpy_dtype__(self) -> Any: ...
    def __getattr__(self, name: str, /) -> Any: ...

_Function: Callable[[Callable[..., Any], Callable[..., Any] | None], Any]
_dtypes: dict[str, DType]
_max_rank: int
_version: str

@final
class Device:
    def __new__(cls, backend: str = "auto", index: int | None = None, *, new_queue: bool = False) -> Device: ...
    @property
    def backend(self) -> str: ...
    @property
    def index(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def driver(self) -> str: ...
    @property
    def type(self) -> Literal["cpu", "gpu", "accelerator"]: ...
    @property
    def compute_units(self) -> int: ...
    @property
    def memory_bytes(self) -> int: ...
    @property
    def has_float64(self) -> bool: ...
    @property
    def has_host_memory(self) -> bool: ...
    @property
    def is_exact(self) -> bool: ...

@final
class Array:
    _is_read_only: bool
    __array_priority__: ClassVar[float]
    @property
    def dtype(self) -> DType: ...
    @property
    def device(self) -> Device: ...
    @property
    def ndim(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @shape.setter
    def shape(self, value: Ints) -> None: ...
    @property
    def size(self) -> int: ...
    @property
    def T(self) -> Array: ...
    @property
    def mT(self) -> Array: ...
    @property
    def _is_scalar(self) -> bool: ...
    @property
    def _is_view(self) -> bool: ...
    @property
    def _is_contiguous(self) -> bool: ...
    @property
    def _is_shared(self) -> bool: ...
    @property
    def _base(self) -> Array: ...
    @property
    def _layout(self) -> tuple[int, tuple[int, ...]]: ...
    @property
    def real(self) -> Array: ...
    @real.setter
    def real(self, value: Operand) -> None: ...
    @property
    def imag(self) -> Array: ...
    @imag.setter
    def imag(self, value: Operand) -> None: ...
    def item(self, *index: Any) -> Scalar: ...
    def tolist(self) -> Any: ...
    def tobytes(self, order: str = "C") -> bytes: ...
    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Array: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...
    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any: ...
    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: dict[str, Any], /) -> Any: ...
    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType: ...
    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[Any, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self, /) -> tuple[int, int]: ...
    # These have the arguments of numpy.ndarray's.
    all: Callable[..., Array]
    any: Callable[..., Array]
    argmax: Callable[..., Array]
    argmin: Callable[..., Array]
    argpartition: Callable[..., Array]
    argsort: Callable[..., Array]
    astype: Callable[..., Array]
    byteswap: Callable[..., Array]
    choose: Callable[..., Array]
    clip: Callable[..., Array]
    compress: Callable[..., Array]
    conj: Callable[..., Array]
    conjugate: Callable[..., Array]
    copy: Callable[..., Array]
    cumprod: Callable[..., Array]
    cumsum: Callable[..., Array]
    diagonal: Callable[..., Array]
    dot: Callable[..., Array]
    flatten: Callable[..., Array]
    getfield: Callable[..., Array]
    max: Callable[..., Array]
    mean: Callable[..., Array]
    min: Callable[..., Array]
    prod: Callable[..., Array]
    ravel: Callable[..., Array]
    repeat: Callable[..., Array]
    reshape: Callable[..., Array]
    round: Callable[..., Array]
    searchsorted: Callable[..., Array]
    squeeze: Callable[..., Array]
    std: Callable[..., Array]
    sum: Callable[..., Array]
    swapaxes: Callable[..., Array]
    take: Callable[..., Array]
    trace: Callable[..., Array]
    transpose: Callable[..., Array]
    var: Callable[..., Array]
    view: Callable[..., Array]
    dump: Callable[..., None]
    fill: Callable[..., None]
    partition: Callable[..., None]
    put: Callable[..., None]
    setfield: Callable[..., None]
    setflags: Callable[..., None]
    sort: Callable[..., None]
    tofile: Callable[..., None]
    nonzero: Callable[[], tuple[Array, ...]]
    to_numpy: Callable[[], Any]
    is_integer: Callable[[], bool]
    as_integer_ratio: Callable[[], tuple[int, int]]
    dumps: Callable[[], bytes]
    base: Array | None
    ctypes: Any
    data: memoryview
    flags: Any
    flat: Any
    itemsize: int
    nbytes: int
    strides: tuple[int, ...]
    def __contains__(self, value: object, /) -> bool: ...
    def __round__(self, ndigits: int | None = None, /) -> Any: ...
    def __divmod__(self, other: Operand, /) -> tuple[Array, Array]: ...
    def __copy__(self) -> Array: ...
    def __deepcopy__(self, memo: Any, /) -> Array: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Array]: ...
    def __getitem__(self, key: _Index | tuple[_Index, ...], /) -> Array: ...
    def __setitem__(self, key: _Index | tuple[_Index, ...], value: Operand, /) -> None: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...
    def __float__(self) -> float: ...
    def __complex__(self) -> complex: ...
    def __abs__(self) -> Array: ...
    def __neg__(self) -> Array: ...
    def __pos__(self) -> Array: ...
    def __invert__(self) -> Array: ...
    def __eq__(self, other: Operand, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: Operand, /) -> Array: ...  # type: ignore[override]
    def __lt__(self, other: Operand, /) -> Array: ...
    def __le__(self, other: Operand, /) -> Array: ...
    def __gt__(self, other: Operand, /) -> Array: ...
    def __ge__(self, other: Operand, /) -> Array: ...
    def __add__(self, other: Operand, /) -> Array: ...
    def __radd__(self, other: Operand, /) -> Array: ...
    def __iadd__(self, other: Operand, /) -> Array: ...
    def __sub__(self, other: Operand, /) -> Array: ...
    def __rsub__(self, other: Operand, /) -> Array: ...
    def __isub__(self, other: Operand, /) -> Array: ...
    def __mul__(self, other: Operand, /) -> Array: ...
    def __rmul__(self, other: Operand, /) -> Array: ...
    def __imul__(self, other: Operand, /) -> Array: ...
    def __matmul__(self, other: Operand, /) -> Array: ...
    def __rmatmul__(self, other: Operand, /) -> Array: ...
    def __imatmul__(self, other: Operand, /) -> Array: ...
    def __truediv__(self, other: Operand, /) -> Array: ...
    def __rtruediv__(self, other: Operand, /) -> Array: ...
    def __itruediv__(self, other: Operand, /) -> Array: ...
    def __floordiv__(self, other: Operand, /) -> Array: ...
    def __rfloordiv__(self, other: Operand, /) -> Array: ...
    def __ifloordiv__(self, other: Operand, /) -> Array: ...
    def __mod__(self, other: Operand, /) -> Array: ...
    def __rmod__(self, other: Operand, /) -> Array: ...
    def __imod__(self, other: Operand, /) -> Array: ...
    def __pow__(self, other: Operand, /) -> Array: ...
    def __rpow__(self, other: Operand, /) -> Array: ...
    def __ipow__(self, other: Operand, /) -> Array: ...
    def __and__(self, other: Operand, /) -> Array: ...
    def __rand__(self, other: Operand, /) -> Array: ...
    def __iand__(self, other: Operand, /) -> Array: ...
    def __or__(self, other: Operand, /) -> Array: ...
    def __ror__(self, other: Operand, /) -> Array: ...
    def __ior__(self, other: Operand, /) -> Array: ...
    def __xor__(self, other: Operand, /) -> Array: ...
    def __rxor__(self, other: Operand, /) -> Array: ...
    def __ixor__(self, other: Operand, /) -> Array: ...
    def __lshift__(self, other: Operand, /) -> Array: ...
    def __rlshift__(self, other: Operand, /) -> Array: ...
    def __ilshift__(self, other: Operand, /) -> Array: ...
    def __rshift__(self, other: Operand, /) -> Array: ...
    def __rrshift__(self, other: Operand, /) -> Array: ...
    def __irshift__(self, other: Operand, /) -> Array: ...

# The functions of the op table that this package calls itself. The generator adds the others.

def real(a: Operand, /) -> Array:
    """The real part: a view of a complex array, and any other array itself."""

def imag(a: Operand, /) -> Array:
    """The imaginary part: a view of a complex array, and read-only zeros for any other."""

def signbit(a: Operand, /) -> Array:
    """Element by element: whether the sign bit is set."""

# Products

@_waits
def matmul(x1: Operand, x2: Operand, /) -> Array:
    """The matrix product. Leading axes are stacks of matrices, which broadcast."""

@_lazy
def vecdot(x1: Operand, x2: Operand, /, *, axis: Axis = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis."""

@_lazy
def _attention(
    queries: Array, keys: Array, values: Array, mask: Operand | None, scale: float, causal: bool, /
) -> Array:
    """weft_attention, or weft_masked_attention."""

@_waits
@_creates
def _tensordot(x1: Operand, x2: Operand, axes1: Ints, axes2: Ints, /) -> Array:
    """weft_tensordot."""

@_waits
def _einsum(subscripts: str, operands: Sequence[Array], /) -> Array:
    """weft_einsum."""

@_objects
def _einsum_view(subscripts: str, x: Array, /) -> Array | None:
    """The view that weft_layout_einsum gives, or None if the subscripts sum."""

@_waits
def _blas(
    routine: str,
    form: int,
    a: Operand,
    b: Operand | None = None,
    c: Operand | None = None,
    d: Operand | None = None,
    e: Operand | None = None,
    /,
) -> Array:
    """The BLAS routine of that name, with its operands in the order of the C function."""

@_lazy
def _gbmv(
    form: int, columns: int, below: int, alpha: Operand, a: Operand, x: Operand, beta: Operand, y: Operand, /
) -> Array:
    """weft_gbmv."""

@_lazy
def _rotg(a: Operand, b: Operand, /) -> tuple[Array, Array, Array]:
    """weft_rotg."""

@_lazy
def _rot(x: Operand, y: Operand, c: Operand, s: Operand, /) -> tuple[Array, Array]:
    """weft_rot."""

@_objects
def _rotmg(d1: float, d2: float, x1: float, y1: float, /) -> tuple[float, float, float, tuple[float, ...]]:
    """weft_rotmg."""

@_lazy
def _rotm(x: Operand, y: Operand, parameters: Operand, /) -> tuple[Array, Array]:
    """weft_rotm."""

# Evaluation, devices and settings

@_waits
def eval(*arrays: Arrays) -> None:
    """Queue the work for the arrays, also those in lists, tuples and dicts, together, and store each. Does not wait."""

@_objects
def _explain(*arrays: Arrays) -> str:
    """weft_explain."""

@_objects
def _profile_start() -> object:
    """weft_profile_start, in a capsule."""

@_objects
def _profile_stop(profile: object, /) -> None:
    """weft_profile_stop."""

@_objects
def _profile_text(profile: object, trace: bool, /) -> str:
    """weft_profile_trace or weft_profile_report."""

@_waits
def sync(device: DeviceLike | None = None) -> None:
    """Wait for all that is queued on a device. Lazy arrays stay lazy."""

@_waits
def trim(device: DeviceLike | None = None) -> None:
    """Return the idle buffers of a device's pool to the driver."""

@_objects
def stats(device: DeviceLike | None = None) -> dict[str, int]:
    """Counts of launches, fallbacks, compiles and bytes since a device was opened."""

@_objects
def current_device() -> Device:
    """The device on which this thread creates arrays."""

@_waits
def set_default_device(device: DeviceLike, /) -> None:
    """Make a device the default of every thread."""

@_lazy
def configure(section: str, key: str, value: str | None, /) -> None:
    """Set a key over the environment and every file, before the device that reads it is opened. None undoes that."""

@_objects
def setting(section: str, key: str, /) -> str:
    """The value of a key that is in force, or "" if there is none."""

@_objects
def _swap_thread_device(new: object, /) -> Device | None:
    """Override the default on this thread with a Device, or stop with None. Returns the earlier override."""

@_objects
def _list_devices() -> list[tuple[str, int]]:
    """The backend and index of each device of each plugin that loads."""

# Types

@_objects
def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: DeviceLike | None = None) -> Array:
    """Convert each element. Integers wrap; a real value saturates to an integer, and NaN gives 0."""

@_objects
def _promote_types(a: DType, b: DType, /) -> DType:
    """The type that two types promote to."""

@_objects
def _promote_scalar(dtype: DType, scalar: Operand, /) -> DType:
    """The type that an array of this type and a weak scalar promote to."""

# Creation

@_lazy
@_creates
def empty(shape: Ints, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """An array to assign to. It takes no memory until it is stored."""

@_lazy
@_creates
def zeros(shape: Ints, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """An array of zeros."""

@_lazy
@_creates
def ones(shape: Ints, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """An array of ones."""

@_lazy
@_creates
def full(shape: Ints, fill_value: Operand, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """An array of one value."""

@_lazy
@_creates
def empty_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """An array to assign to, with the shape of x."""

@_lazy
@_creates
def zeros_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """Zeros with the shape of x."""

@_lazy
@_creates
def ones_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike | None = None) -> Array:
    """Ones with the shape of x."""

@_lazy
@_creates
def full_like(
    x: Array, /, fill_value: Operand, *, dtype: DType | None = None, device: DeviceLike | None = None
) -> Array:
    """One value with the shape of x."""

@_lazy
def linspace(
    start: Operand,
    stop: Operand,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: DeviceLike | None = None,
    endpoint: bool = True,
) -> Array:
    """Evenly spaced values from start to stop."""

@_lazy
def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Coordinate grids for vectors."""

@_lazy
def tril(x: Array, /, *, k: int = 0) -> Array:
    """Zero what lies above diagonal k of the last two axes."""

@_lazy
def triu(x: Array, /, *, k: int = 0) -> Array:
    """Zero what lies below diagonal k of the last two axes."""

@_lazy
def _arange(start: int, stop: int, step: int, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_arange."""

@_lazy
def _arange_real(start: float, stop: float, step: float, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_arange_real."""

@_lazy
def _eye(n_rows: int, n_cols: int, k: int, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_eye."""

@_lazy
@_creates
def _uniform(stream: WritableBytes, shape: Ints, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_random_uniform on the weft_random in stream."""

@_lazy
@_creates
def _normal(stream: WritableBytes, shape: Ints, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_random_normal on the weft_random in stream."""

@_lazy
@_creates
def _integers(
    stream: WritableBytes, low: Operand, high: Operand, shape: Ints, dtype: DType | None, device: DeviceLike | None, /
) -> Array:
    """weft_random_integers_inclusive on the weft_random in stream."""

@_lazy
def _permutation(stream: WritableBytes, count: int, device: DeviceLike | None, /) -> Array:
    """weft_random_permutation on the weft_random in stream."""

@_lazy
def _choice(
    stream: WritableBytes, count: int, shape: Ints, replace: bool, weights: Operand, device: DeviceLike | None, /
) -> Array:
    """weft_random_choice on the weft_random in stream."""

# Selection and indexing

@_lazy
@_creates
def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array:
    """x1 where the condition is not zero, else x2."""

@_objects
def replace(x: Array, keep: Operand, value: Operand, /) -> None:
    """Assign value to x wherever keep is zero."""

@_lazy
def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """x held within [min, max]. An integer x is promoted by a bound that it cannot hold."""

@_waits
def take(x: Array, indices: Indices, /, *, axis: Axis | None = None) -> Array:
    """The elements at integer indices along an axis, or of the flattened array."""

@_waits
def take_along_axis(x: Array, indices: Array, /, *, axis: Axis = -1) -> Array:
    """For each place in indices, the element at that position along an axis."""

@_waits
@_creates
def scatter(x: Array, indices: Indices, values: Operand, /, *, axis: Axis | None = None) -> Array:
    """A copy of x with values put at indices: the inverse of take. The last of repeated indices wins."""

@_waits
@_creates
def scatter_add(x: Array, indices: Indices, values: Operand, /, *, axis: Axis | None = None) -> Array:
    """A copy of x with values added at indices, in a fixed order."""

@_waits
def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the places of the elements that are not zero."""

# Manipulation

@_objects
def reshape(x: Array, /, shape: Ints, *, copy: bool | None = None) -> Array:
    """The same elements under a new shape: a view where strides can express it, unless copy is True."""

@_objects
def permute_dims(x: Array, /, axes: Ints) -> Array:
    """Axis i of the result is axis axes[i] of x."""

@_objects
def matrix_transpose(x: Array, /) -> Array:
    """Swap the last two axes."""

@_objects
def moveaxis(x: Array, source: Ints, destination: Ints, /) -> Array:
    """Move axes to new places; the others keep their order."""

@_objects
def expand_dims(x: Array, /, axis: Ints = 0) -> Array:
    """Insert axes of extent 1, at places counted in the result."""

@_objects
def squeeze(x: Array, /, axis: Ints | None = None) -> Array:
    """Remove the given axes of extent 1, or all of them."""

@_objects
def broadcast_to(x: Array, /, shape: Ints) -> Array:
    """A read-only view that repeats x along new leading axes and axes of extent 1."""

@_objects
def _broadcast_pair(a: Ints, b: Ints, /) -> tuple[int, ...]:
    """The shape that two shapes broadcast to."""

@_objects
def flip(x: Array, /, *, axis: Ints | None = None) -> Array:
    """Reverse the order along axes."""

@_lazy
@_creates
def contiguous(x: Array, /) -> Array:
    """A copy, to be stored in row-major order."""

@_lazy
@_creates
def roll(x: Array, /, shift: Ints, *, axis: Ints | None = None) -> Array:
    """Shift cyclically along axes, or along the flattened array."""

@_waits
def concat(arrays: Sequence[Array], /, *, axis: Axis | None = 0) -> Array:
    """Join arrays along an existing axis, or flattened."""

@_waits
def stack(arrays: Sequence[Array], /, *, axis: Axis = 0) -> Array:
    """Join arrays of one shape along a new axis."""

@_lazy
@_creates
def tile(x: Array, repetitions: Ints, /) -> Array:
    """Repeat the whole array along each axis."""

@_waits
def repeat(x: Array, repeats: Operand, /, *, axis: Axis | None = None) -> Array:
    """Repeat each element along an axis, or of the flattened array."""

@_lazy
@_creates
def _pad(
    x: Array,
    before: Ints,
    after: Ints,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"],
    constant_values: Operand,
    /,
) -> Array:
    """weft_pad."""

# Reductions and scans

@_lazy
def sum(x: Array, /, *, axis: Ints | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    """The sum; 64 bits wide for bool and integers."""

@_lazy
def prod(x: Array, /, *, axis: Ints | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    """The product; 64 bits wide for bool and integers."""

@_lazy
def min(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The smallest element; NaN if any is."""

@_lazy
def max(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The largest element; NaN if any is."""

@_lazy
def argmin(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first smallest element."""

@_lazy
def argmax(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first largest element."""

@_lazy
def softmax(x: Array, /, *, axis: Ints | None = -1) -> Array:
    """exp(x) / sum(exp(x)), without overflow on the way."""

@_lazy
def logsumexp(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """log(sum(exp(x))), without overflow on the way."""

@_lazy
def mean(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The arithmetic mean."""

@_lazy
def var(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The squared deviations from the mean, over count - correction."""

@_lazy
def std(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The square root of var."""

@_lazy
def any(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero."""

@_lazy
def all(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether every element is not zero."""

@_lazy
def count_nonzero(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """How many elements are not zero."""

@_lazy
def nansum(x: Array, /, *, axis: Ints | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    """Like sum, with NaNs left out."""

@_lazy
def nanprod(x: Array, /, *, axis: Ints | None = None, dtype: DType | None = None, keepdims: bool = False) -> Array:
    """Like prod, with NaNs left out."""

@_lazy
def nanmin(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Like min, with NaNs left out."""

@_lazy
def nanmax(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Like max, with NaNs left out."""

@_lazy
def nanargmin(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Like argmin, with NaNs left out."""

@_lazy
def nanargmax(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Like argmax, with NaNs left out."""

@_lazy
def nanmean(x: Array, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Like mean, with NaNs left out."""

@_lazy
def nanvar(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """Like var, with NaNs left out."""

@_lazy
def nanstd(x: Array, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """Like std, with NaNs left out."""

@_waits
def cumulative_sum(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
) -> Array:
    """Running sums. include_initial puts the identity in front; exclusive also drops the last."""

@_waits
def cumulative_prod(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
) -> Array:
    """Running products. include_initial puts the identity in front; exclusive also drops the last."""

@_waits
def cumulative_min(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
) -> Array:
    """Running minima. include_initial puts the identity in front; exclusive also drops the last."""

@_waits
def cumulative_max(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
) -> Array:
    """Running maxima. include_initial puts the identity in front; exclusive also drops the last."""

@_lazy
def diff(
    x: Array, /, *, axis: Axis = -1, n: int = 1, prepend: Array | None = None, append: Array | None = None
) -> Array:
    """The differences of neighbours along an axis, taken n times."""

# Fourier transforms

@_waits
def _fft(
    form: Literal["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"],
    x: Array,
    n: int,
    axis: Axis,
    norm: Literal["backward", "ortho", "forward"],
    /,
) -> Array:
    """weft_fft and its kin."""

@_waits
def _fftn(
    form: Literal["fftn", "ifftn", "rfftn", "irfftn"],
    x: Array,
    s: Ints,
    axes: Ints | None,
    norm: Literal["backward", "ortho", "forward"],
    /,
) -> Array:
    """weft_fftn and its kin."""

@_lazy
def _fftfreq(half: bool, n: int, d: float, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_fftfreq or weft_rfftfreq."""

@_lazy
def _fftshift(inverse: bool, x: Array, axes: Ints | None, /) -> Array:
    """weft_fftshift or weft_ifftshift."""

# Sorting, searching and sets

@_waits
def sort(x: Array, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True) -> Array:
    """The elements in order along an axis, with NaN as the largest. Always stable."""

@_waits
def argsort(x: Array, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True) -> Array:
    """The positions that put the elements in order. Always stable."""

@_waits
def sort_by_key(keys: Array, values: Array, /, *, axis: Axis = -1, descending: bool = False) -> tuple[Array, Array]:
    """The sorted keys, and the values moved with them."""

@_waits
def top_k(
    x: Array, k: int, /, *, axis: Axis = -1, mode: Literal["largest", "smallest"] = "largest"
) -> tuple[Array, Array]:
    """The k largest or smallest elements along an axis, best first, and their positions."""

@_waits
def searchsorted(
    x1: Array, x2: Operand, /, *, side: Literal["left", "right"] = "left", sorter: Array | None = None
) -> Array:
    """For each of x2, where it would go in the ascending vector x1."""

@_waits
def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """Whether each of x1 equals some element of x2."""

@_waits
def unique_values(x: Array, /) -> Array:
    """The distinct values, ascending."""

@_waits
def _unique_counts(x: Array, /) -> tuple[Array, Array]:
    """weft_unique_counts."""

@_waits
def _unique_inverse(x: Array, /) -> tuple[Array, Array]:
    """weft_unique_inverse."""

@_waits
def _unique_all(x: Array, /) -> tuple[Array, Array, Array, Array]:
    """weft_unique_all."""

# Linear algebra, which weft.linalg presents

@_waits
def _cholesky(x: Operand, upper: bool, /) -> Array:
    """weft_cholesky."""

@_lazy
def _cross(x1: Operand, x2: Operand, axis: Axis, /) -> Array:
    """weft_cross."""

@_waits
def _det(x: Operand, /) -> Array:
    """weft_det."""

@_objects
def _diagonal(x: Array, offset: int, /) -> Array:
    """weft_diagonal."""

@_waits
def _eig(x: Operand, /) -> tuple[Array, Array]:
    """weft_eig."""

@_waits
def _eigh(x: Operand, /) -> tuple[Array, Array]:
    """weft_eigh."""

@_waits
def _eigvals(x: Operand, /) -> Array:
    """weft_eigvals."""

@_waits
def _eigvalsh(x: Operand, /) -> Array:
    """weft_eigvalsh."""

@_waits
def _inv(x: Operand, /) -> Array:
    """weft_inv."""

@_waits
def _lstsq(x1: Operand, x2: Operand, rtol: Operand, /) -> tuple[Array, Array, Array, Array]:
    """weft_lstsq."""

@_waits
def _lu(x: Operand, /) -> tuple[Array, Array, Array]:
    """weft_lu."""

@_waits
def _lu_factor(x: Operand, /) -> tuple[Array, Array]:
    """weft_lu_factor."""

@_waits
def _lu_solve(factors: Operand, pivots: Operand, x: Operand, /) -> Array:
    """weft_lu_solve."""

@_waits
def _matrix_norm(x: Operand, keepdims: bool, norm: int, /) -> Array:
    """weft_matrix_norm."""

@_waits
def _matrix_power(x: Operand, n: int, /) -> Array:
    """weft_matrix_power."""

@_waits
def _matrix_rank(x: Operand, rtol: Operand, /) -> Array:
    """weft_matrix_rank."""

@_lazy
def _outer(x1: Operand, x2: Operand, /) -> Array:
    """weft_outer."""

@_waits
def _pinv(x: Operand, rtol: Operand, /) -> Array:
    """weft_pinv."""

@_waits
def _qr(x: Operand, mode: Literal["reduced", "complete"], /) -> tuple[Array, Array]:
    """weft_qr."""

@_waits
def _slogdet(x: Operand, /) -> tuple[Array, Array]:
    """weft_slogdet."""

@_waits
def _solve(x1: Operand, x2: Operand, /) -> Array:
    """weft_solve."""

@_waits
def _svd(x: Operand, full_matrices: bool, /) -> tuple[Array, Array, Array]:
    """weft_svd."""

@_waits
def _svdvals(x: Operand, /) -> Array:
    """weft_svdvals."""

@_lazy
def _vector_norm(x: Operand, axis: Ints | None, keepdims: bool, ord: float, /) -> Array:
    """weft_vector_norm."""

# Signals and images

@_waits
def _convolve(
    x1: Operand,
    x2: Operand,
    axes: Ints | None,
    mode: Literal["full", "same", "valid"],
    method: Literal["auto", "direct", "fft"],
    /,
) -> Array:
    """weft_convolve."""

@_waits
def _correlate(
    x1: Operand,
    x2: Operand,
    axes: Ints | None,
    mode: Literal["full", "same", "valid"],
    method: Literal["auto", "direct", "fft"],
    /,
) -> Array:
    """weft_correlate."""

@_waits
def _convolve_separable(
    x: Operand, filters: Sequence[Array], axes: Ints | None, mode: Literal["full", "same", "valid"], /
) -> Array:
    """weft_convolve_separable."""

@_waits
def _conv_layer(x: Operand, weights: Operand, stride: Ints, padding: Ints, dilation: Ints, groups: int, /) -> Array:
    """weft_conv_layer."""

@_waits
def _im2col(x: Operand, size: Ints, stride: Ints, padding: Ints, dilation: Ints, /) -> Array:
    """weft_im2col."""

@_waits
def _col2im(x: Operand, shape: Ints, size: Ints, stride: Ints, padding: Ints, dilation: Ints, /) -> Array:
    """weft_col2im."""

@_waits
def _lfilter(b: Operand, a: Operand, x: Operand, axis: Axis, /) -> Array:
    """weft_lfilter."""

@_waits
def _lfilter_from(b: Operand, a: Operand, x: Operand, axis: Axis, zi: Operand, /) -> tuple[Array, Array]:
    """weft_lfilter_from."""

@_waits
def _gradient(x: Operand, axis: Axis, spacing: float, /) -> Array:
    """weft_gradient."""

@_waits
def _map_coordinates(
    x: Operand,
    coordinates: Sequence[Array],
    order: int,
    mode: Literal["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"],
    cval: float,
    /,
) -> Array:
    """weft_map_coordinates."""

@_waits
def _correlate_image(
    x: Operand, weights: Operand, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_correlate_image."""

@_waits
def _convolve_image(
    x: Operand, weights: Operand, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_convolve_image."""

@_waits
def _gaussian_filter(
    x: Operand,
    sigma: Bytes,
    truncate: float,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    cval: float,
    /,
) -> Array:
    """weft_gaussian_filter."""

@_waits
def _sobel(
    x: Operand,
    axis: Axis,
    axes: Ints | None,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    cval: float,
    /,
) -> Array:
    """weft_sobel."""

@_waits
def _bilateral_filter(
    x: Operand,
    radius: int,
    sigma_space: float,
    sigma_color: float,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    cval: float,
    /,
) -> Array:
    """weft_bilateral_filter."""

@_waits
def _median_filter(
    x: Operand, size: Ints, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_median_filter."""

@_waits
def _minimum_filter(
    x: Operand, size: Ints, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_minimum_filter."""

@_waits
def _maximum_filter(
    x: Operand, size: Ints, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_maximum_filter."""

@_waits
def _erosion(
    x: Operand, footprint: Operand, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_erosion."""

@_waits
def _dilation(
    x: Operand, footprint: Operand, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], cval: float, /
) -> Array:
    """weft_dilation."""

@_waits
def _resize_image(
    x: Operand,
    shape: Ints,
    order: int,
    mode: Literal["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"],
    cval: float,
    /,
) -> Array:
    """weft_resize_image."""

@_waits
def _rotate_image(
    x: Operand,
    angle: float,
    reshape: bool,
    order: int,
    mode: Literal["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"],
    cval: float,
    /,
) -> Array:
    """weft_rotate_image."""

@_waits
def _warp_affine(
    x: Operand,
    matrix: Operand,
    shape: Ints,
    order: int,
    mode: Literal["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"],
    cval: float,
    /,
) -> Array:
    """weft_warp_affine."""

@_waits
def _warp_perspective(
    x: Operand,
    matrix: Operand,
    shape: Ints,
    order: int,
    mode: Literal["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"],
    cval: float,
    /,
) -> Array:
    """weft_warp_perspective."""

@_waits
def _summed_area_table(x: Operand, /) -> Array:
    """weft_summed_area_table."""

@_waits
def _equalize_histogram(x: Operand, /) -> Array:
    """weft_equalize_histogram."""

@_waits
def _rgb_to_gray(x: Operand, /) -> Array:
    """weft_rgb_to_gray."""

@_waits
def _gray_to_rgb(x: Operand, /) -> Array:
    """weft_gray_to_rgb."""

@_waits
def _rgb_to_hsv(x: Operand, /) -> Array:
    """weft_rgb_to_hsv."""

@_waits
def _hsv_to_rgb(x: Operand, /) -> Array:
    """weft_hsv_to_rgb."""

@_waits
def _rgb_to_ycbcr(x: Operand, /) -> Array:
    """weft_rgb_to_ycbcr."""

@_waits
def _ycbcr_to_rgb(x: Operand, /) -> Array:
    """weft_ycbcr_to_rgb."""

@_waits
def _label(x: Operand, connectivity: int, /) -> Array:
    """weft_label."""

@_waits
def _conv_input_gradient(
    gradient: Operand, weights: Operand, shape: Ints, stride: Ints, padding: Ints, dilation: Ints, groups: int, /
) -> Array:
    """weft_conv_input_gradient."""

@_waits
def _conv_weights_gradient(
    gradient: Operand, x: Operand, shape: Ints, stride: Ints, padding: Ints, dilation: Ints, groups: int, /
) -> Array:
    """weft_conv_weights_gradient."""

@_waits
@_creates
def _gaussian_kernel(shape: Ints, sigma: Bytes, dtype: DType | None, device: DeviceLike | None, /) -> Array:
    """weft_gaussian_kernel."""

@_waits
def _mean_shift_filter(x: Operand, radius: int, color_radius: float, iterations: int, truncates: bool, /) -> Array:
    """weft_mean_shift_filter."""

@_waits
def _anisotropic_diffusion(
    x: Operand,
    axes: Ints | None,
    iterations: int,
    time_step: float,
    conductance: float,
    method: Literal["exponential", "quadratic", "curvature"],
    /,
) -> Array:
    """weft_anisotropic_diffusion."""

@_waits
def _hysteresis_threshold(x: Operand, low: Operand, high: Operand, axes: Ints | None, connectivity: int, /) -> Array:
    """weft_hysteresis_threshold."""

@_waits
def _connected_threshold(x: Operand, seeds: Operand, low: Operand, high: Operand, connectivity: int, /) -> Array:
    """weft_connected_threshold."""

@_waits
def _confidence_connected(
    x: Operand, seeds: Operand, radius: int, multiplier: float, iterations: int, connectivity: int, /
) -> Array:
    """weft_confidence_connected."""

@_waits
def _threshold_otsu(x: Operand, bins: int, /) -> Array:
    """weft_threshold_otsu."""

@_waits
def _otsu_bin(counts: Operand, /) -> Array:
    """weft_otsu_bin."""

@_waits
def _canny(
    x: Operand,
    sigma: float,
    low: float,
    high: float,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    /,
) -> Array:
    """weft_canny."""

@_waits
def _suppress_non_maxima(magnitude: Operand, down: Operand, right: Operand, keep_ties: bool, /) -> Array:
    """weft_suppress_non_maxima."""

@_waits
def _image_moments(x: Operand, axes: Ints | None, order: int, central: bool, /) -> Array:
    """weft_image_moments."""

@_waits
def _richardson_lucy(
    x: Operand, psf: Operand, iterations: int, mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"], /
) -> Array:
    """weft_richardson_lucy."""

@_waits
def _landweber(
    x: Operand,
    psf: Operand,
    iterations: int,
    relaxation: float,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    /,
) -> Array:
    """weft_landweber."""

@_waits
def _wiener(
    x: Operand,
    psf: Operand,
    balance: float,
    regularizer: Operand,
    mode: Literal["constant", "nearest", "mirror", "reflect", "wrap"],
    /,
) -> Array:
    """weft_wiener."""

@_waits
def interp(x: Operand, xp: Operand, fp: Operand, /) -> Array:
    """The broken line through the points (xp, fp), at x. xp ascends."""

# Statistics

@_waits
def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0) -> Array:
    """How often each whole number from 0 occurs, or the sum of its weights."""

@_waits
def _histogram_along(
    x: Operand, weights: Operand, axes: Ints | None, bins: int, low: float, high: float, /
) -> tuple[Array, Array]:
    """weft_histogram_along."""

@_waits
def _histogram_between(x: Operand, weights: Operand, edges: Operand, /) -> Array:
    """weft_histogram_between."""

@_waits
def _quantile(
    x: Operand,
    q: Operand,
    axis: Ints | None,
    keepdims: bool,
    method: Literal["linear", "lower", "higher", "nearest", "midpoint"],
    /,
) -> Array:
    """weft_quantile."""

@_waits
def median(x: Operand, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The middle element, or the mean of the middle two."""

@_lazy
def average(
    x: Operand, /, *, axis: Ints | None = None, weights: Operand | None = None, keepdims: bool = False
) -> Array:
    """The weighted mean."""

@_lazy
def weighted_var(
    x: Operand, weights: Operand, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The weighted squared deviations from the weighted mean, over sum(weights) - correction."""

@_waits
def cov(x: Operand, /, *, correction: float = 1.0) -> Array:
    """The covariances of the rows."""

@_waits
def corrcoef(x: Operand, /) -> Array:
    """The correlation coefficients of the rows."""

@_waits
def reduce_by_key(
    keys: Operand, values: Operand, /, *, axis: Axis = 0, op: Literal["sum", "prod", "min", "max"] = "sum"
) -> tuple[Array, Array]:
    """The key and the total of each run of equal keys."""

@_waits
def scan_by_key(
    keys: Operand,
    values: Operand,
    /,
    *,
    axis: Axis = 0,
    op: Literal["sum", "prod", "min", "max"] = "sum",
    exclusive: bool = False,
) -> Array:
    """Running totals that start afresh with each run of equal keys."""

@_waits
def union1d(x1: Operand, x2: Operand, /) -> Array:
    """The distinct values that are in either array, ascending."""

@_waits
def intersect1d(x1: Operand, x2: Operand, /) -> Array:
    """The distinct values that are in both arrays, ascending."""

@_waits
def nearest_neighbors(
    points: Operand,
    queries: Operand,
    /,
    k: int = 1,
    *,
    metric: Literal["euclidean", "sqeuclidean", "cityblock", "chebyshev", "hamming", "bits"] = "euclidean",
) -> tuple[Array, Array]:
    """For each row of queries, the distances to the k nearest rows of points, and their numbers."""

# Computer vision

@_waits
def _corner_fast(image: Operand, n: int, threshold: float, convention: Literal["usual", "arrayfire"], /) -> Array:
    """weft_corner_fast."""

@_waits
def _corner_harris(image: Operand, k: float, sigma: float, /) -> Array:
    """weft_corner_harris."""

@_waits
def _corner_harris_from(down: Operand, across: Operand, window: Operand, k: float, /) -> Array:
    """weft_corner_harris_from."""

@_waits
def _corner_susan(image: Operand, radius: float, threshold: float, max_area: float, /) -> Array:
    """weft_corner_susan."""

@_waits
def _corner_peaks(
    response: Operand, min_distance: int, threshold: float, exclude_border: int, num_peaks: int, strict: bool, /
) -> Array:
    """weft_corner_peaks."""

@_waits
def _orb(
    image: Operand,
    n_keypoints: int,
    downscale: float,
    n_scales: int,
    fast_threshold: float,
    blur: bool,
    convention: Literal["usual", "arrayfire"],
    /,
) -> tuple[Array, Array, Array, Array, Array]:
    """weft_orb."""

@_waits
def _sift(
    image: Operand,
    n_layers: int,
    contrast_threshold: float,
    edge_threshold: float,
    sigma: float,
    upsample: bool,
    descriptor: Literal["sift", "gloh"],
    convention: Literal["usual", "arrayfire"],
    /,
) -> tuple[Array, Array, Array, Array, Array]:
    """weft_sift."""

@_waits
def _match_descriptors(
    descriptors1: Operand,
    descriptors2: Operand,
    metric: Literal["euclidean", "sqeuclidean", "cityblock", "chebyshev", "hamming", "bits"],
    max_distance: float,
    cross_check: bool,
    max_ratio: float,
    /,
) -> Array:
    """weft_match_descriptors."""

@_waits
def _match_template(
    image: Operand, patch: Operand, method: Literal["zncc", "ncc", "sad", "zsad", "lsad", "ssd", "zssd", "lssd"], /
) -> Array:
    """weft_match_template."""

@_waits
def _find_homography(
    points: Operand, targets: Operand, method: Literal["ransac", "lmeds"], threshold: float, trials: int, seed: int, /
) -> tuple[Array, Array]:
    """weft_find_homography."""

# Sparse matrices, each in a capsule

@_objects
def _sparse_from(
    form: Literal["csr", "coo"], values: Operand, first: Operand, second: Operand, shape: Ints, /
) -> object:
    """weft_sparse_from_csr or weft_sparse_from_coo."""

@_objects
def _sparse_from_dense(x: Operand, /) -> object:
    """weft_sparse_from_dense."""

@_objects
def _sparse_transpose(matrix: object, /) -> object:
    """weft_sparse_transpose."""

@_objects
def _sparse_shape(matrix: object, /) -> tuple[int, int]:
    """weft_sparse_shape."""

@_waits
def _sparse_read(matrix: object, part: Literal["values", "rows", "columns", "offsets", "dense"], /) -> Array:
    """One of the matrix's vectors, or weft_sparse_to_dense."""

@_waits
def _sparse_matmul(matrix: object, x: Operand, /) -> Array:
    """weft_sparse_matmul."""

# Files, text and memory outside Weft

@_waits
@_creates
def _load(file: FilePath, device: DeviceLike | None, /) -> Array:
    """weft_load_npy."""

@_waits
def _save(file: FilePath, x: Array, /) -> None:
    """weft_save_npy."""

@_objects
@_creates
def _read_npy(read: object, device: DeviceLike | None, /) -> Array:
    """weft_read_npy. read(count) gives up to that many bytes."""

@_objects
def _write_npy(write: object, x: Array, /) -> None:
    """weft_write_npy. write(data) takes all of some bytes."""

@_waits
@_creates
def _load_image(file: FilePath, upright: bool, device: DeviceLike | None, /) -> Array:
    """weft_load_image."""

@_waits
def _save_image(file: FilePath, x: Array, quality: int, /) -> None:
    """weft_save_image."""

@_objects
@_creates
def _read_image(read: object, upright: bool, device: DeviceLike | None, /) -> Array:
    """weft_read_image."""

@_objects
def _write_image(write: object, x: Array, format: Literal["png", "jpeg"], quality: int, /) -> None:
    """weft_write_image."""

@_objects
def _archive_open(file: FilePath | None, data: Bytes | None, /) -> tuple[object, list[str], dict[str, str]]:
    """weft_archive_open or weft_archive_open_memory, in a capsule; then the archive's names and metadata."""

@_objects
@_creates
def _archive_read(archive: object, name: str, device: DeviceLike | None, /) -> Array:
    """weft_archive_read."""

@_objects
def _describe(archive: object, name: FilePath, /) -> tuple[DType, tuple[int, ...], int, bool, bool]:
    """weft_archive_describe, or with no archive weft_describe_npy: type, shape, offset, Fortran order and swapped."""

@_objects
def _save_archive(
    form: Literal["stored", "deflated", "safetensors"],
    file: FilePath | None,
    write: object,
    names: object,
    arrays: Sequence[Array],
    keys: object,
    values: object,
    /,
) -> None:
    """weft_save_npz or weft_save_safetensors; with no file, their forms for a stream. The texts come as tuples."""

@_objects
def _from_mapping(
    mapping: object,
    offset: int,
    dtype: DType,
    shape: Ints,
    swapped: bool,
    share: bool | None,
    device: DeviceLike | None,
    /,
) -> Array:
    """The row-major elements at an offset in a buffer. share is as for _from_buffer."""

@_objects
def _format(x: Array, /) -> str:
    """weft_format."""

@_objects
def _in_default_float_mode(function: object, /) -> object:
    """function(), without the caller's rounding direction and flush-to-zero."""

@_waits
def _to_host(x: Array, target: WritableBytes, /) -> None:
    """weft_to_host."""

@_waits
@_creates
def _from_host(data: Bytes, dtype: DType, shape: Ints, device: DeviceLike | None, /) -> Array:
    """weft_from_host."""

@_objects
def _from_buffer(view: object, share: bool | None, constant: bool, device: DeviceLike | None, /) -> Array:
    """A memoryview's elements. share is True to insist on sharing them, None to prefer it and False to copy."""

@_objects
def _from_capsule(capsule: object, share: bool | None, device: DeviceLike | None, /) -> Array:
    """Consume a DLPack capsule of host memory, or of the device's own. share is as for _from_buffer."""

@_objects
def _to_capsule(x: Array, versioned: bool, share: bool | None, device_type: int, /) -> object:
    """A DLPack capsule, on the host or on the array's own device. share is as for _from_buffer."""

@_objects
def _lock(x: Array, /) -> tuple[int, int, int, int]:
    """weft_lock."""

@_objects
def _unlock(x: Array, /) -> None:
    """weft_unlock."""

# Behind weft.interop. Events, kernels, pins and pinned memory are capsules that release them.

@_objects
def _pin_view(x: Array, /) -> tuple[object, tuple[int, int, int, int], tuple[int, ...]]:
    """weft_pin_view."""

@_objects
def _is_sole_owner(x: Array, /) -> bool:
    """weft_is_sole_owner, of the base of x."""

@_objects
def _borrow_native(
    handle: int,
    offset: int,
    strides: Ints | None,
    constant: bool,
    owner: object,
    dtype: DType,
    shape: Ints,
    device: DeviceLike | None,
    /,
) -> Array:
    """weft_borrow."""

@_objects
def _pinned_alloc(size: int, device: DeviceLike | None, /) -> tuple[object, int]:
    """weft_pinned_alloc."""

@_objects
@_creates
def _from_host_async(view: object, device: DeviceLike | None, /) -> Array:
    """weft_from_host_async, for a memoryview."""

@_waits
def _to_host_async(x: Array, target: WritableBytes, /) -> None:
    """weft_to_host_async."""

@_objects
def _event(kind: Literal["user", "record", "mark", "adopt"], handle: int, device: DeviceLike | None, /) -> object:
    """weft_event_create, weft_event_record, weft_event_mark or weft_event_adopt."""

@_objects
def _event_poll(event: object, block: bool, /) -> bool:
    """weft_event_wait or weft_event_query."""

@_objects
def _event_complete(event: object, /) -> None:
    """weft_event_complete."""

@_objects
def _event_native(event: object, /) -> int:
    """weft_event_native."""

@_objects
def _event_elapsed(start: object, end: object, /) -> float:
    """weft_event_elapsed."""

@_objects
def _device_wait(event: object, device: DeviceLike | None, /) -> None:
    """weft_device_wait."""

@_objects
def _kernel_build(
    text: str, entry: str, language: Literal["portable", "opencl", "cuda"], options: str, device: DeviceLike | None, /
) -> object:
    """weft_kernel_build."""

@_objects
def _kernel_launch(kernel: object, groups: Ints, group_size: Ints, arguments: object, /) -> None:
    """weft_kernel_launch. Each argument is a weft_argument_kind with its array, bytes or size. Outputs are locked."""

@_objects
def _kernel_launch_range(kernel: object, threads: Ints, offset: Ints, group_size: Ints, arguments: object, /) -> None:
    """weft_kernel_launch_range, likewise. `offset` and `group_size` may be empty."""

@_objects
def _kernel_sibling(kernel: object, entry: str, /) -> object:
    """weft_kernel_sibling."""

@_objects
def _kernel_save(kernel: object, /) -> bytes:
    """weft_kernel_save."""

@_objects
def _kernel_load(saved: object, entry: str, device: DeviceLike | None, /) -> object:
    """weft_kernel_load."""

@_objects
def _kernel_describe(kernel: object, /) -> tuple[int, int, int, int, int]:
    """weft_kernel_describe."""

@_objects
def _texture_create(pixels: Array, rank: int, normalized: bool, /) -> object:
    """weft_texture_create."""

@_objects
def _texture_write(texture: object, pixels: Array, /) -> None:
    """weft_texture_write."""

@_objects
def _texture_read(texture: object, /) -> Array:
    """weft_texture_read."""

@_objects
def _gl_open_device(device: DeviceLike | None, /) -> Device:
    """weft_gl_open_device."""

@_objects
def _gl_register(name: int, is_texture: bool, device: DeviceLike | None, /) -> object:
    """weft_gl_register_buffer or weft_gl_register_texture."""

@_objects
def _gl_is_direct(registered: object, /) -> bool:
    """weft_gl_is_direct."""

@_objects
def _gl_write_buffer(buffer: object, x: Array, offset: int, /) -> None:
    """weft_gl_write_buffer."""

@_objects
def _gl_read_buffer(buffer: object, offset: int, dtype: DType, shape: Ints, /) -> Array:
    """weft_gl_read_buffer."""

@_objects
def _gl_write_texture(texture: object, pixels: Array, /) -> None:
    """weft_gl_write_texture."""

@_objects
def _gl_read_texture(texture: object, /) -> Array:
    """weft_gl_read_texture."""

@_objects
def _find_devices(
    backend: str | None,
    platform: str | None,
    extension: str | None,
    type: Literal["cpu", "gpu", "accelerator", "any"],
    float64: bool,
    memory_bytes: int,
    /,
) -> list[tuple[str, int, str, str]]:
    """weft_find_devices."""

@_objects
def _device_property(backend: str, index: int, name: str, /) -> str:
    """weft_device_property."""

@_objects
def _device_split(count: int, device: DeviceLike | None, /) -> tuple[Device, ...]:
    """weft_device_split."""

@_objects
def _device_native(device: DeviceLike | None, /) -> tuple[int, int, int, int]:
    """weft_device_native."""

@_objects
def _device_adopt(backend: str, hardware: int, context: int, queue: int, /) -> Device:
    """weft_device_adopt."""

@_objects
def _driver_function(name: str, device: DeviceLike | None, /) -> int:
    """weft_driver_function."""

# For NumPy's interface

@_lazy
def _check_fallback(work: str, device: DeviceLike | None, /) -> None:
    """weft_check_fallback."""

@_waits
def _count_fallback(work: str, nanoseconds: int, device: DeviceLike | None, /) -> None:
    """weft_count_fallback."""

@_objects
def _as_strided(x: Array, shape: Ints, strides: Ints, /) -> Array:
    """The view that starts where x does, with strides in elements. It must lie within the base of x."""

@_objects
def _pose_as_numpy(scalar_types: object, /) -> None:
    """Give scalars these as their __class__, for isinstance. It is a dict whose keys are the names of types."""

@_objects
def _set_redirecting(converters: object, /) -> None:
    """Until this gets None, arrays have the buffer protocol, and code outside Weft gets NumPy's scalars."""

@_objects
def _numpy_scalar(x: object, /) -> Any:
    """NumPy's scalar for one of Weft's, once _pose_as_numpy has been called; any other object itself."""

@_objects
def _add_at(x: Array, indices: Indices, values: Operand, axis: Axis | None, /) -> None:
    """Assigns weft_scatter_add of x to x, with no other thread's write in between."""
