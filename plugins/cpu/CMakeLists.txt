include(CheckCSourceCompiles)

file(GLOB sources CONFIGURE_DEPENDS *.c calls/*.c chain/*.c fft/*.c sequence/*.c)
weft_add_plugin(cpu ${sources})

# Each instruction set has its compiler options, whether it has a fused multiply-add, and the target of its chains.
set(instruction_sets baseline)
if(WEFT_PROCESSOR STREQUAL x86)
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mbmi2 -mf16c)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
  set(avx2_target avx2)
  set(avx512_target avx512)
  set(sets_with_fma avx2 avx512)
elseif(WEFT_PROCESSOR STREQUAL arm64)
  set(baseline_target neon)
  set(sets_with_fma baseline)
endif()
file(GLOB encoder CONFIGURE_DEPENDS chain/${WEFT_PROCESSOR}/*.c)
target_sources(weft-cpu PRIVATE ${encoder})
list(TRANSFORM instruction_sets PREPEND &cpu_simd_ OUTPUT_VARIABLE tables)
list(JOIN tables , tables)
set_property(SOURCE plugin.c APPEND PROPERTY COMPILE_DEFINITIONS CPU_INSTRUCTION_SETS=${tables})

# With glibc on x86-64, GCC can call libmvec for a loop of math functions. Elsewhere they stay scalar. Most of them came
# with glibc 2.35, so a plugin that is built with an older one looks for them where it runs.
set(CMAKE_REQUIRED_LIBRARIES mvec m)
check_c_source_compiles("void _ZGVbN4v_erff(void); int main(void) { _ZGVbN4v_erff(); }" WEFT_HAVE_LIBMVEC)
check_c_source_compiles("void _ZGVbN4v_expf(void); int main(void) { _ZGVbN4v_expf(); }" WEFT_HAVE_ANY_LIBMVEC)
if(WEFT_HAVE_LIBMVEC)
  target_link_libraries(weft-cpu PRIVATE mvec)
elseif(WEFT_HAVE_ANY_LIBMVEC)
  target_sources(weft-cpu PRIVATE simd/libmvec.c)
endif()

foreach(set ${instruction_sets})
  add_library(weft_cpu_${set} OBJECT simd/attention.c simd/loops.c simd/products.c simd/thin_products.c)
  target_link_libraries(weft_cpu_${set} PRIVATE weft_kernels)
  target_compile_definitions(weft_cpu_${set} PRIVATE CPU_SIMD=${set} $<$<BOOL:${WEFT_HAVE_ANY_LIBMVEC}>:CPU_LIBMVEC>)
  # Neither errno nor floating-point traps are part of a result, and both keep loops from being vectorised.
  target_compile_options(weft_cpu_${set} PRIVATE -O2 -g0 -fopenmp-simd -fno-math-errno -fno-trapping-math ${${set}_flags})
  target_sources(weft-cpu PRIVATE $<TARGET_OBJECTS:weft_cpu_${set}>)
  target_compile_definitions(weft_cpu_${set} PRIVATE
    CPU_CHAIN_TARGET=$<IF:$<BOOL:${${set}_target}>,&cpu_target_${${set}_target},NULL>)
  if(set IN_LIST sets_with_fma)
    target_sources(weft_cpu_${set} PRIVATE simd/double_math.c)
    target_compile_definitions(weft_cpu_${set} PRIVATE CPU_DOUBLE_MATH)
  endif()

  # A transform is never fused with anything, so it may contract.
  foreach(bytes 4 8)
    set(loops cpu_fft_${bytes}_${set})
    add_library(weft_${loops} OBJECT fft/simd/loops.c)
    target_link_libraries(weft_${loops} PRIVATE weft_kernels)
    target_compile_definitions(weft_${loops} PRIVATE FFT_PART_BYTES=${bytes} FFT_LOOPS=${loops})
    target_compile_options(weft_${loops} PRIVATE -O2 -ffp-contract=fast ${${set}_flags})
    target_sources(weft-cpu PRIVATE $<TARGET_OBJECTS:weft_${loops}>)
  endforeach()
endforeach()
