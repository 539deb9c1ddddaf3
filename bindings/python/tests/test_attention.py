"""softmax, logsumexp and attention, as a function and as plain array code, against NumPy and SciPy in f64."""

import numpy as np
import pytest
import scipy.special
import weft
from marks import many_kernels
from trials import FORMS, in_form

GENERATOR = np.random.default_rng(0)
TOLERANCES = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 2e-5, "float64": 1e-12}
BACKEND = weft.current_device().backend


def draw(*shape):
    """Multiples of 1/32, which every type holds."""
    return GENERATOR.integers(-48, 48, shape) / 32


def put(values, dtype="float32", form="stored"):
    array = in_form(values, form)
    return array if values.dtype == bool else weft.astype(array, getattr(weft, dtype))


def assert_close(result, wanted, dtype):
    assert result.dtype == getattr(weft, dtype)
    assert result.shape == wanted.shape
    np.testing.assert_allclose(np.asarray(weft.astype(result, weft.float64)), wanted, rtol=0, atol=TOLERANCES[dtype])


def softmax(xp, scores):
    powers = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return powers / xp.sum(powers, axis=-1, keepdims=True)


def plain_attention(queries, keys, values, mask=None, causal=False):
    scores = queries @ keys.mT / np.sqrt(queries.shape[-1])
    m, n = scores.shape[-2:]
    with np.errstate(invalid="ignore"):
        if mask is not None:
            scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
        return softmax(np, np.where(np.tri(m, n, n - m, bool), scores, -np.inf) if causal else scores) @ values


@pytest.fixture
def small_memory():
    """A queue with 24 MB, on which a block has at most 1.5 MB of scores. Each test's scores take more than 24 MB."""
    weft.configure("runtime", "memory_limit", "24MB")
    queue = weft.Device(BACKEND, weft.current_device().index, new_queue=True)
    weft.configure("runtime", "memory_limit", None)
    with weft.using(queue):
        yield


@pytest.mark.parametrize("axis", [-1, 0, (0, 2), None])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_softmax_and_logsumexp_do_not_overflow(dtype, axis):
    values = draw(3, 5, 37) * 2 + 96 * GENERATOR.integers(2, size=(3, 1, 1))
    values = values.astype(dtype).astype(float)
    x = put(values, dtype, "strided")
    assert_close(weft.softmax(x, axis=axis), scipy.special.softmax(values, axis), dtype)
    for keepdims in (False, True):
        result = weft.logsumexp(x, axis=axis, keepdims=keepdims)
        assert_close(result / 128, np.asarray(scipy.special.logsumexp(values, axis, keepdims=keepdims)) / 128, dtype)


def test_logsumexp_of_special_values():
    rows = weft.asarray([[np.inf, 1], [-np.inf, -np.inf], [-np.inf, 2], [np.nan, 0], [np.inf, -np.inf]])
    np.testing.assert_allclose(weft.logsumexp(rows, axis=1), [np.inf, -np.inf, 2, np.nan, np.inf])
    np.testing.assert_array_equal(weft.logsumexp(weft.zeros((2, 0)), axis=1), [-np.inf, -np.inf])
    np.testing.assert_allclose(weft.softmax(weft.asarray([3, 3])), [0.5, 0.5])
    assert weft.softmax(weft.zeros((2, 0))).shape == (2, 0)
    with pytest.raises(TypeError, match="no order"):
        weft.softmax(weft.asarray([1j]))


SHAPES = [
    ((1, 8), (1, 8), 8),
    ((2, 3, 70, 64), (2, 3, 200, 64), 64),
    ((5, 129, 40), (5, 131, 40), 24),
    ((3, 33, 7), (1, 65, 7), 5),
    ((2, 64, 128), (2, 100, 128), 128),
    ((2, 2, 2, 17, 16), (2, 1, 2, 90, 16), 80),
    ((40, 130, 32), (40, 130, 32), 32),
    ((300, 130, 32), (130, 32), 32),
    ((9, 136), (11, 136), 3),
]


@many_kernels
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("query_shape", "key_shape", "width"), SHAPES)
def test_attention_with_each_kind_of_mask(query_shape, key_shape, width, dtype):
    host = draw(*query_shape), draw(*key_shape), draw(*key_shape[:-1], width)
    m, n = query_shape[-2], key_shape[-2]
    seen = GENERATOR.random((*query_shape[:-2], 1, n)) < 0.5
    seen[..., 0] = True
    operands = [put(values, dtype) for values in host]
    for mask, causal in [(None, False), (None, True), (seen, True), (draw(m, n), False)]:
        result = weft.attention(*operands, mask=None if mask is None else put(mask, dtype), causal=causal)
        assert_close(result, plain_attention(*host, mask, causal), dtype)


@many_kernels
@pytest.mark.parametrize("form", FORMS)
def test_attention_of_each_form_of_operand(form):
    host = [np.repeat(draw(1, 50, 16), 2, 0) for _ in range(3)]
    mask = np.repeat(draw(1, 50, 50), 2, 0) > -1
    operands = [in_form(values.astype(np.float16), form) for values in host]
    assert_close(weft.attention(*operands, mask=in_form(mask, form)), plain_attention(*host, mask), "float16")


def test_attention_of_keys_and_values_that_are_stored_transposed():
    host = draw(2, 70, 24), draw(2, 230, 24), draw(2, 230, 11)
    keys, values = (put(part.mT.copy()) for part in host[1:])
    weft.eval(keys, values)
    assert_close(weft.attention(put(host[0]), keys.mT, values.mT), plain_attention(*host), "float32")
    assert_close(
        weft.attention(put(host[0]), keys.mT, values.mT, causal=True), plain_attention(*host, causal=True), "float32"
    )


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_nan_spoils_only_its_query_and_a_query_that_sees_nothing_is_nan(dtype):
    host = draw(150, 16), draw(150, 16), draw(150, 16)
    host[0][3, 1], host[1][140, 0] = np.nan, np.nan
    mask = np.ones((150, 150), bool)
    mask[:100, 140], mask[7], mask[8, :130] = False, False, False
    wanted = plain_attention(*host, mask)
    assert np.isnan(wanted[:, 0]).sum() == 52
    assert_close(weft.attention(*(put(values, dtype) for values in host), mask=put(mask)), wanted, dtype)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_value_that_is_not_finite_spoils_only_the_queries_that_see_it(dtype):
    host = draw(150, 16), draw(160, 16), draw(160, 16)
    wanted = plain_attention(*host, causal=True)
    host[2][140, 0], host[2][100, 1], host[2][120, 1], host[2][5, 2] = np.nan, np.inf, -np.inf, -np.inf
    wanted[130:, 0], wanted[90:, 1], wanted[110:, 1], wanted[:, 2] = np.nan, np.inf, np.nan, -np.inf
    assert_close(weft.attention(*(put(values, dtype) for values in host), causal=True), wanted, dtype)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_huge_values_do_not_overflow_before_they_are_averaged(dtype):
    values = put(np.full((300, 16), 2.0**127), dtype)
    result = weft.attention(put(draw(70, 16) / 8, dtype), put(draw(300, 16), dtype), values)
    assert_close(result * 2.0**-127, np.ones((70, 16)), dtype)


def test_a_nan_among_the_values_that_a_mask_hides_spreads_as_in_the_formula():
    host = draw(70, 16), draw(400, 16), draw(400, 16)
    host[2][399, 3] = np.nan
    mask = np.arange(400) < 50
    wanted = plain_attention(*host, mask)
    assert np.isnan(wanted).sum() == 70
    assert_close(weft.attention(*map(put, host), mask=put(mask)), wanted, "float32")


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_two_biases_are_added_in_the_order_of_the_program(dtype):
    queries, keys, small, values = np.full((70, 16), 2.0**30), np.ones((90, 16)), draw(70, 90), draw(90, 16)
    scores = put(queries, dtype) @ put(keys, dtype).mT + put(np.full(90, -(2.0**34)), dtype) + put(small, dtype)
    assert_close(softmax(weft, scores) @ put(values, dtype), softmax(np, small) @ values, dtype)


def test_attention_of_nothing():
    assert weft.attention(weft.ones((0, 3)), weft.ones((4, 3)), weft.ones((4, 2))).shape == (0, 2)
    np.testing.assert_array_equal(weft.attention(weft.ones((1, 3)), weft.ones((0, 3)), weft.ones((0, 2))), [[0, 0]])
    np.testing.assert_array_equal(weft.attention(weft.ones((1, 0)), weft.ones((2, 0)), weft.eye(2)), [[0.5, 0.5]])


@pytest.mark.parametrize(
    ("shapes", "options", "words"),
    [
        ([(2, 3), (4, 5), (4, 1)], {}, "differ in length"),
        ([(2, 3), (4, 3), (5, 1)], {}, "differ in number"),
        ([(5, 3), (4, 3), (4, 1)], {"causal": True}, "more queries than keys"),
        ([(2, 2, 3), (3, 4, 3), (4, 1)], {}, "do not broadcast"),
        ([(2, 3), (4, 3), (4, 1)], {"mask": [True] * 3}, "does not broadcast"),
        ([(2, 3), (4, 3), (4, 1)], {"mask": [1] * 4}, "bool or real"),
        ([(3,), (4, 3), (4, 1)], {}, "axes"),
    ],
)
def test_attention_names_what_is_wrong(shapes, options, words):
    with pytest.raises(weft.Error, match=words):
        weft.attention(*map(weft.ones, shapes), **options)


LENGTH = 2100


def places(xp):
    return xp.arange(LENGTH)[:, None], xp.arange(LENGTH)


def distance(xp, like):
    rows, columns = places(xp)
    return xp.astype(xp.abs(rows - columns) // 256, like.dtype)


def with_indexed_reductions(xp, scores):
    shifted = scores - xp.max(scores, axis=-1)[..., None]
    return xp.exp(shifted) / xp.sum(xp.exp(shifted), axis=-1)[..., None]


def in_f32(xp, scores):
    return xp.astype(softmax(xp, xp.astype(scores, xp.float32) / 8), scores.dtype)


SPELLINGS = {
    "scaled": lambda xp, s: softmax(xp, 0.125 * s),
    "causal": lambda xp, s: softmax(xp, xp.where(xp.greater_equal(*places(xp)), s / 8, -np.inf)),
    "filled, then scaled": lambda xp, s: softmax(xp, xp.where(xp.less(*places(xp)), -3e4, s) * 0.125),
    "biased": lambda xp, s: softmax(xp, s * 0.125 - distance(xp, s)),
    "biased, then scaled": lambda xp, s: softmax(xp, (distance(xp, s) + s) / 8),
    "capped": lambda xp, s: softmax(xp, 2 * xp.tanh(s / 16)),
    "indexed": lambda xp, s: with_indexed_reductions(xp, s / 8),
    "widened": in_f32,
    "by name": lambda xp, s: (weft.softmax if xp is weft else lambda x: softmax(np, x))(s / 8),
}


@many_kernels
@pytest.mark.skipif(BACKEND not in ("cpu", "cuda", "opencl"), reason="the plugin may compute a product at once")
@pytest.mark.usefixtures("small_memory")
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_plain_code_never_stores_its_scores(spelling, dtype):
    queries, keys, values = draw(1, 3, LENGTH, 16), draw(1, 3, LENGTH, 16), draw(1, 1, LENGTH, 8)
    scores = put(queries, dtype) @ put(keys, dtype).mT
    weights = SPELLINGS[spelling](weft, scores)
    result = weights @ put(values, dtype)
    for _ in range(600):
        result = result + 0
    assert_close(result, SPELLINGS[spelling](np, queries @ keys.mT) @ values, dtype)


@pytest.mark.skipif(BACKEND not in ("cpu", "cuda", "opencl"), reason="the plugin may compute a product at once")
@pytest.mark.usefixtures("small_memory")
def test_nor_does_it_with_keys_of_a_narrower_type():
    queries, keys, values = draw(3, LENGTH, 16), draw(3, LENGTH, 16), draw(3, LENGTH, 8)
    result = softmax(weft, put(queries) @ put(keys, "bfloat16").mT / 8) @ put(values)
    assert_close(result, softmax(np, queries @ keys.mT / 8) @ values, "float32")


@pytest.mark.usefixtures("small_memory")
def test_long_causal_attention_needs_little_memory():
    host = draw(3000, 16), draw(3100, 16), draw(3100, 16)
    assert_close(weft.attention(*map(put, host), causal=True), plain_attention(*host, causal=True), "float32")


LOOK_ALIKES = {
    "down the columns": lambda xp, s: softmax(xp, s.mT).mT,
    "sums of columns": lambda xp, s: (e := xp.exp(s - xp.max(s, axis=1, keepdims=True))) / xp.sum(e, axis=0)[:, None],
    "a row of sums": lambda xp, s: (e := xp.exp(s - xp.max(s, axis=1, keepdims=True))) / xp.sum(e, axis=1),
    "another sum": lambda xp, s: (e := xp.exp(s - xp.max(s, axis=1)[:, None])) / xp.sum(e * 2, axis=1)[:, None],
    "cut to integers": lambda xp, s: softmax(xp, xp.astype(xp.astype(s * 1024, xp.int32) // 512, s.dtype)),
    "used twice": lambda xp, s: softmax(xp, s * s / 4),
    "centred": lambda xp, s: softmax(xp, s - xp.mean(s, axis=0)),
}


@many_kernels
@pytest.mark.parametrize("spelling", LOOK_ALIKES)
def test_what_only_looks_like_attention_keeps_its_meaning(spelling):
    queries, keys, values = draw(1300, 8) / 2, draw(1300, 8) / 2, draw(1300, 8)
    weights = LOOK_ALIKES[spelling](weft, put(queries) @ put(keys).mT)
    wanted = LOOK_ALIKES[spelling](np, queries @ keys.mT)
    assert_close(weights @ put(values), wanted @ values, "float32")
    assert_close(weights, wanted, "float32")
