# The fuzzers, and the instrumentation that they need in libtfcore. scripts/fuzz.py builds with this.
# All of it is GCC's. libFuzzer's archive comes from outside, as TFCORE_LIBFUZZER.

# AddressSanitizer reports what the checks that are left out would, and they are slow to compile.
set(checks -O1 -fsanitize=undefined -fno-sanitize=vptr,object-size,null -D_GLIBCXX_ASSERTIONS
           --param=asan-instrumentation-with-call-threshold=0)
foreach(target tfcore tfcore_ops)
  target_compile_options(${target} PRIVATE ${checks} -fsanitize-coverage=trace-pc)
endforeach()
# This halves the time that the many kernels take to compile.
target_compile_options(tfcore_ops PRIVATE -Og -fno-sanitize-address-use-after-scope)
# This file asks for -O3, at which GCC 12 crashes on the instrumented code.
set_property(SOURCE csrc/ops/training/apply_kernels.cc APPEND PROPERTY COMPILE_OPTIONS -Og)
target_link_options(tfcore PRIVATE -fsanitize=undefined)

# The operands of comparisons lead libFuzzer to magic numbers, at a cost that only parsers repay.
file(GLOB parsers csrc/formats/*.cc csrc/core/op_spec.cc csrc/ops/data/byte_stream.cc)
set_property(SOURCE ${parsers} APPEND PROPERTY COMPILE_OPTIONS -fsanitize-coverage=trace-cmp)

add_library(tfcore_coverage OBJECT fuzz/coverage.cc)
target_compile_options(tfcore_coverage PRIVATE -fno-sanitize=all)
target_link_libraries(tfcore PRIVATE tfcore_coverage)

file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cc)
list(FILTER sources EXCLUDE REGEX "/coverage\\.cc$")
if(sources)
  add_executable(tfcore_fuzz ${sources})
  target_compile_options(tfcore_fuzz PRIVATE -O1)
  target_link_libraries(tfcore_fuzz PRIVATE tfcore ${TFCORE_LIBFUZZER} Threads::Threads)
  set_target_properties(tfcore_fuzz PROPERTIES INSTALL_RPATH ${TFCORE_ORIGIN}/tfcore/lib)
endif()
