find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "libweft_mpi is left out: it needs MPI")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_mpi SHARED ${sources})
add_library(weft::mpi ALIAS weft_mpi)
set_target_properties(weft_mpi PROPERTIES ${WEFT_LIBRARY_VERSIONS})
target_include_directories(weft_mpi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_mpi PUBLIC weft MPI::MPI_C PRIVATE Threads::Threads)
