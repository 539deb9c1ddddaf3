# What drivers and their compilers do to a program, and to its kernels.

set(WEFT_TEST_POCL7 ${PROJECT_BINARY_DIR}/pocl7 CACHE PATH
  "The prefix of a PoCL 7 installation; the tests that need it skip if it is absent")

add_executable(guest guest.c)
target_link_libraries(guest PRIVATE weft Threads::Threads)
set_target_properties(guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(name miscompiled sub_device large_factors)
  add_executable(test_${name} ${name}.c)
  target_link_libraries(test_${name} PRIVATE weft_test_support)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

set(harness PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/loader WEFT_TEST_BUILD=${PROJECT_BINARY_DIR})
set(signals ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/signals.py)
foreach(backend cpu opencl cuda)
  weft_add_test(drivers.signals.${backend} ENVIRONMENT WEFT_BACKEND=${backend} ${WEFT_QUICK_POCL} ${harness}
    COMMAND ${signals})
endforeach()

weft_add_test(drivers.miscompiled.opencl ENVIRONMENT WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=gpu ${WEFT_QUICK_POCL}
  COMMAND test_miscompiled)
weft_add_test(drivers.miscompiled.cuda ENVIRONMENT WEFT_BACKEND=cuda COMMAND test_miscompiled)
weft_add_test(drivers.large_factors.cuda ENVIRONMENT WEFT_BACKEND=cuda COMMAND test_large_factors)
weft_add_test(drivers.sub_device.opencl ENVIRONMENT WEFT_BACKEND=opencl ${WEFT_QUICK_POCL} COMMAND test_sub_device)

# PoCL 7 runs with optimisation, as it does for users, since its mistakes show only then.
set(with_pocl7 bash ${CMAKE_CURRENT_SOURCE_DIR}/with_pocl7.sh ${WEFT_TEST_POCL7})
weft_add_test(drivers.pocl7.signals.opencl ENVIRONMENT WEFT_BACKEND=opencl ${harness} COMMAND ${with_pocl7} ${signals})
weft_add_test(drivers.pocl7.miscompiled.opencl ENVIRONMENT WEFT_BACKEND=opencl
  COMMAND ${with_pocl7} $<TARGET_FILE:test_miscompiled> a_*)
# With its faulty optimisation forced on, VkFFT's plans fail their check.
weft_add_test(drivers.pocl7.wrong_plans.opencl
  ENVIRONMENT WEFT_BACKEND=opencl POCL_PREGION_VALUE_REMAT=1 POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/pocl-faulty
  COMMAND ${with_pocl7} $<TARGET_FILE:test_miscompiled> a_transform_*)
