"""Arrays under several Python threads."""

import ctypes
import faulthandler
import operator
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import weft
from trials import COMPILES_SLOWLY


@pytest.fixture
def switch_interval():
    earlier = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(earlier)


def together(*functions):
    with ThreadPoolExecutor(len(functions)) as pool:
        return [future.result() for future in [pool.submit(function) for function in functions]]


def add_in_place(x):
    x += 1


@pytest.mark.parametrize("work", [lambda x: weft.eval(x + 1), lambda x: float(weft.sum(x)), add_in_place])
def test_other_threads_run_while_weft_works(work, switch_interval):
    # The interpreter then never takes the GIL away, so the other thread only runs if a call gives it up.
    switch_interval(1000)
    x = weft.asarray(np.ones(1 << 20, np.float32))
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    go.set()
    for _ in range(5000):
        work(x)
        if ran.is_set():
            break
    assert ran.is_set()
    other.join()


def test_readers_see_whole_assignments(switch_interval):
    switch_interval(1e-5)
    rounds = 10 if COMPILES_SLOWLY else 150
    x = weft.asarray(np.zeros(50_000, np.int32))

    def write():
        for _ in range(rounds):
            add_in_place(x)

    def read(view):
        for _ in range(rounds):
            values = np.asarray(view(x))
            assert values.min() == values.max()
            assert x.shape == (50_000,)

    together(write, write, lambda: read(lambda a: a), lambda: read(lambda a: a[::2]), lambda: read(lambda a: a * 2))
    assert np.all(np.asarray(x) == 2 * rounds)


def test_threads_read_one_unevaluated_array():
    lazy = weft.arange(10_000) * 3
    for values in together(*[lambda: np.asarray(lazy)] * 8):
        np.testing.assert_array_equal(values, np.arange(10_000) * 3)


def test_a_device_override_belongs_to_its_thread():
    default = weft.current_device()
    with weft.using(weft.Device(str(default), new_queue=True)) as queue:
        assert weft.zeros(1).device == queue != default
        assert together(weft.current_device) == [default]
    assert weft.zeros(1).device == default


def test_writes_through_different_views_are_all_kept(switch_interval):
    switch_interval(1e-5)
    rounds = 5 if COMPILES_SLOWLY else 200
    x = weft.zeros((3, 1000), dtype=weft.int32)

    def write(row):
        for _ in range(rounds):
            x[row] += 1

    def read():
        flat = weft.reshape(x, -1)
        for _ in range(rounds):
            values = np.asarray(flat + 0).reshape(3, -1)
            assert np.all(values == values[:, :1])

    together(lambda: write(0), lambda: write(0), lambda: write(1), lambda: write(slice(1, None)), read)
    assert np.asarray(x)[:, 0].tolist() == [2 * rounds, 2 * rounds, rounds]


def test_threads_that_share_a_stream_get_different_numbers():
    stream = weft.Random(1)
    draws = together(*[lambda: [stream.integers(0, 2**62, 2) for _ in range(50)]] * 4)
    assert stream.position == 4 * 50 * 2 * 2
    if not COMPILES_SLOWLY:
        assert len({value for each in draws for draw in each for value in draw.tolist()}) == 400


def long_formula(x):
    for _ in range(200):
        x = x + x
    return x


def last_reader_of_a_loan():
    readers = [weft.borrow(np.ones(4), constant=True) + 1]
    return readers.clear


def deleter_of_an_export():
    exports = [np.from_dlpack(weft.ones(4))]
    return exports.clear


def on_a_vector(function):
    def prepare():
        x = weft.reshape(weft.asarray(np.ones(4)), -1, copy=True)
        return lambda: function(x)

    return prepare


@pytest.mark.skipif(weft.current_device().backend != "cpu", reason="it holds the device from inside a host function")
@pytest.mark.parametrize(
    "prepare",
    [
        on_a_vector(long_formula),
        on_a_vector(lambda x: weft.roll(weft.roll(x, 1, axis=0), 1, axis=0)),
        on_a_vector(lambda x: weft.eval(x[1:][1:] + 1)),
        on_a_vector(lambda x: operator.setitem(x, 0, 2)),
        last_reader_of_a_loan,
        deleter_of_an_export,
    ],
)
def test_no_call_waits_for_a_busy_device_with_the_gil_held(prepare):
    # The thread that has the device needs the GIL to give it up, so a call that kept the GIL would never return.
    library, work = ctypes.CDLL(weft._core.__file__), prepare()
    library.weft_current_device.restype = ctypes.c_void_p
    device, busy = ctypes.c_void_p(library.weft_current_device()), threading.Event()
    occupy = ctypes.CFUNCTYPE(None)(lambda: (busy.set(), time.sleep(0.1))[1])
    one = ctypes.c_int64(1)
    other = threading.Thread(target=library.weft_parallel_for, args=(device, one, one, occupy, None))
    faulthandler.dump_traceback_later(60, exit=True)
    other.start()
    assert busy.wait(30)
    work()
    other.join()
    faulthandler.cancel_dump_traceback_later()
