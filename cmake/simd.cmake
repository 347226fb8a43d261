# The microkernels. csrc/simd/isa/ is compiled once per instruction set: see csrc/simd/isa.h.
file(GLOB simd_sources CONFIGURE_DEPENDS csrc/simd/*.cc)
file(GLOB isa_sources CONFIGURE_DEPENDS csrc/simd/isa/*.cc)
target_sources(tfcore PRIVATE ${simd_sources})
# These loops are vectorised only with checks for overlap, which -O2 does not add.
set_property(SOURCE csrc/simd/isa/updates.cc APPEND PROPERTY COMPILE_OPTIONS -O3)

function(tfcore_add_isa isa)
  set(target tfcore_${isa})
  string(TOUPPER ${isa} upper)
  add_library(${target} OBJECT ${isa_sources})
  target_compile_definitions(${target} PRIVATE TFCORE_ISA=${isa} TFCORE_ISA_${upper})
  # Debug builds optimise too, since the symbol check relies on small helpers being inlined.
  target_compile_options(${target} PRIVATE -O2 -ffp-contract=off ${ARGN})
  target_link_libraries(tfcore PRIVATE ${target})
  if(ARGN)
    add_custom_command(TARGET tfcore PRE_LINK VERBATIM
      COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa} "-DOBJECTS=$<TARGET_OBJECTS:${target}>"
              -P ${PROJECT_SOURCE_DIR}/cmake/check_isa_symbols.cmake)
  endif()
endfunction()

tfcore_add_isa(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  tfcore_add_isa(avx2 -mavx2 -mfma -mtune=haswell)
  tfcore_add_isa(avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512bw -mavx512vl
                 -mtune=skylake-avx512 -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  tfcore_add_isa(neon)
endif()
