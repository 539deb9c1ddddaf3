# A backend of its own, built against an installed Weft:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(weft-example LANGUAGES C)

find_package(weft 1.0 REQUIRED)

add_library(weft-example MODULE device.c program.c calls.c)
set_target_properties(weft-example PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(weft-example PRIVATE weft::plugin)

install(TARGETS weft-example DESTINATION ${weft_PLUGIN_DIR})
