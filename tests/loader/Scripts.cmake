# Runs each test_NAME.py of the current folder, which may import harness.py, as the test FOLDER.NAME. ctest shows one
# with a case that could not run here as skipped.
function(weft_add_script_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${script})
    weft_add_test(${folder}.${name}
      ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR} WEFT_TEST_BUILD=${PROJECT_BINARY_DIR}
      COMMAND ${Python3_EXECUTABLE} -B ${script})
  endforeach()
endfunction()
