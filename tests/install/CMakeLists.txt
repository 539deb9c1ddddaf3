if(NOT WEFT_BUILD_TOOLS)
  return()
endif()
foreach(name relocated packages subproject reconfigured)
  weft_add_test(install.${name} ENVIRONMENT CC=${CMAKE_C_COMPILER}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()
# Both write the build tree's install manifests. They also copy the jar, which java.build may be making.
set_tests_properties(install.relocated install.packages PROPERTIES RESOURCE_LOCK install_manifest FIXTURES_REQUIRED java)
