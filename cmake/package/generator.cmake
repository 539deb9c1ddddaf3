# CPack reads this once for each generator. Debian packages are a real install to /usr, with the configuration in /etc.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
endif()
