"""weft.sparse agrees with scipy.sparse."""

import pickle

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY, Composed, assert_same

sparse = pytest.importorskip("scipy.sparse")
properties = Composed()
TYPES = ["float32", "float32", "float64", "complex64", "complex128", "int32"]
quickly = pytest.mark.skipif(COMPILES_SLOWLY, reason="compiling is slow")


def any_entries(draw):
    """Small whole values, so that sums are exact in any order. Places repeat."""
    shape = draw.choice([(0, 3), (3, 0), (1, 1), (5, 7), (300, 200), (3, 5000), (5000, 40)])
    count = draw.choice([0, 1, 50, 20_000]) if min(shape) else 0
    index = draw.dtype(["int32", "int64", "uint16"])
    row, col = (draw.operand(draw.generator.integers(0, max(extent, 1), count, index)) for extent in shape)
    data = draw.array(TYPES, (count,), ties=True)
    wanted = sparse.coo_array((data.numpy, (row.numpy.astype(np.int32), col.numpy.astype(np.int32))), shape).tocsr()
    return data, row, col, wanted


def assert_matrix(got, wanted):
    assert (got.shape, got.nnz, got.dtype.name) == (wanted.shape, wanted.nnz, wanted.dtype.name)
    assert_same((got.data, got.indices, got.indptr), (wanted.data, wanted.indices, wanted.indptr))
    assert_same((got.row, got.col), wanted.tocoo().coords)
    assert_same(got.todense(), wanted.toarray())


@properties.of("formats")
def formats(draw, _):
    data, row, col, wanted = any_entries(draw)
    matrix = weft.sparse.from_coo(data.weft, row.weft, col.weft, wanted.shape)
    assert_matrix(matrix, wanted)
    assert_matrix(matrix.T, wanted.T.tocsr())
    order = np.argsort(row.numpy, stable=True)
    offsets = np.searchsorted(row.numpy[order], np.arange(wanted.shape[0] + 1))
    assert_matrix(weft.sparse.from_csr(data.numpy[order], col.numpy[order], offsets, wanted.shape), wanted)
    dense = draw.operand(wanted.toarray())
    assert_matrix(weft.sparse.from_dense(dense.weft), sparse.csr_array(dense.numpy))


@properties.of("products")
def products(draw, _):
    data, row, col, wanted = any_entries(draw)
    matrix = weft.sparse.from_coo(data.weft, row.weft, col.weft, wanted.shape)
    for width in [(), (0,), (3,), (40,)]:
        x = draw.array([data.dtype.name, "float64"], (wanted.shape[1], *width), ties=True)
        if x.form != "broadcast" or wanted.nnz < 1000:
            assert_same(matrix @ x.weft, wanted @ x.numpy)


@pytest.mark.parametrize("name", properties.sampled())
def test_like_scipy(name):
    properties.run(name)


@pytest.mark.parametrize("dtype", ["float32"] if COMPILES_SLOWLY else sorted(set(TYPES)))
def test_long_and_empty_rows(dtype):
    dense = np.triu(np.arange(60 * 50).reshape(60, 50) % 7).astype(dtype)
    matrix = weft.sparse.from_dense(dense)
    assert_same(matrix @ dense[0], dense @ dense[0])
    assert_same(matrix @ dense.T, dense @ dense.T)


@quickly
def test_a_matrix_is_a_value():
    columns = weft.asarray([0, 1], dtype=weft.int32)
    matrix = weft.sparse.from_csr([1.0, 2.0], columns, [0, 1, 2], (2, 2))
    own = matrix.indices
    columns[0] = own[1] = 10**9
    assert_same(pickle.loads(pickle.dumps(matrix)) @ [1.0, 1.0], np.array([1.0, 2.0]))
    assert_same(matrix @ [1.0, 1.0], np.array([1.0, 2.0]))


@quickly
def test_a_wide_matrix_has_wide_indices():
    matrix = weft.sparse.from_coo([1.0], [1], [2**40], (2, 2**41))
    assert_same((matrix.indices, matrix.indptr), (np.array([2**40]), np.array([0, 0, 1])))


@quickly
@pytest.mark.parametrize(
    ("form", "first", "second", "error", "words"),
    [
        ("coo", [0, 2], [0, 0], weft.IndexingError, "element 1 of the rows is 2"),
        ("coo", [0, 1], [-1, 0], weft.IndexingError, "element 0 of the columns is -1"),
        ("coo", [0], [0, 0], weft.ShapeError, "rows must have 2"),
        ("coo", [0.0, 1.0], [0, 0], weft.TypeMismatchError, "integers"),
        ("csr", [0, 3], [0, 1, 2], weft.IndexingError, "columns is 3"),
        ("csr", [0, 1], [0, 2], weft.ShapeError, "offsets must have 3"),
        ("csr", [0, 1], [0, 3, 2], weft.IndexingError, "offsets is 3"),
        ("csr", [0, 1], [1, 1, 2], weft.IndexingError, "from 1 to 2"),
        ("csr", [0, 1], [0, 2, 1], weft.IndexingError, "descend"),
    ],
)
def test_malformed_indices_are_named(form, first, second, error, words):
    with pytest.raises(error, match=words):
        getattr(weft.sparse, f"from_{form}")([1.0, 2.0], first, second, (2, 3))


@quickly
def test_misuse_is_named():
    with pytest.raises(weft.ShapeError, match="cannot multiply"):
        weft.sparse.from_dense([[1.0, 2.0]]) @ [1.0]
    with pytest.raises(TypeError, match="from_csr"):
        weft.sparse.Matrix([[1.0]])
