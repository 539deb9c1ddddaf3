cmake_minimum_required(VERSION 3.22)
project(ranks LANGUAGES C)

find_package(weft 1.0 REQUIRED COMPONENTS mpi)
add_executable(heat_mpi ../../../examples/heat_mpi.c)
target_link_libraries(heat_mpi PRIVATE weft::mpi)
