#include "base/half.h"

namespace tfcore {

uint16_t FloatToHalfBits(float value) {
  const auto wide = std::bit_cast<uint32_t>(value);
  const uint32_t sign = (wide >> 16) & 0x8000u;
  const uint32_t magnitude = wide & 0x7fffffffu;
  uint32_t bits = 0;
  if (magnitude > 0x7f800000u) {
    bits = 0x7e00u;
  } else if (magnitude >= 0x47800000u) {  // 65536 and above
    bits = 0x7c00u;
  } else if (magnitude < 0x38800000u) {  // below 2^-14: subnormal
    // One unit in the last place of 0.5 is 2^-24, so the addition does the rounding.
    bits = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) - 0x3f000000u;
  } else {
    const uint32_t rebiased = magnitude - (112u << 23);
    bits = (rebiased + 0xfffu + ((rebiased >> 13) & 1u)) >> 13;
  }
  return static_cast<uint16_t>(sign | bits);
}

float HalfBitsToFloat(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000u) << 16;
  const uint32_t magnitude = bits & 0x7fffu;
  uint32_t wide = 0;
  if (magnitude >= 0x7c00u) {
    wide = 0x7f800000u | (magnitude << 13);
  } else if (magnitude < 0x400u) {
    wide = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f);
  } else {
    wide = (magnitude << 13) + (112u << 23);
  }
  return std::bit_cast<float>(sign | wide);
}

}  // namespace tfcore
