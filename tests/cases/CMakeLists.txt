# Inputs that have broken other array libraries. Most stand with their topic in backend/; these are the rest.
add_executable(test_reported reported.c)
add_executable(first_use first_use.c)
set_target_properties(test_reported first_use PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_reported PRIVATE weft_test_support)
target_link_libraries(first_use PRIVATE weft_test_support)
weft_add_backend_test(cases.reported test_reported)
weft_add_backend_test(cases.first_use
  bash ${CMAKE_CURRENT_SOURCE_DIR}/first_use.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
