find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  message(STATUS "The opencl plugin is left out: no OpenCL headers and loader (Debian: ocl-icd-opencl-dev)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_plugin(opencl ${sources})
target_link_libraries(weft-opencl PRIVATE OpenCL::OpenCL)
