"""Weft as a guest in a Python process: Ctrl-C, forks and the floating-point mode."""

import ctypes
import platform
import subprocess
import sys
import textwrap

import pytest
import weft

pytestmark = pytest.mark.skipif(weft.current_device().backend != "cpu", reason="only the CPU's kernels can be ended")

PRELUDE = """
import os, signal, threading, time
import weft

def interrupt_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()

def pairs(count):
    x = weft.arange(count, dtype=weft.float32)
    weft.eval(x)
    return x, weft.sin(x[:, None] - x)
"""


def run(program):
    """What the program prints. Its kernels would take hours if they were not ended."""
    code = PRELUDE + textwrap.dedent(program)
    return subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], text=True, timeout=300).split()


@pytest.mark.parametrize(
    "statement",
    [
        "float(weft.sum(terms))",
        "weft.eval(weft.sum(terms, axis=0))",
        "y = x * 1; y[1:] = weft.max(terms, axis=1)[1:]; weft.eval(y)",
        "weft.eval(weft.sort(weft.sum(terms, axis=1)))",
        "column = x[:, None]; weft.eval(weft.attention(column, column, column))",
    ],
)
def test_ctrl_c_ends_a_kernel_and_leaves_the_arrays_usable(statement):
    program = f"""
    x, terms = pairs(4_000_000)
    interrupt_soon()
    try:
        {statement}
    except KeyboardInterrupt:
        print("interrupted", x[:3].tolist() == [0, 1, 2], float(terms[5, 5]))
    """
    assert run(program) == ["interrupted", "True", "0.0"]


def test_ctrl_c_ends_a_wait_for_another_threads_kernel():
    program = """
    x, terms = pairs(4_000_000)
    threading.Thread(target=float, args=(weft.sum(terms),), daemon=True).start()
    interrupt_soon()
    try:
        while True:
            weft.eval(x + 1)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
    os._exit(0)
    """
    assert run(program) == ["interrupted"]


def test_a_handler_that_returns_runs_once_and_lets_the_call_finish():
    program = """
    calls = []
    signal.signal(signal.SIGINT, lambda number, frame: calls.append(float(weft.sum(weft.ones(3)))))
    x, terms = pairs(3000)
    wanted = float(weft.sum(terms * terms))
    interrupt_soon()
    while not calls:
        assert float(weft.sum(terms * terms)) == wanted
    time.sleep(0.05)
    print(*calls)
    """
    assert run(program) == ["3.0"]


def test_a_child_can_use_an_array_that_another_thread_was_assigning_to():
    program = """
    x, done = weft.zeros((2, 100_000), dtype=weft.int32), threading.Event()

    def write():
        while not done.is_set():
            x[0] += 1

    writers = [threading.Thread(target=write) for _ in range(2)]
    for writer in writers:
        writer.start()
    for _ in range(20):
        if os.fork() == 0:
            signal.alarm(100)
            x[1] = x[0]
            os._exit(int(weft.min(x) != weft.max(x)))
        print(os.wait()[1])
    done.set()
    """
    assert run(program) == ["0"] * 20


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the rounding directions are numbered for x86-64")
def test_lists_are_converted_in_the_default_floating_point_mode():
    libm, toward_zero = ctypes.CDLL("libm.so.6"), 0xC00
    expected = weft.asarray([0.1], dtype=weft.float32).tolist()
    libm.fesetround(toward_zero)
    try:
        found = weft.asarray([0.1], dtype=weft.float32).tolist()
        assert libm.fegetround() == toward_zero
    finally:
        libm.fesetround(0)
    assert found == expected
