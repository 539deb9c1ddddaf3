file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_programs ${sources} ${PROJECT_SOURCE_DIR}/cli/check/oracle/scratch.c)
set_target_properties(test_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(test_programs PRIVATE weft_test_support)
weft_add_backend_test(programs test_programs)

# Their loops are too short for the GPU layer to compile its loop kernels unasked.
foreach(mode always tiled)
  weft_add_test(programs.${mode}.cuda ENVIRONMENT WEFT_BACKEND=cuda WEFT_CUDA_SEQUENCES=${mode} COMMAND test_programs)
endforeach()
weft_add_test(programs.always.opencl
  ENVIRONMENT WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=gpu WEFT_OPENCL_SEQUENCES=always ${WEFT_QUICK_POCL}
  COMMAND test_programs)
# With nothing on disk, each program goes from the interpreter kernel to its own whenever the compile ends.
weft_add_test(programs.cold.cuda ENVIRONMENT WEFT_BACKEND=cuda WEFT_CUDA_INTERPRETER=auto WEFT_CACHE_DIR=off
  COMMAND test_programs)
