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
if(WEFT_BUILD_TOOLS)
  add_subdirectory(cli)
endif()
