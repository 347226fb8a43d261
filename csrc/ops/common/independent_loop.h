#pragma once

#include <cstdint>

namespace tfcore {

// Calls body(0) ... body(count - 1), of which none may read what another writes. Unlike a plain
// loop, GCC vectorises this one at -O2, for the baseline instruction set. Capture by value.
template <typename Body>
[[gnu::always_inline]] inline void IndependentLoop(int64_t count, Body body) {
  const int64_t whole = count & ~int64_t{3};
#if !defined(__clang__)
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < whole; ++i) body(i);
  for (int64_t i = whole; i < count; ++i) body(i);
}

}  // namespace tfcore
