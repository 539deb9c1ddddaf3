find_package(OpenGL QUIET COMPONENTS OpenGL EGL OPTIONAL_COMPONENTS GLX)
if(NOT TARGET OpenGL::OpenGL OR NOT TARGET OpenGL::EGL)
  weft_add_test(opengl COMMAND sh -c "echo 'skipped: the headers of EGL and OpenGL were not found'; exit 77")
  return()
endif()

add_library(weft_test_opengl STATIC objects.c)
target_link_libraries(weft_test_opengl PUBLIC weft_test_support OpenGL::OpenGL OpenGL::EGL)

function(weft_add_opengl_program name)
  add_executable(test_opengl_${name} ${name}.c)
  set_target_properties(test_opengl_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_opengl_${name} PRIVATE weft_test_opengl ${ARGN})
endfunction()

foreach(name copies refusals)
  weft_add_opengl_program(${name})
  weft_add_backend_test(opengl.${name} test_opengl_${name})
  weft_add_test(opengl.${name}.old_version ENVIRONMENT WEFT_BACKEND=cpu MESA_GL_VERSION_OVERRIDE=3.3
    COMMAND test_opengl_${name})
endforeach()

# PoCL lacks cl_khr_gl_sharing, so a mock adds it.
if(TARGET weft-opencl)
  find_package(OpenCL QUIET)
  add_library(mock_sharing MODULE mock_sharing.c)
  set_target_properties(mock_sharing PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(mock_sharing PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(mock_sharing PRIVATE OpenCL::OpenCL OpenGL::OpenGL OpenGL::EGL ${CMAKE_DL_LIBS})
  set(mocked WEFT_BACKEND=opencl WEFT_OPENCL_SCHEDULE=gpu ${WEFT_QUICK_POCL})
  set(preload bash ${PROJECT_SOURCE_DIR}/tests/drivers/with_small_device.sh $<TARGET_FILE:mock_sharing>)
  foreach(name copies refusals)
    weft_add_test(opengl.${name}.mock_sharing ENVIRONMENT ${mocked} WEFT_TEST_GL_DIRECT=1
      COMMAND ${preload} $<TARGET_FILE:test_opengl_${name}>)
  endforeach()
  weft_add_test(opengl.copies.refused_context ENVIRONMENT ${mocked} MOCK_REFUSES_CONTEXT=1
    COMMAND ${preload} $<TARGET_FILE:test_opengl_copies>)
  if(TARGET weft-tampered-opencl)
    weft_add_test(check.extensions.mock_sharing ENVIRONMENT ${WEFT_QUICK_POCL}
      COMMAND ${preload} ${PROJECT_SOURCE_DIR}/tests/check/extensions.sh $<TARGET_FILE:weft_cli>
        $<TARGET_FILE:weft-tampered-opencl> opengl)
  endif()
endif()

if(TARGET ripple_tank)
  weft_add_opengl_program(ripple_tank)
  add_dependencies(test_opengl_ripple_tank ripple_tank)
  weft_add_backend_test(opengl.example OPTIMISED test_opengl_ripple_tank $<TARGET_FILE:ripple_tank>)
endif()

if(TARGET test_fragments)
  add_executable(test_opengl_docs ../docs/opengl.c)
  set_target_properties(test_opengl_docs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(test_opengl_docs PRIVATE ${PROJECT_BINARY_DIR}/tests/docs/blocks)
  target_link_libraries(test_opengl_docs PRIVATE weft_test_opengl)
  add_dependencies(test_opengl_docs test_fragments)
  weft_add_test(docs.opengl ENVIRONMENT WEFT_BACKEND=cpu COMMAND test_opengl_docs)
endif()

find_package(X11 QUIET)
find_program(WEFT_XVFB_RUN xvfb-run)
if(TARGET OpenGL::GLX AND X11_FOUND AND WEFT_XVFB_RUN)
  weft_add_opengl_program(glx OpenGL::GLX X11::X11)
  weft_add_test(opengl.glx ENVIRONMENT WEFT_BACKEND=cpu COMMAND ${WEFT_XVFB_RUN} -a $<TARGET_FILE:test_opengl_glx>)
else()
  weft_add_test(opengl.glx COMMAND sh -c "echo 'skipped: this needs the headers of GLX, and xvfb-run'; exit 77")
endif()

# ThreadSanitizer cannot see how llvmpipe's threads wait for each other, so it draws on the caller's.
if(WEFT_SANITIZE)
  get_property(tests DIRECTORY PROPERTY TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT LP_NUM_THREADS=0)
endif()
