# Only headers are needed: the driver and every library are opened at run time.
find_path(WEFT_CUDA_INCLUDE nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include
  DOC "The CUDA toolkit's headers")
if(NOT WEFT_CUDA_INCLUDE)
  message(STATUS "The cuda plugin is left out: no CUDA toolkit (CUDAToolkit_ROOT can name one)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(EXISTS ${WEFT_CUDA_INCLUDE}/cusolverDn.h)
  file(STRINGS ${WEFT_CUDA_INCLUDE}/cusolverDn.h has_solver REGEX cusolverDnXsyevBatched)
endif()
if(has_solver)
  add_compile_definitions(CUDA_SOLVER)
else()
  message(STATUS "The cuda plugin will not use cuSOLVER: the toolkit's cuSOLVER is absent or before 11.7.1")
  list(FILTER sources EXCLUDE REGEX "/(linalg|solver)\\.c$")
endif()
weft_add_plugin(cuda ${sources})
add_subdirectory(prebuild)
target_link_libraries(weft-cuda PRIVATE weft_cuda_prebuilt)
target_include_directories(weft-cuda SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE})
