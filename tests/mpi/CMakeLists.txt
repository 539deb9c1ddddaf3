if(NOT TARGET weft::mpi OR NOT WEFT_BUILD_TOOLS)
  weft_add_test(mpi COMMAND sh -c "echo 'skipped: this needs MPI and the examples'; exit 77")
  return()
endif()

find_package(MPI REQUIRED QUIET COMPONENTS C)
add_executable(test_mpi collectives.c)
set_target_properties(test_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_mpi PRIVATE weft::mpi weft_test_support)

# A test's ranks alternate between cpu and its backend, but for cuda they run alone as well.
foreach(backend cpu opencl cuda)
  weft_add_test(mpi.${backend}
    ENVIRONMENT MPIRUN=${MPIEXEC_EXECUTABLE} WEFT_BUILD=${PROJECT_BINARY_DIR} WEFT_BACKEND=${backend} ${WEFT_QUICK_POCL}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_ranks.py -v)
  set_tests_properties(mpi.${backend} PROPERTIES RESOURCE_LOCK mpi)
endforeach()
