# Counts the lines that run in runtime/ and kernels/, for scripts/coverage. The plugins' own loops are left as they are:
# counters would keep them from being vectorised, and the tests from ending in good time.
foreach(target weft weft_kernels)
  target_compile_options(${target} PRIVATE --coverage -fprofile-update=atomic -O0)
endforeach()
target_link_options(weft_kernels INTERFACE --coverage)

# These test the built files, or link the kit without the counters' library.
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
  "set(CTEST_CUSTOM_TESTS_IGNORE abi.symbols docs.installed install.packages install.relocated install.subproject)\n")
