# Settings are read once in a process, so these tests, and those in config/ and cli/, start a process for each case.

# weft_add_stub(NAME DEFINITION...) builds stub.c as stubs/NAME.so.
function(weft_add_stub name)
  add_library(stub_${name} MODULE stub.c)
  set_target_properties(stub_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stubs SKIP_BUILD_RPATH ON)
  target_compile_definitions(stub_${name} PRIVATE ${ARGN})
  target_link_libraries(stub_${name} PRIVATE weft_headers)
  add_dependencies(probe stub_${name})
endfunction()

# A setuid program ignores $ORIGIN in its search path.
add_executable(probe probe.c)
set_target_properties(probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_RPATH_USE_ORIGIN OFF)
target_link_libraries(probe PRIVATE weft Threads::Threads)

weft_add_stub(good)
weft_add_stub(forkable STUB_SURVIVES_FORK)
weft_add_stub(no_gpu STUB_DEVICES=1)
weft_add_stub(no_device STUB_DEVICES=0)
weft_add_stub(no_entry STUB_NO_ENTRY)
weft_add_stub(other_major STUB_MAJOR=2)
weft_add_stub(null_slot STUB_NULL_SLOT)
weft_add_stub(shorter "STUB_SIZE=offsetof(weft_plugin,call)")
weft_add_stub(too_short "STUB_SIZE=offsetof(weft_plugin,sync)")
weft_add_stub(longer STUB_LONGER)
weft_add_stub(needs_library STUB_NEEDS_LIBRARY)
add_library(stub_vendor SHARED vendor.c)
set_target_properties(stub_vendor PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vendor)
target_link_libraries(stub_needs_library PRIVATE stub_vendor)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_library(mock_platform MODULE mock_platform.c)
  set_target_properties(mock_platform PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stubs)
  target_include_directories(mock_platform SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  add_dependencies(probe mock_platform)
endif()

include(Scripts.cmake)
weft_add_script_tests()
