#include "formats/crc32c.h"

#include <array>
#include <cstring>

#include "simd/isa.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace tfcore {
namespace {

// Polynomials are reflected: bit 31 is the coefficient of x^0.
constexpr uint32_t kOne = 0x80000000u;
constexpr uint32_t TimesX(uint32_t a) { return a >> 1 ^ ((a & 1) != 0 ? 0x82f63b78u : 0); }

constexpr uint32_t Multiply(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a != 0; a <<= 1, b = TimesX(b)) product ^= (a & kOne) != 0 ? b : 0;
  return product;
}

// Multiplying a state by this has the effect of `count` zero bytes.
constexpr uint32_t ZerosFactor(size_t count) {
  uint32_t factor = kOne;
  for (uint32_t square = kOne >> 8; count != 0; count >>= 1, square = Multiply(square, square)) {
    if ((count & 1) != 0) factor = Multiply(factor, square);
  }
  return factor;
}

// Entry [k][b] is the state after the byte b and k zero bytes.
constexpr auto kTables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t state = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) state = TimesX(state);
      table[byte] = state;
    }
  }
  return tables;
}();

uint64_t WordAt(const char* data) {
  uint64_t word = 0;
  std::memcpy(&word, data, sizeof(word));
  return word;
}

uint32_t StepByTable(uint32_t state, uint64_t word) {
  word ^= state;
  state = 0;
#pragma GCC unroll 8
  for (int k = 0; k < 8; ++k) state ^= kTables[7 - k][word >> (8 * k) & 0xff];
  return state;
}

// Assembly, because the intrinsics would need compiler flags that the file as a whole cannot have.
#if defined(__x86_64__)
bool CpuHasInstruction() { return true; }  // it is older than AVX2
uint32_t StepByInstruction(uint32_t state, uint64_t word) {
  uint64_t wide = state;
  asm("crc32q %1, %0" : "+r"(wide) : "r"(word));
  return static_cast<uint32_t>(wide);
}
#elif defined(__aarch64__) && defined(__linux__)
bool CpuHasInstruction() { return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0; }
uint32_t StepByInstruction(uint32_t state, uint64_t word) {
  asm(".arch_extension crc\n crc32cx %w0, %w0, %x1" : "+r"(state) : "r"(word));
  return state;
}
#else
bool CpuHasInstruction() { return false; }
uint32_t StepByInstruction(uint32_t state, uint64_t word) { return StepByTable(state, word); }
#endif

template <uint32_t (*kStep)(uint32_t, uint64_t)>
uint32_t Extend(uint32_t state, std::string_view data) {
  // A step waits three cycles for the one before it, so three lanes advance together.
  constexpr size_t kLane = 8192;
  constexpr uint32_t kLaneFactor = ZerosFactor(kLane);
  for (; data.size() >= 3 * kLane; data.remove_prefix(3 * kLane)) {
    uint32_t second = 0;
    uint32_t third = 0;
    for (const char* at = data.data(); at < data.data() + kLane; at += 8) {
      state = kStep(state, WordAt(at));
      second = kStep(second, WordAt(at + kLane));
      third = kStep(third, WordAt(at + 2 * kLane));
    }
    state = Multiply(kLaneFactor, Multiply(kLaneFactor, state) ^ second) ^ third;
  }
  for (; data.size() >= 8; data.remove_prefix(8)) state = kStep(state, WordAt(data.data()));
  for (char byte : data) state = state >> 8 ^ kTables[0][static_cast<uint8_t>(state ^ byte)];
  return state;
}

}  // namespace

uint32_t Crc32c(std::string_view data, uint32_t crc) {
  static const bool use_instruction =
      simd::ActiveIsa() != simd::Isa::kBaseline && CpuHasInstruction();
  return ~(use_instruction ? Extend<StepByInstruction>(~crc, data)
                           : Extend<StepByTable>(~crc, data));
}

}  // namespace tfcore
