"""Seeded trials of a function against NumPy.

A function gets one trial for each operand form and each class of shape, and its operands take different forms. Devices
that compile kernels run a sample of the trials: WEFT_TEST_FRACTION, from 0 to 1, sets how large. WEFT_TEST_SEED picks
other values and another sample.
"""

import functools
import itertools
import os
import random
import zlib

import numpy as np
import weft

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGER = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
REAL = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
FLOATING = REAL + COMPLEX
NUMERIC = INTEGER + FLOATING
ORDERED = ["bool", *INTEGER, *REAL]
ANY = ["bool", *NUMERIC]

FORMS = ["stored", "lazy", "offset", "strided", "reversed", "permuted", "broadcast"]
SHAPE_CLASSES = ["low rank", "high rank", "empty", 256, 4096, 65535]

SEED = int(os.environ.get("WEFT_TEST_SEED", "0"))
COMPILES = weft.current_device().backend != "cpu"
COMPILES_SLOWLY = COMPILES and weft.current_device().type == "cpu"
FRACTION = float(os.environ.get("WEFT_TEST_FRACTION", 0.005 if COMPILES_SLOWLY else 0.03 if COMPILES else 1))


@functools.cache
def has_transforms():
    """Whether the backend does them itself."""
    try:
        weft.fft.fft(weft.ones(2, dtype=weft.complex64))
    except weft.FallbackError:
        return False
    return True


def in_form(values, form, xp=weft):
    """An array of `xp` equal to `values`, laid out as the form says. For "broadcast" they must repeat along axis 0."""

    def stored(array):
        return xp.asarray(np.array(array, order="C"))

    if form == "lazy":
        return xp.where(stored(np.ones(values.shape, bool)), stored(values), False)
    if form == "stored" or values.ndim == 0:
        return stored(values)
    if form == "broadcast":
        return xp.broadcast_to(stored(values[:1]), values.shape)
    if form == "reversed":
        return xp.flip(stored(np.flip(values)))
    if form == "permuted":
        return xp.moveaxis(stored(np.moveaxis(values, 0, -1)), -1, 0)
    step = 2 if form == "strided" else 1
    window = tuple(slice(1, 1 + step * extent, step) for extent in values.shape)
    storage = np.full([step * extent + 2 for extent in values.shape], 77).astype(values.dtype)
    storage[window] = values
    return stored(storage)[window]


def copy_of(x):
    return weft.asarray(x, copy=True)


class Operand:
    """Equal values for both libraries."""

    def __init__(self, values, form):
        self.form = form
        self.numpy = np.asarray(values)
        if form == "broadcast" and self.numpy.ndim:
            self.numpy = np.broadcast_to(self.numpy[:1], self.numpy.shape).copy()
        self.weft = in_form(self.numpy, form)
        self.shape, self.ndim, self.dtype = self.numpy.shape, self.numpy.ndim, self.numpy.dtype

    def writable(self):
        """The Weft array, or a copy where that is a broadcast."""
        return copy_of(self.weft) if self.form == "broadcast" else self.weft

    def __repr__(self):
        return f"<{self.form} {self.dtype}{list(self.shape)}>"


class Draw(random.Random):
    """The choices of one trial."""

    def start(self, name, form, shape_class):
        self.seed(f"{SEED} {name} {form} {shape_class}")
        self.generator = np.random.default_rng(self.getrandbits(64))
        self.forms = itertools.islice(itertools.cycle(FORMS), FORMS.index(form), None, self.randrange(1, len(FORMS)))
        self.shape_class = shape_class
        return self

    def flag(self):
        return self.random() < 0.5

    def shape(self, min_rank=0, max_rank=5, empty=True):
        if self.shape_class == "low rank":
            shape = [self.randint(1, 6) for _ in range(self.randint(0, 3))]
        elif isinstance(self.shape_class, int):
            shape = [self.shape_class + self.randint(-1, 2), *self.sample([2, 3], self.randint(0, 1))]
        else:
            shape = self.sample([2, 3, 4, 5, 7], self.randint(4, 5))
        shape = (shape + [2] * (min_rank - len(shape)))[:max_rank]
        if self.shape_class == "empty" and empty:
            shape[0] = 0
        self.shuffle(shape)
        return tuple(shape)

    def broadcastable(self, shape):
        """Often the shape itself, else one that broadcasts to it."""
        if self.flag():
            return shape
        return tuple(extent if self.flag() else 1 for extent in shape)[self.randint(0, len(shape)) :]

    def axis(self, rank):
        return self.randrange(-rank, rank)

    def axes(self, rank):
        """None, one axis, or a tuple of them."""
        chosen = tuple(axis - rank * self.flag() for axis in self.sample(range(rank), self.randint(0, rank)))
        return self.choice([None, chosen, *chosen[:1]])

    def dtype(self, names):
        wide = weft.current_device().has_float64
        return np.dtype(self.choice([name for name in names if wide or name not in ("float64", "complex128")]))

    def values(self, dtype, shape, special=False, ties=False):
        """Moderate values. `special` mixes in the type's extremes; `ties` makes many of them equal or zero."""
        if dtype.kind == "c":
            part = np.finfo(dtype).dtype
            return np.asarray(self.values(part, shape, ties=ties) + 1j * self.values(part, shape, ties=ties), dtype)
        if dtype.kind == "b":
            return np.asarray(self.generator.random(shape) < 0.5)
        if dtype.kind == "f" and not ties:
            values = np.asarray(3 * self.generator.standard_normal(shape), dtype)
        else:
            bound = 3 if ties else 12
            values = np.asarray(self.generator.integers(0 if dtype.kind == "u" else -bound, bound, shape), dtype)
        if special:
            extremes = [np.nan, np.inf, -np.inf, 0, -0.0] if dtype.kind == "f" else [*limits(dtype), 0]
            chosen = self.generator.choice(np.array(extremes, dtype), shape)
            values = np.where(self.generator.random(shape) < 0.1, chosen, values)
        return values

    def operand(self, values):
        return Operand(values, next(self.forms))

    def array(self, dtypes=ANY, shape=None, **options):
        return self.operand(self.values(self.dtype(dtypes), self.shape() if shape is None else shape, **options))

    def indices(self, extent, shape):
        """Positions along an axis, some of them counted from its end."""
        dtype = self.dtype(["int32", "int64"])
        return self.operand(np.asarray(self.generator.integers(-extent, max(extent, 1), shape), dtype))


def limits(dtype):
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def sample(name):
    """The forms and classes of shape to try `name` on."""
    pairs = itertools.product(FORMS, SHAPE_CLASSES)
    return [pair for pair in pairs if zlib.crc32(f"{SEED} {name} {pair}".encode()) < FRACTION * 2**32]


def for_library(value, library):
    """An argument with each operand and type inside it replaced by that of "weft" or "numpy"."""
    if isinstance(value, Operand):
        return getattr(value, library)
    if isinstance(value, np.dtype) and library == "weft":
        return getattr(weft, value.name)
    if isinstance(value, list | tuple):
        return type(value)(for_library(item, library) for item in value)
    if isinstance(value, dict):
        return {key: for_library(item, library) for key, item in value.items()}
    return value


def assert_same(got, wanted, ulps=0, scale=0):
    """Equal types, shapes and values. Floating ones may be `ulps` apart, at their own size or else at `scale`."""
    if isinstance(wanted, list | tuple):
        assert isinstance(got, tuple)
        for one, other in zip(got, wanted, strict=True):
            assert_same(one, other, ulps, scale)
        return
    wanted = np.asarray(wanted)
    assert isinstance(got, weft.Array)
    assert (got.dtype.name, got.shape) == (wanted.dtype.name, wanted.shape)
    if ulps and wanted.dtype.kind in "fc":
        info = np.finfo(wanted.dtype)
        bound = ulps * float(info.eps)
        np.testing.assert_allclose(np.asarray(got), wanted, bound, bound * scale + float(info.smallest_normal))
    else:
        np.testing.assert_array_equal(np.asarray(got), wanted)


def check(function, oracle, *args, ulps=0, scale=0, **kwargs):
    """Both functions give the same result for these arguments, and the operands stay as they were."""
    try:
        with np.errstate(all="ignore"):
            wanted = oracle(*for_library(args, "numpy"), **for_library(kwargs, "numpy"))
            assert_same(function(*for_library(args, "weft"), **for_library(kwargs, "weft")), wanted, ulps, scale)
        if args and isinstance(args[0], Operand) and args[0].form == "stored":
            assert_same(args[0].weft, args[0].numpy)
    except Exception as error:
        error.add_note(f"arguments: {args} {kwargs}")
        raise


class Properties:
    """A module's properties by function name. Each takes a Draw, the name, and checks one trial."""

    def __init__(self):
        self.by_name = {}

    def of(self, *names):
        def register(function):
            self.by_name.update(dict.fromkeys(names, function))
            return function

        return register

    def sampled(self):
        return [name for name in self.by_name if sample(name)]

    def run(self, name):
        for form, shape_class in sample(name):
            self.by_name[name](Draw().start(name, form, shape_class), name)


class Composed(Properties):
    """For functions of many kernels each: two trials apiece where compiling is quick, and none where it is slow."""

    def sampled(self):
        return [] if COMPILES_SLOWLY and "WEFT_TEST_FRACTION" not in os.environ else list(self.by_name)

    def run(self, name):
        pairs = list(itertools.product(FORMS, SHAPE_CLASSES))
        for form, shape_class in random.Random(f"{SEED} {name}").sample(pairs, max(2, round(FRACTION * len(pairs)))):
            self.by_name[name](Draw().start(name, form, shape_class), name)


def floating(values):
    """In the type of a floating result."""
    if values.dtype.kind in "fc":
        return values
    return values.astype("f8" if values.itemsize > 2 and weft.current_device().has_float64 else "f4")


def widened(values):
    return values.astype(np.result_type(values, np.float64))


def assert_close(got, wanted, dtype, ulps=32):
    """`got` has the type, and is as close to the double-precision `wanted` as its largest magnitude allows."""
    wanted = np.asarray(wanted)
    scale = float(np.abs(wanted[np.isfinite(wanted)]).max(initial=1))
    assert_same(got, wanted.astype(dtype), min(ulps, 4) if dtype == np.float16 else ulps, scale)


def like_numpy(name, *args, **kwargs):
    check(getattr(weft, name), getattr(np, name), *args, **kwargs)


def in_double(function, kinds="fc", wide=np.float64):
    """An oracle that widens operands of some kinds, and rounds to the type that NumPy's `function` gives."""

    def widen(value):
        chosen = isinstance(value, np.ndarray) and value.dtype.kind in kinds
        return value.astype(np.result_type(value, wide)) if chosen else value

    return lambda *args, **kwargs: np.asarray(function(*map(widen, args), **kwargs)).astype(
        function(*args, **kwargs).dtype
    )
