"""Devices, their memory, events, and sharing all of these with the program's own code."""

import contextlib
import ctypes
import gc
import os
import subprocess
import sys
from ctypes import byref, c_bool, c_int, c_size_t, c_void_p

import numpy as np
import pytest
from abi import (
    BACKEND,
    ERR_ARG,
    ERR_NOT_SUPPORTED,
    F32,
    HANDLE,
    OUT,
    PATH,
    af,
    array,
    call,
    code_of,
    copy,
    dims,
    library,
    same,
)

opencl_only = pytest.mark.skipif(BACKEND != "opencl", reason="it needs the OpenCL library")


def test_the_library_says_what_it_is():
    assert af.get_version(c_int, c_int, c_int) == (3, 10, 0)
    assert af.get_active_backend(c_int) == {"cuda": 2, "opencl": 4}.get(BACKEND, 1)
    assert code_of(af.set_device, af.get_device_count(c_int)) == ERR_ARG
    assert code_of(af.example_function, OUT, np.ones(1), 0) == ERR_NOT_SUPPORTED


def test_work_is_lazy():
    gc.collect()
    before = af.device_mem_info(None, None, c_size_t, None)
    ones = af.constant(HANDLE, 1.0, *dims(1000, 1000), F32)
    total = af.add(HANDLE, af.exp(HANDLE, af.range(HANDLE, *dims(1000, 1000), 0, F32)), ones, False)
    assert af.device_mem_info(None, None, c_size_t, None) == before
    af.eval(total)
    assert 4e6 <= af.device_mem_info(None, None, c_size_t, None) - before < 5e6


def test_sync_computes_what_arrayfire_would_have_queued():
    def bytes_after_sync():
        af.sync(-1)
        return af.device_mem_info(c_size_t, None, c_size_t, None)

    column = array(np.ones(500, "f4"))
    af.sync(-1)
    af.device_gc()
    start = bytes_after_sync()
    af.matmul(HANDLE, column, column, 0, 1)
    dropped = bytes_after_sync()
    assert dropped[0] - start[0] >= 1e6 and dropped[1] == start[1]
    doubled = af.mul(HANDLE, af.matmul(HANDLE, column, column, 0, 1), np.float32([2]), False)
    tiled = af.tile(HANDLE, doubled, 1, 1, 50, 1)
    assert 1e6 <= bytes_after_sync()[1] - start[1] < 3e6
    assert af.sum_all(ctypes.c_double, None, tiled) == 2 * 500 * 500 * 50


def test_a_locked_array_shares_its_memory_with_the_program_and_with_no_copy_of_it():
    locked = array(np.float32([1, 2, 3]))
    earlier, pending = af.retain_array(HANDLE, locked), af.add(HANDLE, locked, locked, False)
    memory = c_void_p(af.get_device_ptr(c_void_p, locked))
    assert af.is_locked_array(c_bool, locked) and not af.is_locked_array(c_bool, earlier)
    copy(memory, np.float32([7, 8, 9]), True)
    af.replace_scalar(locked, np.array([True, False, True]), 0.0)
    same(copy(memory, np.empty(3, "f4"), False), [7, 0, 9], "f4")
    af.unlock_array(locked)
    assert not af.is_locked_array(c_bool, locked)
    same(locked.numpy(), [7, 0, 9], "f4")
    same(earlier.numpy(), [1, 2, 3], "f4")
    same(pending.numpy(), [2, 4, 6], "f4")


def test_a_locked_matrix_keeps_its_memory_through_the_steps_of_a_linear_assignment():
    matrix = array(np.zeros((2, 2), "f4"))
    memory = c_void_p(af.get_device_ptr(c_void_p, matrix))
    matrix = af.flat(HANDLE, matrix)
    matrix = af.assign_seq(HANDLE, matrix, 1, (ctypes.c_double * 3)(1, 1, 1), np.float32([7]))
    matrix = af.moddims(HANDLE, matrix, *dims(2, 2))
    assert af.is_locked_array(c_bool, matrix)
    same(copy(memory, np.empty(4, "f4"), False), [0, 7, 0, 0], "f4")
    changed = af.assign_seq(OUT, af.flat(HANDLE, matrix), 1, (ctypes.c_double * 3)(0, 0, 1), np.float32([9]))
    same(changed, [9, 7, 0, 0], "f4")
    other = af.retain_array(HANDLE, matrix)
    af.replace_scalar(other, np.zeros((2, 2), bool), 3.0)
    af.unlock_array(matrix)
    same(matrix.numpy(), [[0, 0], [7, 0]], "f4")


def test_a_constant_that_is_written_to_is_no_longer_that_constant():
    exponent = af.constant(HANDLE, 2.0, *dims(2), F32)
    same(af.pow(OUT, np.float32([3]), exponent, True), [9, 9], "f4")
    copy(c_void_p(af.get_device_ptr(c_void_p, exponent)), np.float32([0, 1]), True)
    af.unlock_array(exponent)
    same(af.pow(OUT, np.float32([3]), exponent, True), [1, 3], "f4", 1e-6)


def test_allocated_memory_can_back_an_array_or_be_copied_into_one():
    memory, target = c_void_p(af.alloc_device_v2(c_void_p, 8)), array(np.zeros(2, "f4"))
    copy(memory, np.float32([1, 2]), True)
    af.write_array(target, memory, 8, 0)
    over = af.device_array(HANDLE, memory, *dims(2), F32)
    copy(memory, np.float32([3, 4]), True)
    af.free_device_v2(memory)
    same(over.numpy(), [3, 4], "f4")
    same(target.numpy(), [1, 2], "f4")


def test_pinned_memory_and_events():
    pinned, event = c_void_p(af.alloc_pinned(c_void_p, 8)), c_void_p(af.create_event(c_void_p))
    af.block_event(event)
    af.get_data_ptr(pinned, np.float32([5, 6]))
    af.mark_event(event)
    af.enqueue_wait_event(event)
    af.block_event(event)
    assert ctypes.cast(pinned, ctypes.POINTER(ctypes.c_float))[:2] == [5, 6]
    af.delete_event(event)
    af.free_pinned(pinned)


@contextlib.contextmanager
def counting_manager():
    """A manager, the sizes of the memory that it has given out by address, and what else has happened to it."""
    sizes, events = {}, []

    @ctypes.CFUNCTYPE(c_int, c_void_p, ctypes.POINTER(c_void_p), c_int, ctypes.c_uint, ctypes.POINTER(c_size_t), c_int)
    def allocate(manager, out, _is_locked, ndims, extents, element_size):
        size = int(np.prod(extents[:ndims])) * element_size
        code = library.af_memory_manager_native_alloc(c_void_p(manager), out, c_size_t(size))
        sizes[out[0]] = size
        return code

    @ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_int)
    def unlock(manager, memory, _is_user):
        del sizes[memory]
        return library.af_memory_manager_native_free(c_void_p(manager), c_void_p(memory))

    shut_down = ctypes.CFUNCTYPE(c_int, c_void_p)(lambda _: events.append("shutdown") or 0)
    manager = c_void_p(af.create_memory_manager(c_void_p))
    af.memory_manager_set_alloc_fn(manager, allocate)
    af.memory_manager_set_unlock_fn(manager, unlock)
    af.memory_manager_set_shutdown_fn(manager, shut_down)
    try:
        yield manager, sizes, events
    finally:
        af.release_memory_manager(manager)


def test_pinned_memory_goes_back_to_whoever_gave_it():
    earlier = af.alloc_pinned(c_void_p, 8)
    with counting_manager() as (manager, sizes, _):
        af.set_memory_manager_pinned(manager)
        first, second = af.alloc_pinned(c_void_p, 16), af.alloc_pinned(c_void_p, 24)
        af.free_pinned(c_void_p(earlier))
        af.free_pinned(c_void_p(first))
        assert sizes == {second: 24}
        af.unset_memory_manager_pinned()
        af.free_pinned(c_void_p(second))
        assert sizes == {second: 24}  # a manager that has been shut down is not called


def test_a_manager_that_fails_to_take_pinned_memory_back_fails_the_call():
    refuse = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_int)(lambda *_: ERR_ARG)
    with counting_manager() as (manager, _, _):
        af.memory_manager_set_unlock_fn(manager, refuse)
        af.set_memory_manager_pinned(manager)
        code = library.af_free_pinned(c_void_p(af.alloc_pinned(c_void_p, 16)))
        af.unset_memory_manager_pinned()
    assert code == ERR_ARG


def test_a_memory_manager_supplies_the_arrays_and_gets_all_its_memory_back():
    with counting_manager() as (manager, sizes, events):
        af.set_memory_manager(manager)
        values = array(np.ones(5000, "f4"))
        assert sizes[af.get_device_ptr(c_void_p, values)] >= 20000
        af.unlock_array(values)
        same(af.sum(OUT, values, 0), [5000], "f4")
        del values
        af.unset_memory_manager()
    assert (sizes, events) == ({}, ["shutdown"])


@opencl_only
def test_a_context_of_the_programs_own_becomes_a_device():
    driver = ctypes.CDLL("libOpenCL.so.1")
    driver.clCreateContext.restype = c_void_p
    device, count = c_void_p(call("afcl_get_device_id", c_void_p)), af.get_device_count(c_int)
    context = c_void_p(driver.clCreateContext(None, 1, byref(device), None, None, None))
    elsewhere = array(np.float32([1, 2]))
    call("afcl_add_device_context", device, context, None)
    call("afcl_set_device_context", device, context)
    assert (af.get_device(c_int), call("afcl_get_context", c_void_p, False)) == (count, context.value)
    same(af.add(OUT, elsewhere, np.float32([1, 1]), False), [2, 3], "f4")
    call("afcl_delete_device_context", device, context)
    assert (af.get_device(c_int), af.get_device_count(c_int)) == (0, count)
    assert driver.clReleaseContext(context) == 0


@opencl_only
def test_the_cpp_method_for_a_cl_mem_locks_the_array():
    method, values = library["_ZNK2af5array6deviceIP7_cl_memEEPT_v"], array(np.float32([1, 2]))
    method.restype = ctypes.POINTER(c_void_p)
    holder = method(byref(values))
    same(copy(c_void_p(holder[0]), np.empty(2, "f4"), False), [1, 2], "f4")
    assert af.is_locked_array(c_bool, values)
    af.unlock_array(values)
    af.free_host(holder)


def run_on_cpu_library(backend, program):
    opening = f"import os, abi\nfrom abi import *\nos.environ['WEFT_BACKEND'] = '{backend}'\n"
    return subprocess.run(
        [sys.executable, "-B", "-c", opening + program],
        cwd=os.path.dirname(__file__),
        env={**os.environ, "WEFT_BACKEND": "cpu"},
        capture_output=True,
        text=True,
    )


@opencl_only
def test_the_cpu_library_runs_the_backend_that_the_settings_name():
    printed = run_on_cpu_library("opencl", "af.info(); print(af.sum(OUT, np.ones(7), 0))").stdout
    assert "[0] opencl: " in printed and "[7.]" in printed


@pytest.mark.skipif(BACKEND != "cpu", reason="it is about the CPU library")
def test_a_bad_setting_is_named_by_the_first_call():
    finished = run_on_cpu_library("nonesuch", "assert af.get_device_count(ctypes.c_int) == 1; array([1.0])")
    assert "af_create_array" in finished.stderr and "nonesuch" in finished.stderr.splitlines()[-1]


@pytest.mark.skipif(BACKEND != "cpu", reason="it is about the CPU library")
def test_every_function_survives_null_arguments():
    names = subprocess.run(
        ["nm", "-D", "--defined-only", "-j", PATH], capture_output=True, text=True, check=True
    ).stdout.split()
    assert len(names) > 480 and all(name.startswith("af_") for name in names)
    names.remove("af_make_seq")  # It returns a struct, through a pointer that the caller hides among the arguments.
    calls = (f"print('{name}', flush=True); library.{name}(*[None] * 16)" for name in names)
    program = "\n".join(["os.environ['AF_DISABLE_GRAPHICS'] = '1'", *calls])
    finished = run_on_cpu_library("cpu", program)
    assert finished.returncode == 0, finished.stdout.split()[-1]
