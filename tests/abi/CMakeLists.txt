weft_add_test(abi.symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE:weft>)
weft_add_test(abi.baseline ENVIRONMENT CC=${CMAKE_C_COMPILER}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/baseline.sh $<TARGET_FILE:weft> ${PROJECT_SOURCE_DIR})

# The example backend as its author would have built it on the day of each version of the plugin ABI.
file(GLOB example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugin/*.c)
file(GLOB versions CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} frozen-*)
foreach(frozen ${versions})
  add_library(${frozen} MODULE ${example_sources})
  set_target_properties(${frozen} PROPERTIES PREFIX weft- LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${frozen} BEFORE PRIVATE ${frozen})
  target_link_libraries(${frozen} PRIVATE weft::plugin)
  if(WEFT_BUILD_TOOLS)
    weft_add_test(abi.${frozen} COMMAND weft_cli check $<TARGET_FILE:${frozen}>)
  endif()
endforeach()

weft_add_test(abi.headers ENVIRONMENT WEFT_BACKEND=cpu CC=${CMAKE_C_COMPILER}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${PROJECT_SOURCE_DIR} $<TARGET_FILE_DIR:weft>)
