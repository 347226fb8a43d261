// GCC reports a basic block by a call, and libFuzzer reads an array of counters. This joins the
// two.
#include "coverage.h"

namespace tfcore::fuzz {
namespace {

constexpr int kBits = 17;
alignas(4096) uint8_t counters[1 << kBits];

}  // namespace

std::span<uint8_t> BlockCounters() { return counters; }

// NOLINTBEGIN(bugprone-reserved-identifier)
// Only GCC reports comparisons of floats, and libFuzzer has no use for them.
extern "C" void __sanitizer_cov_trace_cmpf(float /*a*/, float /*b*/) {}
extern "C" void __sanitizer_cov_trace_cmpd(double /*a*/, double /*b*/) {}

extern "C" void __sanitizer_cov_trace_pc() {
  const auto place = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  // Neighbouring blocks share a cache line, and distant ones seldom share a counter.
  uint8_t& counter = counters[((place >> 4) ^ (place >> (4 + kBits))) & (sizeof counters - 1)];
  counter += counter != UINT8_MAX;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace tfcore::fuzz
