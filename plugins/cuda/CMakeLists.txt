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
weft_add_plugin(cuda ${sources})
target_include_directories(weft-cuda SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE})
