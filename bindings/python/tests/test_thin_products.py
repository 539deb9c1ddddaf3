"""Products of a matrix and a few vectors. Their elements are small whole numbers, so any order of sums is exact."""

import numpy as np
import pytest
import weft
from marks import many_kernels
from trials import in_form

GENERATOR = np.random.default_rng(0)
SHAPES = [(1, 1, 300, 77), (3, 2, 65, 1030), (1, 8, 4500, 257), (1, 16, 259, 4201), (1, 17, 40, 300), (2, 5, 3, 5)]
TYPES = [("float16", "float16"), ("bfloat16", "float32"), ("float16", "bfloat16"), ("float32", "float32")]


def put(values, dtype, form="stored"):
    """Converted before it takes its form, as the weights of a model are."""
    if form == "transposed":
        return put(values.mT.copy(), dtype).mT
    array = weft.astype(in_form(values.astype(np.float32), form), getattr(weft, dtype))
    weft.eval(array)
    return array


def assert_product(got, wanted):
    rounded = weft.astype(weft.asarray(wanted.astype(np.float32)), got.dtype)
    np.testing.assert_array_equal(weft.astype(got, weft.float32), weft.astype(rounded, weft.float32))


@many_kernels
@pytest.mark.parametrize(("matrix_type", "vector_type"), TYPES)
@pytest.mark.parametrize(("batch", "count", "depth", "width"), SHAPES)
def test_vectors_on_either_side_of_either_layout(batch, count, depth, width, matrix_type, vector_type):
    vectors, matrix = GENERATOR.integers(-3, 4, (batch, count, depth)), GENERATOR.integers(-3, 4, (depth, width + 3))
    wanted = vectors.astype(float) @ matrix[:, 2:-1]
    for form in "stored", "transposed":
        x, w = put(vectors, vector_type, form), put(matrix, matrix_type, form)[:, 2:-1]
        assert (x @ w).dtype == weft.result_type(x, w)
        assert_product(x @ w, wanted)
        assert_product(w.T @ x.mT, wanted.mT)


@pytest.mark.parametrize("form", ["stored", "transposed"])
def test_a_nan_or_an_infinity_reaches_only_its_own_sums(form):
    matrix, vectors = np.ones((70, 45)), np.ones((2, 70))
    matrix[69, 44], matrix[3, 7], vectors[1, 5] = np.nan, np.inf, 0
    assert_product(put(vectors, "float32") @ put(matrix, "bfloat16", form), vectors @ matrix)


@pytest.mark.parametrize("form", ["stored", "transposed"])
def test_a_long_sum_does_not_stall(form):
    matrix = put(np.ones((1 << 20, 2)), "bfloat16", form)
    np.testing.assert_allclose(weft.full(1 << 20, 0.1, dtype=weft.float32) @ matrix, 0.1 * (1 << 20), 1e-5)


SPELLINGS = {
    "promoted": lambda x, w: x @ w,
    "converted": lambda x, w: x @ weft.astype(w, weft.float32).T,
    "narrow": lambda x, w: w @ weft.astype(x, w.dtype),
    "einsum": lambda x, w: weft.einsum("ij,j", w, x),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_weights_of_16_bits_are_never_converted_whole(spelling):
    device = weft.Device(weft.current_device().backend, weft.current_device().index, new_queue=True)
    if device.backend not in ("cpu", "cuda", "opencl"):
        pytest.skip("the plugin may need its operands in f32")
    with weft.using(device):
        x, weights = weft.ones(1024, dtype=weft.float32), weft.ones((1024, 1024), dtype=weft.bfloat16)
        weft.eval(x, weights)
        assert_product(SPELLINGS[spelling](x, weights), np.full(1024, 1024))
    assert weft.stats(device)["bytes_peak"] < 3 << 20
