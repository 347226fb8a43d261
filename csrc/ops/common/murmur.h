#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tfcore {

inline constexpr uint64_t kMurmurMultiplier = 0xc6a4a7935bd1e995;

constexpr uint64_t ShiftMix(uint64_t value) { return value ^ (value >> 47); }

// Up to eight bytes as a little-endian number.
inline uint64_t LoadWord(const char* bytes, size_t count = 8) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, count);
  return word;
}

// MurmurHash64A with TensorFlow's seed. Models and checkpoints depend on its exact values.
inline uint64_t MurmurHash(std::string_view bytes) {
  uint64_t hash = 0xdecafcaffe ^ (bytes.size() * kMurmurMultiplier);
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash ^= ShiftMix(LoadWord(bytes.data()) * kMurmurMultiplier) * kMurmurMultiplier;
    hash *= kMurmurMultiplier;
  }
  if (!bytes.empty()) hash = (hash ^ LoadWord(bytes.data(), bytes.size())) * kMurmurMultiplier;
  return ShiftMix(ShiftMix(hash) * kMurmurMultiplier);
}

}  // namespace tfcore
