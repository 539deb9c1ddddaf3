"""What release 1.0 saved keeps opening. These bytes are its output, and are never to be written anew."""

import pickle
from pathlib import Path

import weft

NPY = b"\x93NUMPY\1\0v\0%-117s\n\0\0\xc0?\0\0\0\xc0" % b"{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }"
PICKLE = (
    b"\x80\x04\x95\xdd\x00\x00\x00\x00\x00\x00\x00(\x8c\rweft._methods\x8c\t_unpickle\x93\x94C\x04\xc0?\x00\xc0"
    b"\x8c\x04weft\x8c\x08bfloat16\x93K\x01K\x02\x86\x87R\x8c\x04weft\x8c\x06Device\x93\x8c\x03cpuK\x00\x86R"
    b"\x8c\x0fweft._functions\x8c\x06Random\x93K\x03K\x04\x86R\x8c\x0bweft.sparse\x8c\x08from_coo\x93("
    b"h\x00C\x04\x00\x00\xe0@\x8c\x04weft\x8c\x07float32\x93K\x01\x85\x87R"
    b"h\x00C\x04\x00\x00\x00\x00\x8c\x04weft\x8c\x05int32\x93\x94K\x01\x85\x87R"
    b"h\x00C\x04\x01\x00\x00\x00h\x01K\x01\x85\x87RK\x01K\x02\x86tRt."
)


def test_a_saved_array_loads(tmp_path: Path) -> None:
    (tmp_path / "saved.npy").write_bytes(NPY)
    array = weft.load(tmp_path / "saved.npy")
    assert (array.tolist(), array.dtype) == ([[1.5, -2]], weft.float32)


def test_pickles_load_and_a_stream_goes_on_as_it_did() -> None:
    array, device, stream, matrix = pickle.loads(PICKLE)
    assert (array.tolist(), array.dtype, device) == ([[1.5, -2]], weft.bfloat16, weft.Device("cpu"))
    assert stream.uniform(2, dtype=weft.float64).tolist() == [0.5181759260410311, 0.16844210623354094]
    assert (matrix.shape, matrix.data.tolist(), matrix.col.tolist()) == ((1, 2), [7], [1])
