if(WEFT_BUILD_TOOLS)
  set(testers bash ${CMAKE_CURRENT_SOURCE_DIR}/testers.sh $<TARGET_FILE:weft_cblas> $<TARGET_FILE:weft_cli>)
  weft_add_test(cblas.testers.cpu ENVIRONMENT WEFT_BACKEND=cpu COMMAND ${testers})
  weft_add_test(cblas.testers.composed ENVIRONMENT WEFT_BACKEND=cpu WEFT_CPU_BLAS=off COMMAND ${testers} s2 z2 s3 z3)
  foreach(backend opencl cuda)
    weft_add_test(cblas.testers.${backend} ENVIRONMENT WEFT_BACKEND=${backend} WEFT_OPENCL_SCHEDULE=gpu
      COMMAND ${testers} s1)
  endforeach()
endif()
