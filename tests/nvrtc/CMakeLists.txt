if(NOT TARGET weft-cuda OR NOT TARGET weft_cli)
  weft_add_test(nvrtc COMMAND sh -c "echo 'skipped: the cuda plugin was not built'; exit 77")
  return()
endif()

add_library(weft-rehearsal MODULE rehearsal.c ${PROJECT_SOURCE_DIR}/plugins/cuda/compiler.c)
set_target_properties(weft-rehearsal PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(weft-rehearsal PRIVATE CPU_PLUGIN="$<TARGET_FILE:weft-cpu>")
target_include_directories(weft-rehearsal SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE})
target_link_libraries(weft-rehearsal PRIVATE weft_kernels Threads::Threads ${CMAKE_DL_LIBS})

weft_add_test(nvrtc COMMAND $<TARGET_FILE:weft_cli> check --no-host --shard 1/4 $<TARGET_FILE:weft-rehearsal>)
