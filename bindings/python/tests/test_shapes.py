"""Creation, manipulation and indexing agree with NumPy."""

import math
import operator
import tempfile

import numpy as np
import pytest
import weft
from trials import ANY, FLOATING, INTEGER, REAL, Properties, assert_same, check, copy_of, for_library, like_numpy

properties = Properties()


def matrices(draw):
    return draw.array(ANY, draw.shape(min_rank=2))


@properties.of("zeros", "ones", "empty", "full")
def filled(draw, name):
    dtype = draw.dtype(ANY)
    value = [draw.values(dtype, ()).item()] * (name == "full")
    check(getattr(weft, name), getattr(np, name.replace("empty", "zeros")), draw.shape(), *value, dtype=dtype)


@properties.of("zeros_like", "ones_like", "empty_like", "full_like")
def filled_like(draw, name):
    x, dtype = draw.array(), draw.choice([None, draw.dtype(ANY)])
    value = [draw.values(x.dtype if dtype is None else dtype, ()).item()] * (name == "full_like")
    check(getattr(weft, name), getattr(np, name.replace("empty", "zeros")), x, *value, dtype=dtype)


@properties.of("arange")
def ranges(draw, name):
    start, step = draw.randint(-9, 9), draw.choice([-3, -1, 1, 2, 0.25, -0.5])
    stop = start + step * math.prod(draw.shape())
    like_numpy(name, start, stop, step, dtype=draw.dtype(["float32", "float64"] + ["int32"] * isinstance(step, int)))


@properties.of("linspace")
def spaced(draw, name):
    dtype = draw.dtype(FLOATING)
    start, stop = draw.values(dtype, 2).tolist()
    like_numpy(name, start, stop, math.prod(draw.shape()), dtype=dtype, endpoint=draw.flag(), ulps=4, scale=10)


@properties.of("eye")
def identity(draw, name):
    like_numpy(name, *draw.shape(min_rank=2, max_rank=2), k=draw.randint(-3, 3), dtype=draw.dtype(ANY))


@properties.of("meshgrid")
def grids(draw, name):
    dtype = draw.dtype(ANY).name
    vectors = [draw.array([dtype], (extent,)) for extent in draw.shape(min_rank=1)]
    like_numpy(name, *vectors, indexing=draw.choice(["xy", "ij"]))


@properties.of("tril", "triu")
def triangle(draw, name):
    like_numpy(name, matrices(draw), k=draw.randint(-3, 3))


@properties.of("asarray", "contiguous", "from_dlpack", "tolist", "save")
def round_trip(draw, name):
    def through_list(x):
        return weft.reshape(weft.asarray(x.tolist(), dtype=x.dtype), x.shape)

    def through_file(x):
        with tempfile.TemporaryDirectory() as folder:
            weft.save(f"{folder}/x.npy", x)
            assert_same(x, np.load(f"{folder}/x.npy"))
            return weft.load(f"{folder}/x.npy")

    def through_dlpack(x):
        return weft.from_dlpack(np.from_dlpack(x, device="cpu"), device=x.device)

    ways = {"tolist": through_list, "save": through_file, "from_dlpack": through_dlpack}
    check(ways.get(name) or getattr(weft, name), np.asarray, draw.array(special=True))


@properties.of("reshape")
def reshaping(draw, name):
    x = draw.array()
    shape = draw.sample(x.shape, x.ndim)
    like_numpy(name, x, draw.choice([(-1,), tuple(shape), (1, math.prod(shape[:2]), *shape[2:])]))


@properties.of("permute_dims")
def permuting(draw, name):
    x = draw.array()
    like_numpy(name, x, tuple(draw.sample(range(x.ndim), x.ndim)))


@properties.of("matrix_transpose", "T", "mT")
def transposing(draw, name):
    if name == "matrix_transpose":
        like_numpy(name, matrices(draw))
    else:
        check(operator.attrgetter(name), operator.attrgetter(name), matrices(draw))


@properties.of("moveaxis")
def moving(draw, name):
    x = draw.array()
    count = draw.randint(0, x.ndim)
    like_numpy(name, x, tuple(draw.sample(range(x.ndim), count)), tuple(draw.sample(range(-x.ndim, 0), count)))


@properties.of("expand_dims")
def expanding(draw, name):
    x = draw.array()
    like_numpy(name, x, axis=draw.choice([draw.axis(x.ndim + 1), tuple(draw.sample(range(x.ndim + 2), 2))]))


@properties.of("squeeze")
def squeezing(draw, name):
    like_numpy(name, draw.array(ANY, (1, *draw.shape(), 1)), axis=draw.choice([0, -1, (-1, 0), None]))


@properties.of("broadcast_to", "broadcast_arrays", "broadcast_shapes")
def broadcasting(draw, name):
    shape = draw.shape()
    arrays = [draw.array(ANY, draw.broadcastable(shape)) for _ in range(3)]
    if name == "broadcast_shapes":
        shapes = [array.shape for array in arrays]
        assert weft.broadcast_shapes(*shapes) == np.broadcast_shapes(*shapes)
    else:
        like_numpy(name, *((arrays[0], shape) if name == "broadcast_to" else arrays))


@properties.of("unstack")
def unstacking(draw, name):
    x = matrices(draw)
    like_numpy(name, x, axis=draw.choice([axis for axis in range(-x.ndim, x.ndim) if x.shape[axis] < 8]))


@properties.of("flip")
def flipping(draw, name):
    x = draw.array()
    like_numpy(name, x, axis=draw.axes(x.ndim))


@properties.of("roll")
def rolling(draw, name):
    x = draw.array(ANY, draw.shape(min_rank=1))
    axes = draw.axes(x.ndim) or None
    shift = tuple(draw.randint(-9, 9) for _ in axes) if isinstance(axes, tuple) else draw.randint(-300, 300)
    like_numpy(name, x, shift, axis=axes)


@properties.of("concat", "stack")
def joining(draw, name):
    shape = draw.shape(min_rank=1)
    axis = draw.axis(len(shape))
    dtypes = draw.choice([INTEGER[:4], FLOATING, ["bool"]])
    shapes = [list(shape) for _ in range(draw.randint(1, 4))]
    if name == "concat":
        for other in shapes[1:]:
            other[axis] = draw.randint(0, 3)
        axis = draw.choice([axis, axis, None])
    like_numpy(name, [draw.array(dtypes, tuple(other)) for other in shapes], axis=axis)


@properties.of("tile")
def tiling(draw, name):
    like_numpy(name, draw.array(), tuple(draw.choice([0, 1, 2, 2, 3]) for _ in range(draw.randint(0, 2))))


@properties.of("repeat")
def repeating(draw, name):
    x = draw.array(ANY, draw.shape(min_rank=1))
    axis = draw.choice([None, draw.axis(x.ndim)])
    counts = draw.operand(draw.generator.integers(0, 3, x.numpy.size if axis is None else x.shape[axis]))
    like_numpy(name, x, draw.choice([counts, draw.randint(0, 3)]), axis=axis)


@properties.of("pad")
def padding(draw, name):
    x = draw.array(ANY, draw.shape(min_rank=1, max_rank=4))
    mode = draw.choice(["constant", "edge", "reflect", "symmetric", "wrap"]) if x.numpy.size else "constant"
    widths = draw.choice([1, (2, 0), [(draw.randint(0, 5), draw.randint(0, 2)) for _ in x.shape]])
    value = {"constant_values": draw.values(x.dtype, ()).item()} if mode == "constant" and draw.flag() else {}
    like_numpy(name, x, widths, mode, **value)


def filled_axis(draw, x):
    return draw.choice([axis for axis in range(-x.ndim, x.ndim) if x.shape[axis]])


@properties.of("take")
def taking(draw, name):
    x = matrices(draw)
    axis = filled_axis(draw, x)
    like_numpy(name, x, draw.indices(x.shape[axis], draw.choice([(), (0,), (5,), (2, 3)])), axis=axis)


@properties.of("take_along_axis")
def taking_along(draw, name):
    x = matrices(draw)
    axis = filled_axis(draw, x)
    shape = list(x.shape)
    shape[axis] = draw.randint(0, 4)
    like_numpy(name, x, draw.indices(x.shape[axis], tuple(shape)), axis=axis)


@properties.of("scatter", "scatter_add")
def scattering(draw, name):
    def oracle(values, indices, updates, axis):
        result, key = values.copy(), (slice(None),) * (axis % values.ndim) + (indices,)
        if name == "scatter":
            result[key] = updates
        else:
            np.add.at(result, key, np.broadcast_to(updates, result[key].shape))
        return result

    x = draw.array(ANY, draw.shape(min_rank=2), ties=True)
    axis = filled_axis(draw, x)
    indices = draw.indices(x.shape[axis], (draw.randint(0, 6),))
    updates = draw.array([x.dtype.name], draw.broadcastable(np.take(x.numpy, indices.numpy, axis).shape), ties=True)
    check(getattr(weft, name), oracle, x, indices, updates, axis=axis)


@properties.of("nonzero")
def finding(draw, name):
    like_numpy(name, draw.array(ANY, draw.shape(min_rank=1), ties=True))


def subscript(draw, shape, kind):
    """Slices, positions, new axes and an ellipsis, with index arrays or a mask if `kind` says so."""
    items = []
    for extent in shape:
        bounds = [draw.choice([None, draw.randint(-extent - 2, extent + 2)]) for _ in range(2)]
        choices = [slice(None), slice(*bounds, draw.choice([None, 2, -1, -3]))]
        items.append(draw.choice(choices + ([draw.randrange(-extent, extent)] if extent else [])))
    axes = [axis for axis, extent in enumerate(shape) if extent]
    if kind == "arrays":
        for axis in draw.sample(axes, min(len(axes), draw.randint(1, 2))):
            items[axis] = draw.indices(shape[axis], draw.choice([(3,), (2, 1), (2, 3)]))
    elif kind == "mask" and shape:
        first = draw.randrange(len(shape))
        last = draw.randint(first + 1, len(shape))
        items[first:last] = [draw.array(["bool"], shape[first:last])]
    if draw.flag():
        items.insert(draw.randint(0, len(items)), None)
    if draw.flag():
        start = draw.randint(0, len(items))
        items[start : start + draw.randint(0, 2)] = [...]
    return tuple(items)


@properties.of("get slices", "get arrays", "get mask")
def getting(draw, name):
    x = draw.array()
    check(operator.getitem, operator.getitem, x, subscript(draw, x.shape, name.split()[1]))


@properties.of("set slices", "set arrays", "set mask")
def setting(draw, name):
    x = draw.array()
    key = subscript(draw, x.shape, name.split()[1])
    selected = x.numpy[for_library(key, "numpy")]
    value = draw.array([x.dtype.name], draw.broadcastable(np.shape(selected)))
    value = draw.choice([value, value, draw.values(x.dtype, ()).item()])
    changed, earlier, wanted = x.writable(), copy_of(x.weft), x.numpy.copy()
    wanted[for_library(key, "numpy")] = for_library(value, "numpy")
    changed[for_library(key, "weft")] = for_library(value, "weft")
    assert_same(changed, wanted)
    assert_same(earlier, x.numpy)


@properties.of("Random")
def random_numbers(draw, name):
    """A draw is the same whatever its shape, and a stream restarted from its state goes on alike."""
    stream, shape = weft.Random(draw.getrandbits(64)), draw.shape()
    dtype = getattr(weft, draw.dtype(REAL).name)
    method, bounds, options = draw.choice(
        [("uniform", (), {"dtype": dtype}), ("normal", (), {"dtype": dtype}), ("integers", (-3, 4), {})]
    )
    stream.uniform(3)
    twin = weft.Random(stream.seed, stream.position)
    values = np.asarray(getattr(stream, method)(*bounds, shape, **options))
    assert_same(getattr(twin, method)(*bounds, values.size, **options), values.ravel())
    low, high, mean, variance = {"uniform": (0, 1, 0.5, 1 / 12), "normal": (-9, 9, 0, 1), "integers": (-3, 4, 0, 4)}[
        method
    ]
    assert np.all((low <= values) & (values < high))
    if values.size > 4000:
        assert np.mean(values, dtype=float) == pytest.approx(mean, abs=5 * math.sqrt(variance / values.size))
        assert np.var(values, dtype=float) == pytest.approx(variance, rel=0.15)


@pytest.mark.parametrize("name", properties.sampled())
def test_agrees_with_numpy(name):
    properties.run(name)
