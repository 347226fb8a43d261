// The choice of instruction set, made once at run time.
//
// Every file in simd/isa/ is compiled once per instruction set, each time into the namespace that
// the macro TFCORE_ISA names. Files in simd/ itself are compiled once, for any CPU. An area joins
// the two with a table of function pointers:
//
//   // simd/scale.h
//   struct ScaleKernels { void (*twice)(float* values, int64_t count); };
//   TFCORE_DECLARE_ISA_TABLE(ScaleKernels, kScaleKernels);
//
//   // simd/isa/scale.cc, which includes simd/scale.h and simd/vec.h
//   namespace tfcore::simd::TFCORE_ISA {
//   namespace { void Twice(float* values, int64_t count) { ... } }
//   constinit const ScaleKernels kScaleKernels = {.twice = Twice};
//   }
//
//   // any caller
//   TFCORE_ISA_TABLE(kScaleKernels).twice(values, count);
//
// The linker keeps one copy of each inline function. If that copy came from an AVX object, it would
// crash other CPUs. So files in simd/isa/ hold only loops over pointers and sizes, and leave
// containers, errors and threads to their callers. Trivial helpers such as std::min are fine, as is
// the C library (use __builtin_logf and its kin). cmake/check_isa_symbols.cmake fails the build if
// an object defines a shared function outside its own namespace, or has a static constructor.
#pragma once

namespace tfcore::simd {

enum class Isa { kBaseline, kAvx2, kAvx512, kNeon };

// The best that the CPU has, capped by the environment variable TFCORE_ISA.
Isa ActiveIsa();
// "baseline", "avx2", "avx512" or "neon".
const char* ActiveIsaName();

}  // namespace tfcore::simd

// Use inside namespace tfcore::simd.
#define TFCORE_DECLARE_ISA_TABLE(Type, name) \
  namespace avx2 {                           \
  extern const Type name;                    \
  }                                          \
  namespace avx512 {                         \
  extern const Type name;                    \
  }                                          \
  namespace neon {                           \
  extern const Type name;                    \
  }                                          \
  namespace baseline {                       \
  extern const Type name;                    \
  }                                          \
  static_assert(true)

// The active instruction set's copy of a table.
#if defined(__x86_64__)
#define TFCORE_ISA_TABLE(name)                                                                \
  (::tfcore::simd::ActiveIsa() == ::tfcore::simd::Isa::kAvx512 ? ::tfcore::simd::avx512::name \
   : ::tfcore::simd::ActiveIsa() == ::tfcore::simd::Isa::kAvx2 ? ::tfcore::simd::avx2::name   \
                                                               : ::tfcore::simd::baseline::name)
#elif defined(__aarch64__)
#define TFCORE_ISA_TABLE(name)                                                            \
  (::tfcore::simd::ActiveIsa() == ::tfcore::simd::Isa::kNeon ? ::tfcore::simd::neon::name \
                                                             : ::tfcore::simd::baseline::name)
#else
#define TFCORE_ISA_TABLE(name) (::tfcore::simd::baseline::name)
#endif
