cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 LANGUAGES C DESCRIPTION "An array runtime with fused kernels and pluggable backends")

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_TOOLS "Build the weft command and the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_PYTHON "Build the Python module if Python's headers are found" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Settings.cmake)

add_subdirectory(kernels)
add_subdirectory(runtime)
add_subdirectory(plugins)

get_property(WEFT_PLUGINS GLOBAL PROPERTY WEFT_PLUGINS)
add_custom_target(weft_plugins)
add_dependencies(weft_plugins ${WEFT_PLUGINS})
if(NOT PROJECT_IS_TOP_LEVEL)
  # No target links a plugin, so a project that builds only its own program would get no backend to run it on.
  add_dependencies(weft weft_plugins)
endif()

if(WEFT_BUILD_TOOLS)
  add_subdirectory(cli)
  add_subdirectory(examples)
endif()
if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WEFT_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
