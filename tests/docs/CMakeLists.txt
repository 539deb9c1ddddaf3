# The code in the README and the docs is run as it stands there: pages.py writes each block to a file for these tests.
# python/ and java/ are added by those bindings, if they are built.
if(NOT WEFT_BUILD_TOOLS)
  return()
endif()

set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT blocks.stamp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/pages.py ${blocks}
  COMMAND ${CMAKE_COMMAND} -E touch blocks.stamp
  DEPENDS ${pages} pages.py
  COMMENT "Extracting the code in the docs" VERBATIM)

add_executable(test_fragments fragments.c blocks.stamp)
set_source_files_properties(fragments.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/blocks.stamp)
set_target_properties(test_fragments PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(test_fragments PRIVATE ${blocks})
target_link_libraries(test_fragments PRIVATE weft_test_support)
weft_add_test(docs.fragments ENVIRONMENT WEFT_BACKEND=cpu COMMAND test_fragments)
set_tests_properties(docs.fragments PROPERTIES WORKING_DIRECTORY ${blocks})

weft_add_test(docs.pages COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py -v)

foreach(name installed checking mpi)
  weft_add_test(docs.${name} ENVIRONMENT ${WEFT_QUICK_POCL}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(docs.installed PROPERTIES RESOURCE_LOCK install_manifest)
set_tests_properties(docs.mpi PROPERTIES RESOURCE_LOCK "install_manifest;mpi")
