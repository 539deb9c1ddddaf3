# A clean run under a sanitizer or the simulator counts only if that tool does report a fault.
add_executable(misuse misuse.c)
set_target_properties(misuse PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(misuse PRIVATE weft Threads::Threads)

# A sanitizer cannot see into the machine code that the CPU plugin writes, so the compiled loops must meet the fault.
function(weft_expect_report sanitizer fault report)
  if(WEFT_SANITIZE MATCHES ${sanitizer})
    weft_add_test(sanitizers.${fault} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_JIT=off
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reports.sh $<TARGET_FILE:misuse> ${fault} ${report})
  endif()
endfunction()

weft_expect_report(address overflow "AddressSanitizer: heap-buffer-overflow .*runtime/")
weft_expect_report(address short_loan "AddressSanitizer: heap-buffer-overflow")
weft_expect_report(address leak "LeakSanitizer: detected memory leaks")
weft_expect_report(undefined misalignment "runtime/.*runtime error: load of misaligned address")
weft_expect_report(thread race "ThreadSanitizer: data race")

if(TARGET weft-opencl AND TARGET weft_cli)
  set(simulate ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh $<TARGET_FILE:weft_cli> $<TARGET_FILE:misuse>)
  weft_add_test(oclgrind COMMAND ${simulate})
  weft_add_test(oclgrind.sample COMMAND ${simulate} --filter layout,index,reduce,programs --shard 1/8)
  weft_add_test(oclgrind.loops COMMAND ${simulate} --run $<TARGET_FILE:test_gpu_loops> each_kernel_*)
  # The simulator lacks some of the instructions that its optimiser uses in this kernel.
  weft_add_test(oclgrind.interpreter ENVIRONMENT OCLGRIND_BUILD_OPTIONS=-cl-opt-disable
    COMMAND ${simulate} --run $<TARGET_FILE:test_gpu_interpreter> each_kind_*)
  foreach(schedule gpu cpu)
    weft_add_test(oclgrind.graphs.${schedule}_schedule ENVIRONMENT WEFT_OPENCL_SCHEDULE=${schedule}
      COMMAND ${simulate} --filter *fused_graph --seed 100 --graphs 12)
  endforeach()
endif()
