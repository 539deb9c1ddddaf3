add_executable(costs ${PROJECT_SOURCE_DIR}/bench/costs.c ${PROJECT_SOURCE_DIR}/bench/cost_loops.c)
set_target_properties(costs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(costs PRIVATE weft)
weft_add_test(bench.costs ENVIRONMENT WEFT_BACKEND=cpu COMMAND costs 10)

if(NOT WEFT_BUILD_TOOLS)
  return()
endif()
weft_add_backend_test(bench.right OPTIMISED bash ${CMAKE_CURRENT_SOURCE_DIR}/right.sh $<TARGET_FILE:weft_cli>)

set(example ${PROJECT_SOURCE_DIR}/examples/plugin)
add_library(garbling_plugin MODULE garbling.c ${example}/program.c ${example}/calls.c)
set_target_properties(garbling_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME weft-garbling LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(garbling_plugin PRIVATE weft::plugin)
weft_add_test(bench.wrong ENVIRONMENT WEFT_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/wrong.sh $<TARGET_FILE:weft_cli>)
