#pragma once

#include <cstdint>

namespace tfcore::platform {

// While it lives, the calling thread's arithmetic takes subnormal numbers as zero. Some CPUs are a
// hundred times slower on them. Call the arithmetic through a pointer, or it may be moved out.
class FlushSubnormals {
 public:
  FlushSubnormals() : saved_(Read()) { Write(saved_ | kBits); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { Write(saved_); }

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kBits = 0x8040;  // FTZ and DAZ
  static uint64_t Read() { return __builtin_ia32_stmxcsr(); }
  static void Write(uint64_t value) { __builtin_ia32_ldmxcsr(static_cast<uint32_t>(value)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kBits = 1 << 24;  // FZ
  static uint64_t Read() {
    uint64_t value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }
  static void Write(uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value) : "memory"); }
#else
  static constexpr uint64_t kBits = 0;
  static uint64_t Read() { return 0; }
  static void Write(uint64_t) {}
#endif

  uint64_t saved_;
};

}  // namespace tfcore::platform
