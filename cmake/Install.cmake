# The installed tree. Every path in it is relative to its own place, so it may be moved.
# Components: runtime, development, mpi, arrayfire, java, and one for each plugin.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(WEFT_PLUGIN_DIR ${CMAKE_INSTALL_LIBDIR}/weft)
if(WIN32) # There the library is beside the programs.
  set(WEFT_PLUGIN_DIR ${CMAKE_INSTALL_BINDIR}/weft)
endif()
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
# Under a folder of their own, so that "kernels/..." is not a name in everyone's include path.
set(kit_dir ${CMAKE_INSTALL_INCLUDEDIR}/weft/plugin-kit)

# All that a plugin links. It leaves libweft out, which a plugin must not depend on.
add_library(weft_plugin INTERFACE)
add_library(weft::plugin ALIAS weft_plugin)
target_link_libraries(weft_plugin INTERFACE weft_kernels)
target_compile_options(weft_plugin INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off>)

target_compile_features(weft_headers INTERFACE c_std_11)
target_include_directories(weft_headers INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(weft_kernels INTERFACE $<INSTALL_INTERFACE:${kit_dir}>)
foreach(name headers kernels plugin)
  set_target_properties(weft_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()

install(TARGETS weft weft_headers weft_kernels weft_plugin EXPORT weft
  RUNTIME COMPONENT runtime
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  ARCHIVE COMPONENT development)

set_target_properties(weft_cblas PROPERTIES EXPORT_NAME cblas INSTALL_RPATH $ORIGIN)
install(TARGETS weft_cblas EXPORT weft RUNTIME COMPONENT runtime LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  ARCHIVE COMPONENT development)

# In a folder of their own, so that they shadow no ArrayFire unless a program's path asks for them.
if(TARGET weft_arrayfire)
  set(WEFT_ARRAYFIRE_COMPONENT arrayfire)
  install(TARGETS afcpu afopencl afcuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft-arrayfire COMPONENT arrayfire)
endif()

# A component and an export of its own, so that nothing else needs MPI.
if(TARGET weft_mpi)
  set(WEFT_MPI_COMPONENT mpi)
  set_target_properties(weft_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN)
  install(TARGETS weft_mpi EXPORT weft-mpi LIBRARY COMPONENT mpi)
  install(DIRECTORY bindings/mpi/include/ TYPE INCLUDE COMPONENT mpi)
  install(EXPORT weft-mpi NAMESPACE weft:: FILE weft-mpi-targets.cmake DESTINATION ${package_dir} COMPONENT mpi)
endif()

list(TRANSFORM WEFT_PLUGINS REPLACE "^weft-" "" OUTPUT_VARIABLE WEFT_BACKENDS)
foreach(backend ${WEFT_BACKENDS})
  install(TARGETS weft-${backend} LIBRARY DESTINATION ${WEFT_PLUGIN_DIR} COMPONENT ${backend})
endforeach()

if(WEFT_BUILD_TOOLS AND NOT SKBUILD)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(weft_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS weft_cli RUNTIME COMPONENT runtime)
endif()

# The jar is optional, since it is part of `all` only where Maven needs no network.
if(TARGET weft_java)
  set(WEFT_JAVA_COMPONENT java)
  install(FILES ${PROJECT_BINARY_DIR}/java/weft.jar DESTINATION ${CMAKE_INSTALL_DATADIR}/java COMPONENT java OPTIONAL)
endif()

# All that `cmake --install` copies, without the tests and the examples' programs.
add_custom_target(weft_installable)
foreach(target weft_plugins weft_cblas weft_mpi weft_arrayfire weft_cli weft_java)
  if(TARGET ${target})
    add_dependencies(weft_installable ${target})
  endif()
endforeach()

configure_file(cmake/package/install-configuration.cmake.in install-configuration.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install-configuration.cmake COMPONENT runtime)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT runtime)
# The pages link to the examples and the sample settings.
install(DIRECTORY docs conf examples TYPE DOC COMPONENT runtime PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
if(WEFT_NOTICES)
  install(DIRECTORY ${WEFT_NOTICES}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices COMPONENT runtime)
endif()

install(DIRECTORY runtime/include/ kernels/include/ bindings/cpp/include/ TYPE INCLUDE COMPONENT development)
install(DIRECTORY plugins/kit DESTINATION ${kit_dir}/plugins COMPONENT development PATTERN *.c EXCLUDE)
install(DIRECTORY kernels platform DESTINATION ${kit_dir} COMPONENT development
  PATTERN include EXCLUDE PATTERN CMakeLists.txt EXCLUDE PATTERN *.c EXCLUDE)

configure_package_config_file(cmake/package/weft-config.cmake.in package/weft-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS WEFT_PLUGIN_DIR)
write_basic_package_version_file(package/weft-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT weft NAMESPACE weft:: FILE weft-targets.cmake DESTINATION ${package_dir} COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/package/weft-config.cmake ${PROJECT_BINARY_DIR}/package/weft-config-version.cmake
  DESTINATION ${package_dir} COMPONENT development)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name weft weft-plugin)
  configure_file(cmake/package/${name}.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
    COMPONENT development)
endforeach()
