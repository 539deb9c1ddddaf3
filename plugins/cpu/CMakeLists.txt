include(CheckCSourceCompiles)

file(GLOB sources CONFIGURE_DEPENDS *.c calls/*.c)
weft_add_plugin(cpu ${sources})

set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
  target_compile_definitions(weft-cpu PRIVATE CPU_X86)
endif()

# With glibc 2.35 or later on x86-64, GCC can call libmvec for a loop of math functions. Elsewhere they stay scalar.
set(CMAKE_REQUIRED_LIBRARIES mvec m)
check_c_source_compiles("void _ZGVbN4v_erff(void); int main(void) { _ZGVbN4v_erff(); }" WEFT_HAVE_LIBMVEC)
if(WEFT_HAVE_LIBMVEC)
  target_link_libraries(weft-cpu PRIVATE mvec)
endif()

foreach(set ${instruction_sets})
  add_library(weft_cpu_${set} OBJECT simd/loops.c)
  target_link_libraries(weft_cpu_${set} PRIVATE weft_kernels)
  target_compile_definitions(weft_cpu_${set} PRIVATE CPU_SIMD=${set} $<$<BOOL:${WEFT_HAVE_LIBMVEC}>:CPU_LIBMVEC>)
  # Neither errno nor floating-point traps are part of a result, and both keep loops from being vectorised.
  target_compile_options(weft_cpu_${set} PRIVATE -O2 -g0 -fopenmp-simd -fno-math-errno -fno-trapping-math ${${set}_flags})
  target_sources(weft-cpu PRIVATE $<TARGET_OBJECTS:weft_cpu_${set}>)
endforeach()
