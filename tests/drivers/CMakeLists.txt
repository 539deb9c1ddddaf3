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

# A sanitizer may leave its allocator locked in the child of a process with threads.
if(NOT WEFT_SANITIZE)
  add_library(slow_library MODULE slow_library.c)
  set_target_properties(slow_library PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(test_forks forks.c)
  target_link_libraries(test_forks PRIVATE weft_test_support)
  target_compile_definitions(test_forks PRIVATE "SLOW_LIBRARY=\"$<TARGET_FILE:slow_library>\"")
  set_target_properties(test_forks PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_forks slow_library)
  weft_add_test(drivers.forks.opencl ENVIRONMENT WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=gpu ${WEFT_QUICK_POCL}
    COMMAND test_forks)
  weft_add_test(drivers.forks.cuda ENVIRONMENT WEFT_BACKEND=cuda COMMAND test_forks)
endif()

# PoCL 7 runs with optimisation, as it does for users, since its mistakes show only then.
set(with_pocl7 bash ${CMAKE_CURRENT_SOURCE_DIR}/with_pocl7.sh ${WEFT_TEST_POCL7})
weft_add_test(drivers.pocl7.signals.opencl ENVIRONMENT WEFT_BACKEND=opencl ${harness} COMMAND ${with_pocl7} ${signals})
weft_add_test(drivers.pocl7.miscompiled.opencl ENVIRONMENT WEFT_BACKEND=opencl
  COMMAND ${with_pocl7} $<TARGET_FILE:test_miscompiled> a_*)
# With its faulty optimisation forced on, VkFFT's plans fail their check.
weft_add_test(drivers.pocl7.wrong_plans.opencl
  ENVIRONMENT WEFT_BACKEND=opencl POCL_PREGION_VALUE_REMAT=1 POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/pocl-faulty
  COMMAND ${with_pocl7} $<TARGET_FILE:test_miscompiled> a_transform_*)

# Devices with small limits. The cases of `weft check` run in Oclgrind, which also sees a stray access to local memory.
if(TARGET weft-opencl AND TARGET weft_cli)
  find_package(OpenCL QUIET)
  foreach(name small_device refusing_clblast)
    add_library(${name} MODULE ${name}.c)
    set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  endforeach()
  set(small bash ${CMAKE_CURRENT_SOURCE_DIR}/with_small_device.sh $<TARGET_FILE:small_device>)
  set(simulate ${PROJECT_SOURCE_DIR}/tests/sanitizers/oclgrind.sh $<TARGET_FILE:weft_cli> $<TARGET_FILE:misuse>
    --run ${small})
  set(check $<TARGET_FILE:weft_cli> check opencl --no-host --filter)

  set(calls cumulative_sum/f32/*/5x257,cumulative_prod/c64,sort/f32/*/5x257,argsort/f32/*/4097,scatter_add/f32/*/5x257)
  set(programs softmax/*/*/130x256,argmax/f32/axes0-distinct-stored/256x68,sum/f32/*-guarded/20011x3,stencil)
  weft_add_test(oclgrind.small.memory ENVIRONMENT SMALL_LOCAL=4096 SMALL_WITHOUT_F64=1
    COMMAND ${simulate} ${check} ${calls},${programs})
  weft_add_test(oclgrind.small.device ENVIRONMENT SMALL_GROUP=4 SMALL_LOCAL=2048 SMALL_LOCAL_ADDED=256
    COMMAND ${simulate} ${check} bincount/u32/3-bins,cumulative_max/f32/*/5x257 --full)
  weft_add_test(oclgrind.small.kernels ENVIRONMENT SMALL_KERNEL_GROUP=24
    COMMAND ${simulate} ${check} ${calls},${programs},stencil_with_edges)
  weft_add_test(oclgrind.small.loops ENVIRONMENT SMALL_KERNEL_GROUP=32 SMALL_LOCAL=4096
    COMMAND ${simulate} $<TARGET_FILE:test_gpu_loops> each_kernel_*)

  add_executable(test_refused_library refused_library.c)
  target_link_libraries(test_refused_library PRIVATE weft_test_support)
  set_target_properties(test_refused_library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(refusing WEFT_BACKEND=opencl WEFT_FALLBACK=allow WEFT_OPENCL_CLBLAST=$<TARGET_FILE:refusing_clblast>
    ${WEFT_QUICK_POCL})
  weft_add_test(drivers.refused_library.opencl ENVIRONMENT ${refusing} COMMAND test_refused_library a_refused_*)
  weft_add_test(drivers.refused_plan.opencl ENVIRONMENT WEFT_BACKEND=opencl SMALL_KERNEL_GROUP=2 ${WEFT_QUICK_POCL}
    COMMAND ${small} $<TARGET_FILE:test_refused_library> a_transform_*)
  weft_add_test(drivers.small_for_library.opencl ENVIRONMENT ${refusing} SMALL_LOCAL=16384
    COMMAND ${small} $<TARGET_FILE:test_refused_library> a_small_*)
endif()
