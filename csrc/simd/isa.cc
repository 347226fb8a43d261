#include "simd/isa.h"

#include <cstdlib>
#include <string_view>

#include "base/logging.h"
#include "base/str.h"

namespace tfcore::simd {
namespace {

const char* Name(Isa isa) {
  constexpr const char* kNames[] = {"baseline", "avx2", "avx512", "neon"};
  return kNames[static_cast<int>(isa)];
}

// This architecture's instruction sets, best first.
#if defined(__x86_64__)
constexpr Isa kCandidates[] = {Isa::kAvx512, Isa::kAvx2, Isa::kBaseline};
#elif defined(__aarch64__)
constexpr Isa kCandidates[] = {Isa::kNeon, Isa::kBaseline};
#else
constexpr Isa kCandidates[] = {Isa::kBaseline};
#endif

// Must agree with the flags in cmake/simd.cmake.
bool CpuHas([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (isa == Isa::kAvx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (isa == Isa::kAvx512) {
    return CpuHas(Isa::kAvx2) && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl");
  }
#endif
  return true;
}

Isa RequestedCap() {
  const char* request = std::getenv("TFCORE_ISA");
  if (request == nullptr || *request == '\0') return kCandidates[0];
  std::string choices;
  for (Isa isa : kCandidates) {
    if (std::string_view(request) == Name(isa)) return isa;
    choices += StrCat(choices.empty() ? "" : ", ", Name(isa));
  }
  Warn(StrCat("ignoring TFCORE_ISA=", request, ": the choices here are ", choices));
  return kCandidates[0];
}

Isa Choose() {
  const Isa cap = RequestedCap();
  for (Isa isa : kCandidates) {
    if (isa <= cap && CpuHas(isa)) return isa;
  }
  return Isa::kBaseline;
}

}  // namespace

Isa ActiveIsa() {
  static const Isa isa = Choose();
  return isa;
}

const char* ActiveIsaName() { return Name(ActiveIsa()); }

}  // namespace tfcore::simd
