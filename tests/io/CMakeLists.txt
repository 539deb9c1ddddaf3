foreach(name npy_load npy_save format)
  add_executable(test_${name} ${name}.c)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_${name} PRIVATE weft_test_support)
endforeach()

weft_add_backend_test(io.npy_load test_npy_load)
weft_add_backend_test(io.format test_format)
weft_add_test(io.npy_save ENVIRONMENT WEFT_BACKEND=cpu COMMAND test_npy_save)
weft_add_test(io.german_locale ENVIRONMENT WEFT_BACKEND=cpu COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/in_german.sh
  $<TARGET_FILE:test_format> $<TARGET_FILE:test_npy_load> $<TARGET_FILE:test_npy_save>)
