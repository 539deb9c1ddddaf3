if(NOT TARGET weft_cli)
  return()
endif()

add_executable(check_backend check_backend.c)
set_target_properties(check_backend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(check_backend PRIVATE weft_test_support)
set(weft $<TARGET_FILE:weft_cli>)

weft_add_backend_test(check check_backend ${weft})
foreach(simd baseline avx2 avx512)
  weft_add_test(check.cpu.${simd} ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_SIMD=${simd} COMMAND check_backend ${weft})
endforeach()
weft_add_test(check.cpu.without_jit ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_JIT=off COMMAND check_backend ${weft})
# With many threads, the arrays of the loops fit in their caches and the sequences are declined.
weft_add_test(check.cpu.sequences ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_THREADS=2
  COMMAND check_backend ${weft} --filter loops)
weft_add_test(check.opencl.cpu_schedule ENVIRONMENT WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=cpu
  COMMAND check_backend ${weft} --filter layout/add/f32,sum/f32/*-guarded,softmax,nearest_centre,stencil)
weft_add_test(check.interpreter.cuda ENVIRONMENT WEFT_BACKEND=cuda WEFT_CUDA_INTERPRETER=always
  COMMAND check_backend ${weft} --filter layout,index,reduce,programs,steps,graphs)

# add_wrapper(TARGET NAME FOLDER DEFINITION) builds NAME.c as the plugin FOLDER/weft-NAME.so.
function(add_wrapper target name folder definition)
  add_library(${target} MODULE ${name}.c)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME weft-${name}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_compile_definitions(${target} PRIVATE ${definition})
  target_link_libraries(${target} PRIVATE weft_kernels)
endfunction()

add_wrapper(weft-spoilt spoilt "" CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
add_wrapper(weft-narrow narrow "" CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
add_wrapper(weft-epilogues epilogues "" CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
add_wrapper(weft-tardy tardy "" CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
foreach(inner cpu opencl)
  if(TARGET weft-${inner})
    add_wrapper(weft-tampered-${inner} tampered ${inner} INNER_PLUGIN="$<TARGET_FILE:weft-${inner}>")
    weft_add_test(check.extensions.${inner} ENVIRONMENT ${WEFT_QUICK_POCL}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/extensions.sh ${weft} $<TARGET_FILE:weft-tampered-${inner}> ${inner})
  endif()
endforeach()

weft_add_test(check.passed_settings
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/passed_settings.sh ${weft} $<TARGET_FILE:weft-tampered-cpu>)
weft_add_test(check.narrow COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/narrow.sh ${weft} $<TARGET_FILE:weft-narrow>)
weft_add_test(check.epilogues COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/epilogues.sh ${weft} $<TARGET_FILE:weft-epilogues>)
add_executable(test_epilogues epilogue_formulas.c)
set_target_properties(test_epilogues PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_epilogues PRIVATE weft_test_support)
weft_add_test(epilogues.wrapper ENVIRONMENT WEFT_BACKEND=epilogues WEFT_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}
  COMMAND test_epilogues)
weft_add_test(epilogues.cuda ENVIRONMENT WEFT_BACKEND=cuda COMMAND test_epilogues)
add_executable(test_unfinished unfinished.c)
set_target_properties(test_unfinished PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_unfinished PRIVATE weft_test_support)
weft_add_test(unfinished.wrapper ENVIRONMENT WEFT_BACKEND=tardy WEFT_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}
  COMMAND test_unfinished)
weft_add_test(unfinished.cpu ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_THREADS=2 COMMAND test_unfinished)
weft_add_test(check.planted COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted.sh ${weft} $<TARGET_FILE:weft-spoilt>)
weft_add_test(check.options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/options.sh ${weft})

# Random graphs beyond those of the quick mode. Where each is compiled, there is time for few.
set(graphs check_backend ${weft} --filter graphs --seed 100 --graphs)
weft_add_test(graphs.cpu ENVIRONMENT WEFT_BACKEND=cpu COMMAND ${graphs} 400)
weft_add_test(graphs.small.cpu ENVIRONMENT WEFT_BACKEND=cpu
  COMMAND check_backend ${weft} --filter *fused_graph --seed 500 --graphs 2600)
weft_add_test(graphs.opencl ENVIRONMENT WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=gpu ${WEFT_QUICK_POCL}
  COMMAND ${graphs} 12)
weft_add_test(graphs.cuda ENVIRONMENT WEFT_BACKEND=cuda COMMAND ${graphs} 48)
