weft_add_test(abi.symbols
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE_DIR:weft> ${PROJECT_VERSION})
if(WEFT_BUILD_TOOLS)
  weft_add_test(abi.promises
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/promises.py $<TARGET_FILE:weft_cli>)
endif()
weft_add_test(abi.nulls ENVIRONMENT WEFT_BACKEND=cpu
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/nulls.py $<TARGET_FILE:weft>)

add_executable(test_sizes sizes.c)
set_target_properties(test_sizes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_sizes PRIVATE weft_test_support)
weft_add_test(abi.sizes ENVIRONMENT WEFT_BACKEND=cpu COMMAND test_sizes)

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
