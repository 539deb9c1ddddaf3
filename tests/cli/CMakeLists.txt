if(WEFT_BUILD_TOOLS)
  include(../loader/Scripts.cmake)
  weft_add_script_tests()
endif()
