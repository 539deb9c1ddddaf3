pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
option(WEFT_STATIC_INIH "Link inih into libweft, so that a machine needs no copy of it" OFF)
if(WEFT_STATIC_INIH)
  find_library(WEFT_INIH_ARCHIVE libinih.a HINTS ${INIH_LIBDIR} REQUIRED)
  set_target_properties(PkgConfig::INIH PROPERTIES
    INTERFACE_LINK_LIBRARIES ${WEFT_INIH_ARCHIVE} INTERFACE_LINK_OPTIONS LINKER:--exclude-libs,libinih.a)
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.c library/*/*.c)
add_library(weft SHARED ${sources})
add_library(weft::weft ALIAS weft)
set_target_properties(weft PROPERTIES ${WEFT_LIBRARY_VERSIONS})
target_link_libraries(weft
  PUBLIC weft_headers
  PRIVATE weft_kernels PkgConfig::INIH Threads::Threads ${CMAKE_DL_LIBS} m)

# Every array call touches thread-local state and calls other exported functions, so neither may go through a stub.
target_compile_options(weft PRIVATE ${WEFT_FAST_THREAD_LOCALS} -fno-semantic-interposition)
weft_optimise_across_files(weft)
# The loops that build terms run over two or three axes, where vector code only adds to the work.
file(GLOB term_sources api/*.c graph/*.c plan/map.c library/core/*.c)
list(FILTER term_sources EXCLUDE REGEX "/transfer[.]c$")
set_source_files_properties(${term_sources} PROPERTIES COMPILE_OPTIONS "${WEFT_SHORT_LOOPS}")
# These spend their time in the kernels that they compose, or run once, so they are built for size.
file(GLOB rare_sources config/*.c loader/*.c library/files/*.c library/image/*.c library/linalg/*.c library/sparse/*.c
  library/vision/*.c interop/gl_*.c interop/find.c interop/queues.c interop/kernel_binary.c api/explain.c
  base/profile_text.c device/describe.c)
set_source_files_properties(${rare_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
# Plugins keep pointers into the library and are never unloaded, so it is not either.
target_link_options(weft PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions,-z,nodelete>")
