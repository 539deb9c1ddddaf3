add_executable(test_cpu_machine machine.c ${PROJECT_SOURCE_DIR}/platform/linux/machine.c)
set_target_properties(test_cpu_machine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(test_cpu_machine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_cpu_machine PRIVATE PkgConfig::CMOCKA)
weft_add_test(cpu.machine COMMAND test_cpu_machine)

# The transforms shuffle lanes differently at each vector width. The default run has the widest.
weft_add_test(fft.cpu.baseline ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=baseline WEFT_CPU_THREADS=3 COMMAND test_fft)

foreach(name chains rows division integers)
  add_executable(test_cpu_${name} ${name}.c)
  set_target_properties(test_cpu_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_cpu_${name} PRIVATE weft_test_support)
  foreach(simd avx2 avx512)
    weft_add_test(cpu.${name}.${simd} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=${simd} COMMAND test_cpu_${name})
  endforeach()
endforeach()

add_executable(test_cpu_products products.c)
set_target_properties(test_cpu_products PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_cpu_products PRIVATE weft_test_support m)
foreach(simd baseline avx2 avx512)
  weft_add_test(cpu.products.${simd} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=${simd} WEFT_CPU_BLAS=off
    COMMAND test_cpu_products)
endforeach()

add_executable(test_cpu_loops loops.c)
set_target_properties(test_cpu_loops PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_cpu_loops PRIVATE weft_test_support)
foreach(jit on off)
  weft_add_test(cpu.loops.jit_${jit} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_JIT=${jit} COMMAND test_cpu_loops)
endforeach()

# Debian's builds of the BLAS and LAPACK, each in a folder of its own. A test is skipped if its build is not installed.
set(folder /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
foreach(name results process)
  add_executable(test_cpu_library_${name} library_${name}.c library_work.c)
  set_target_properties(test_cpu_library_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_cpu_library_${name} PRIVATE weft_test_support Threads::Threads ${CMAKE_DL_LIBS} m)
  foreach(build pthread serial openmp)
    set(file ${folder}/openblas-${build}/libopenblas.so.0)
    weft_add_test(cpu.library_${name}.${build} COMMAND test_cpu_library_${name}
      ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_THREADS=3 WEFT_CPU_BLAS=${file} WEFT_CPU_LAPACK=${file})
  endforeach()
endforeach()
# The reference LAPACK calls whichever libblas.so.3 it finds.
weft_add_test(cpu.library_results.reference COMMAND test_cpu_library_results
  ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_THREADS=3 WEFT_CPU_BLAS=${folder}/blas/libblas.so.3
    WEFT_CPU_LAPACK=${folder}/lapack/liblapack.so.3)
set_property(TEST cpu.library_results.reference PROPERTY
  ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${folder}/blas)

add_library(marked_blas MODULE marked_blas.c)
set_target_properties(marked_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
