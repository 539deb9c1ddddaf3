# A user's project, which gets Weft from a git URL, from a folder, or else from an installed tree.
cmake_minimum_required(VERSION 3.22)
project(application LANGUAGES C)

if(WEFT_URL)
  include($ENV{BUILD}/tests/docs/blocks/installing-2.cmake) # FetchContent, as the manual has it
elseif(WEFT_FOLDER)
  add_subdirectory(${WEFT_FOLDER} weft)
else()
  find_package(weft 1.0 REQUIRED)
endif()

add_executable(kmeans ../../../examples/kmeans.c)
target_link_libraries(kmeans PRIVATE weft::weft)
