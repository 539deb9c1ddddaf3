weft_add_test(docs.java ENVIRONMENT JAVA_HOME=${home}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/sums.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(docs.java PROPERTIES FIXTURES_REQUIRED java)
