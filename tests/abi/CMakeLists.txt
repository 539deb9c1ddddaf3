weft_add_test(abi.symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE:weft>)

# The example backend as its author would have built it on the day of ABI 1.0.
file(GLOB example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugin/*.c)
add_library(frozen_plugin MODULE ${example_sources})
set_target_properties(frozen_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME weft-frozen LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(frozen_plugin BEFORE PRIVATE frozen-1.0)
target_link_libraries(frozen_plugin PRIVATE weft::plugin)
if(WEFT_BUILD_TOOLS)
  weft_add_test(abi.frozen_plugin COMMAND weft_cli check $<TARGET_FILE:frozen_plugin>)
endif()

weft_add_test(abi.headers ENVIRONMENT WEFT_BACKEND=cpu CC=${CMAKE_C_COMPILER}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${PROJECT_SOURCE_DIR} $<TARGET_FILE_DIR:weft>)
