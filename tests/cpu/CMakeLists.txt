add_executable(test_cpu_machine machine.c ${PROJECT_SOURCE_DIR}/plugins/cpu/machine.c)
set_target_properties(test_cpu_machine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(test_cpu_machine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_cpu_machine PRIVATE PkgConfig::CMOCKA)
weft_add_test(cpu.machine COMMAND test_cpu_machine)

# The transforms shuffle lanes differently at each vector width. The default run has the widest.
weft_add_test(fft.cpu.baseline ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=baseline WEFT_CPU_THREADS=3 COMMAND test_fft)

add_executable(test_cpu_chains chains.c)
set_target_properties(test_cpu_chains PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_cpu_chains PRIVATE weft_test_support)
foreach(simd avx2 avx512)
  weft_add_test(cpu.chains.${simd} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=${simd} COMMAND test_cpu_chains)
endforeach()
