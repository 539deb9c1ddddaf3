# These tests load a plugin and call its tables themselves, so they choose the exact programs and launches.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_extensions ${sources})
set_target_properties(test_extensions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(test_extensions PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_extensions PRIVATE weft_headers PkgConfig::CMOCKA ${CMAKE_DL_LIBS} m)

weft_add_test(extensions.cpu COMMAND test_extensions $<TARGET_FILE:weft-cpu> threads=3)
weft_add_test(extensions.interpreted.cpu COMMAND test_extensions $<TARGET_FILE:weft-cpu> jit=off blas=off)
# CLBlast is off, since on a device with large buffers the plugin takes products that it cannot promise at every offset.
if(TARGET weft-opencl)
  foreach(schedule gpu cpu)
    weft_add_test(extensions.${schedule}_schedule.opencl ENVIRONMENT ${WEFT_QUICK_POCL}
      COMMAND test_extensions $<TARGET_FILE:weft-opencl> schedule=${schedule} clblast=off)
  endforeach()
endif()
if(TARGET weft-cuda)
  weft_add_test(extensions.cuda COMMAND test_extensions $<TARGET_FILE:weft-cuda> interpreter=off)
endif()
