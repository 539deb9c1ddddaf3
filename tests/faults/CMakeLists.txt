add_library(weft_faults OBJECT faults.c heap.c)
target_link_libraries(weft_faults PUBLIC weft_test_support ${CMAKE_DL_LIBS})
target_compile_options(weft_faults PRIVATE -fno-sanitize=all -fno-builtin)
target_compile_definitions(weft_faults PUBLIC FLAKY_PLUGIN="$<TARGET_FILE:weft-flaky>")

add_library(weft-flaky MODULE flaky.c)
set_target_properties(weft-flaky PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weft-flaky PRIVATE CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
target_link_libraries(weft-flaky PRIVATE weft_kernels)

# add_fault_program(NAME [SOURCE...]) builds faults_NAME from NAME.c, with all that faults.h declares.
function(add_fault_program name)
  add_executable(faults_${name} ${name}.c ${ARGN})
  set_target_properties(faults_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} ENABLE_EXPORTS ON)
  target_link_libraries(faults_${name} PRIVATE weft_faults)
  add_dependencies(faults_${name} weft-flaky)
endfunction()

add_fault_program(sweep programs.c programs_interop.c)
weft_add_backend_test(faults.sweep faults_sweep backend)
weft_add_test(faults.sweep.like_a_gpu COMMAND faults_sweep gpu)
weft_add_test(faults.sweep.minimal COMMAND faults_sweep minimal)
