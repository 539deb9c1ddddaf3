"""weft.image agrees with scipy.ndimage."""

import colorsys

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, Composed, assert_close, assert_same, floating, widened

ndimage = pytest.importorskip("scipy.ndimage")
properties = Composed()
TYPES = ["float32", "float32", "float64", "uint8", "int32", "float16"]
BORDERS = ["constant", "nearest", "mirror", "reflect", "wrap"]
BEYOND = ["constant", "nearest", "mirror", "reflect", "grid-wrap", "grid-constant"]


def any_image(draw, types=TYPES, **options):
    return draw.array(types, draw.shape(min_rank=1, max_rank=4), **options)


def any_picture(draw, types=TYPES):
    """SciPy's cubic splines are approximate at the ends of short axes."""
    return draw.array(types, (draw.randint(16, 30), draw.randint(16, 70), *draw.choice([(), (3,), (5,)])))


def any_border(draw):
    return {"mode": draw.choice(BORDERS), "cval": 2.0}


def any_sampling(draw, modes=BEYOND):
    return {"order": draw.choice([0, 1, 3]), "mode": draw.choice(modes), "cval": 2.0}


def any_size(draw, x, most=4):
    """SciPy reads outside an array whose filter is several times as long."""
    return tuple(draw.randint(1, max(1, min(most, 2 * extent))) if i < 3 else 1 for i, extent in enumerate(x.shape))


def by_channel(function, x):
    x = widened(x)
    return function(x) if x.ndim == 2 else np.stack([function(x[..., i]) for i in range(x.shape[2])], -1)


def assert_sampled(got, wanted, x, how):
    if how["order"] == 0:
        assert_same(got, wanted.astype(x.dtype))
    else:
        assert_close(got, wanted, floating(x.numpy).dtype, 512 if floating(x.numpy).itemsize == 8 else 32)


@properties.of("correlate", "convolve")
def weighted_sums(draw, name):
    x, border = any_image(draw, [*TYPES, "complex64"]), any_border(draw)
    w = draw.array(
        ["float32", "complex64"] if x.dtype.kind == "c" else ["float32"], any_size(draw, x)[: draw.randint(1, 4)]
    )
    wanted = getattr(ndimage, name)(widened(x.numpy), widened(w.numpy)[(...,) + (None,) * (x.ndim - w.ndim)], **border)
    assert_close(getattr(weft.image, name)(x.weft, w.weft, **border), wanted, floating(x.numpy).dtype)


@properties.of("gaussian_filter", "sobel")
def separable_filters(draw, name):
    x, border = any_image(draw), any_border(draw)
    choice = draw.axis(x.ndim) if name == "sobel" else draw.choice([0.7, [draw.choice([0, 0.5, 2]) for _ in x.shape]])
    wanted = getattr(ndimage, name)(widened(x.numpy), choice, **border)
    assert_close(getattr(weft.image, name)(x.weft, choice, **border), wanted, floating(x.numpy).dtype, 128)


@properties.of("median_filter", "minimum_filter", "maximum_filter")
def rank_filters(draw, name):
    x, border = any_image(draw), any_border(draw)
    size = any_size(draw, x, draw.choice([3, 5]))
    wanted = getattr(ndimage, name)(widened(x.numpy), size, **border)
    assert_same(getattr(weft.image, name)(x.weft, size, **border), wanted.astype(x.dtype))


@properties.of("erosion", "dilation")
def morphology(draw, name):
    x, border = any_image(draw, [*TYPES, "bool"]), any_border(draw)
    footprint = draw.values(np.dtype(bool), any_size(draw, x))
    footprint.flat[draw.randrange(footprint.size)] = True
    wanted = getattr(ndimage, f"grey_{name}")(widened(x.numpy), footprint=footprint, **border)
    assert_same(getattr(weft.image, name)(x.weft, footprint, **border), wanted.astype(x.dtype))


@properties.of("bilateral_filter")
def bilateral(draw, _):
    x, radius = any_picture(draw), draw.randint(0, 3)
    pixels = np.atleast_3d(widened(x.numpy))
    padded = np.pad(pixels, [(radius, radius), (radius, radius), (0, 0)], "symmetric")
    total = weights = 0
    for i, j in np.ndindex(2 * radius + 1, 2 * radius + 1):
        other = padded[i : i + x.shape[0], j : j + x.shape[1]]
        unlike = np.sum((other - pixels) ** 2, 2, keepdims=True)
        weight = np.exp(-((i - radius) ** 2 + (j - radius) ** 2) / (2 * 1.5**2) - unlike / (2 * 4**2))
        total, weights = total + weight * other, weights + weight
    got = weft.image.bilateral_filter(x.weft, radius, 1.5, 4)
    assert_close(got, (total / weights).reshape(x.shape), floating(x.numpy).dtype)


@properties.of("map_coordinates")
def coordinates(draw, _):
    x, how = any_picture(draw), any_sampling(draw)
    places = draw.generator.uniform(-40, 80, (2, 6, 50)).astype(np.float32) / draw.choice([1, 4])
    if draw.flag():
        wanted = by_channel(lambda plane: ndimage.map_coordinates(plane, places, **how), x.numpy)
    else:
        places = places[:1]
        wanted = np.apply_along_axis(ndimage.map_coordinates, 0, widened(x.numpy), places, **how)
    assert_sampled(weft.image.map_coordinates(x.weft, widened(places), **how), wanted, x, how)


@properties.of("resize")
def resizing(draw, _):
    x, how = any_picture(draw), any_sampling(draw, BEYOND[1:])
    shape = [draw.choice([1, extent // 2, extent, 2 * extent, draw.randint(2, 90)]) for extent in x.shape[:2]]
    zoom = np.divide(shape, x.shape[:2])
    wanted = by_channel(lambda plane: ndimage.zoom(plane, zoom, grid_mode=True, **how), x.numpy)
    got = weft.image.resize(x.weft, shape, **how)
    if how["order"] == 3 and how["mode"] in ("nearest", "grid-constant"):
        np.testing.assert_allclose(np.asarray(got), wanted, 1e-3, 1e-4)
    else:
        assert_sampled(got, wanted, x, how)


@properties.of("rotate")
def rotations(draw, _):
    x, how = any_picture(draw), any_sampling(draw)
    angle, reshape = draw.choice([(90, True), (-180, False), (draw.uniform(-400, 400), draw.flag())])
    wanted = ndimage.rotate(widened(x.numpy), angle, reshape=reshape, **how)
    assert_sampled(weft.image.rotate(x.weft, angle, reshape=reshape, **how), wanted, x, how)


@properties.of("warp_affine", "warp_perspective")
def warps(draw, name):
    x, how = any_picture(draw), any_sampling(draw)
    matrix = np.eye(3) + draw.generator.uniform(-1, 1, (3, 3)) * [[0.5, 0.5, 9], [0.5, 0.5, 9], [0.01, 0.01, 0]]
    matrix = matrix[: 2 if name == "warp_affine" else 3]
    places = np.tensordot(matrix, [*np.indices((20, 33)), np.ones((20, 33))], 1)
    places = places if name == "warp_affine" else places[:2] / places[2]
    wanted = by_channel(lambda plane: ndimage.map_coordinates(plane, places, **how), x.numpy)
    assert_sampled(getattr(weft.image, name)(x.weft, matrix, (20, 33), **how), wanted, x, how)


@properties.of("summed_area_table")
def summed_areas(draw, _):
    x = draw.array(["uint8", "int32", "float32"], draw.shape(min_rank=2), ties=True)
    assert_same(weft.image.summed_area_table(x.weft), x.numpy.cumsum(0).cumsum(1))


@properties.of("equalize_histogram")
def equalisation(draw, _):
    x = any_image(draw, [*TYPES, "uint16"])
    wanted = np.searchsorted(np.sort(x.numpy, None), x.numpy, "right") / max(x.numpy.size, 1)
    assert_close(weft.image.equalize_histogram(x.weft), wanted, floating(x.numpy).dtype, 1)


@properties.of("colours")
def colours(draw, _):
    x = draw.operand(draw.generator.choice(np.array([0, 1, 40, 128, 200, 255], np.uint8), (7, 30, 3)))
    rgb = x.numpy / 255
    jpeg = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
    ycbcr, hsv = rgb @ jpeg.T + [0, 0.5, 0.5], np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel), 2, rgb)
    assert_close(weft.image.rgb_to_gray(x.weft), ycbcr[..., 0], np.float32)
    assert_close(weft.image.gray_to_rgb(x.weft[..., 0]), rgb[..., [0, 0, 0]], np.float32)
    assert_close(weft.image.rgb_to_ycbcr(x.weft), ycbcr, np.float32)
    assert_close(weft.image.rgb_to_hsv(x.weft), hsv, np.float32)
    assert_close(weft.image.ycbcr_to_rgb(ycbcr.astype(np.float32)), rgb, np.float32)
    assert_close(weft.image.hsv_to_rgb(hsv.astype(np.float32)), rgb, np.float32)


@properties.of("label")
def components(draw, _):
    shape = draw.choice([draw.shape(min_rank=1, max_rank=4), (60, 71), (9, 10, 11)])
    x, connectivity = (
        draw.operand(draw.generator.random(shape) < draw.choice([0, 0.3, 0.6, 1])),
        draw.randint(1, len(shape)),
    )
    wanted, _ = ndimage.label(x.numpy, ndimage.generate_binary_structure(x.ndim, connectivity))
    assert_same(weft.image.label(x.weft, connectivity), wanted.astype(np.int64))


@pytest.mark.parametrize("name", properties.sampled())
def test_like_scipy(name):
    properties.run(name)


def test_the_photograph(cat):
    x, weights = weft.asarray(cat), np.arange(25, dtype=np.float32).reshape(5, 5)
    assert_close(weft.image.convolve(x, weights), ndimage.convolve(widened(cat), weights[..., None]), np.float32)
    assert_same(weft.image.median_filter(x, (3, 3, 1)), ndimage.median_filter(cat, (3, 3, 1)))
    wanted = ndimage.zoom(widened(cat), (0.5, 2, 1), order=1, mode="nearest", grid_mode=True)
    assert_close(weft.image.resize(x, (150, 902)), wanted, np.float32)


@pytest.mark.skipif(COMPILES_SLOWLY, reason="compiling is slow")
class TestMany:
    def test_the_regions_of_the_photograph(self, cat):
        bright = cat[..., 0] > 150
        assert_same(weft.image.label(bright), ndimage.label(bright)[0].astype(np.int64))

    def test_a_serpent_is_labelled_in_few_rounds(self):
        serpent = np.zeros((201, 201), bool)
        serpent[:, ::2] = serpent[0, 1::4] = serpent[-1, 3::4] = True
        launches = weft.stats()["launches"]
        assert_same(weft.image.label(serpent), serpent.astype(np.int64))
        assert weft.stats()["launches"] - launches < 200

    @pytest.mark.parametrize("size", [(1, 3), (3, 3), (4, 5), (9, 9)])
    def test_a_nan_reaches_the_median_of_just_its_windows(self, size):
        x = np.random.default_rng(0).random((20, 30), np.float32)
        x[10, 10] = np.nan
        wanted = np.where(
            ndimage.maximum_filter(np.isnan(x), size), np.nan, ndimage.median_filter(np.nan_to_num(x), size)
        )
        assert_same(weft.image.median_filter(x, size), wanted)

    def test_a_large_median_of_a_photograph(self, cat):
        assert_same(weft.image.median_filter(cat[:200, :, 0], 8), ndimage.median_filter(cat[:200, :, 0], 8))

    @pytest.mark.parametrize("mode", BEYOND)
    def test_wild_coordinates_stay_inside_the_array(self, mode):
        x = np.arange(1, 5, dtype=np.float32)
        places = np.array([[np.nan, np.inf, -np.inf, 1e30, -1e30]], np.float32)
        assert np.isin(np.asarray(weft.image.map_coordinates(x, places, order=0, mode=mode, cval=9)), [*x, 9]).all()

    @pytest.mark.parametrize(
        "function",
        [
            lambda x: weft.image.convolve(x, weft.ones((5, 5), dtype=x.dtype)),
            lambda x: weft.signal.convolve(x, weft.ones((5, 5), dtype=x.dtype)),
            lambda x: weft.image.median_filter(x, 3),
            lambda x: weft.image.median_filter(x, 5),
            lambda x: weft.image.erosion(x, weft.ones((5, 5))),
            lambda x: weft.image.bilateral_filter(weft.reshape(x, (128, -1, 3)), 2, 1, 1),
            lambda x: weft.image.rotate(x, 10, reshape=False),
            lambda x: weft.signal.conv_layer(weft.reshape(x, (1, 8, 128, -1)), weft.ones((8, 8, 5, 5), dtype=x.dtype)),
        ],
    )
    def test_nothing_of_the_size_of_image_times_filter_is_stored(self, function):
        """The image is large enough that no GPU splits a window among groups, which would store partial sums."""
        with weft.using(weft.Device(weft.current_device().backend, weft.current_device().index, new_queue=True)):
            x = weft.asarray(np.ones((1024, 768), np.float32))
            weft.eval(function(x))
            assert weft.stats()["bytes_peak"] < 8 * 4 * x.size


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: weft.image.convolve(x, x[:0]), weft.ShapeError, "no elements"),
        (lambda x: weft.image.correlate(x, x[None]), weft.ShapeError, "more axes"),
        (lambda x: weft.image.median_filter(x, (3, 0)), weft.ArgumentError, "no elements"),
        (lambda x: weft.image.minimum_filter(x, 2**20), weft.LimitError, "2\\^24"),
        (lambda x: weft.image.sobel(x, mode="edge"), weft.ArgumentError, "mode"),
        (lambda x: weft.image.gaussian_filter(x, -1), weft.ArgumentError, "sigma is -1"),
        (lambda x: weft.image.gaussian_filter(x, 1e12), weft.LimitError, "2\\^24"),
        (lambda x: weft.image.bilateral_filter(x, 1, 0, 1), weft.ArgumentError, "positive"),
        (lambda x: weft.image.erosion(x, [[False]]), weft.ArgumentError, "all zeros"),
        (lambda x: weft.image.resize(x, (2, 2), order=2), weft.ArgumentError, "not 0, 1 or 3"),
        (lambda x: weft.image.resize(x[:0], (2, 4)), weft.ShapeError, "no elements"),
        (lambda x: weft.image.warp_affine(x, x), weft.ShapeError, "\\(2, 3\\)"),
        (lambda x: weft.image.rgb_to_hsv(x), weft.ShapeError, "3 colours"),
        (lambda x: weft.image.label(x, 3), weft.ArgumentError, "connectivity"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(weft.ones((3, 4), dtype=weft.float32))
