// The two 16-bit float formats. They are storage only: convert to float to compute.
#pragma once

#include <bit>
#include <cstdint>

namespace tfcore {

uint16_t FloatToHalfBits(float value);
float HalfBitsToFloat(uint16_t bits);

// IEEE 754 binary16. Conversion rounds to nearest, ties to even.
struct Half {
  Half() = default;
  explicit Half(float value) : bits(FloatToHalfBits(value)) {}
  explicit operator float() const { return HalfBitsToFloat(bits); }

  uint16_t bits;
};

// The upper half of a float32. Conversion rounds to nearest, ties to even.
struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const bool is_nan = (wide & 0x7fffffffu) > 0x7f800000u;
    const uint32_t rounded = is_nan ? wide | 0x00400000u : wide + 0x7fffu + ((wide >> 16) & 1u);
    bits = static_cast<uint16_t>(rounded >> 16);
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  uint16_t bits;
};

}  // namespace tfcore
