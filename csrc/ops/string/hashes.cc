#include "ops/string/hashes.h"

#include <bit>
#include <utility>

#include "ops/common/murmur.h"

namespace tfcore {
namespace {

using std::rotl;
using std::rotr;

constexpr uint64_t kPrime0 = 0xc3a5c85c97cb3127;
constexpr uint64_t kPrime1 = 0xb492b66fbe98f273;
constexpr uint64_t kPrime2 = 0x9ae16a3b2f90404f;

uint64_t Mix(uint64_t u, uint64_t v, uint64_t multiplier) {
  return ShiftMix((v ^ ShiftMix((u ^ v) * multiplier)) * multiplier) * multiplier;
}

uint64_t FarmUpTo16(const char* bytes, uint64_t size) {
  const uint64_t multiplier = kPrime2 + 2 * size;
  if (size >= 8) {
    const uint64_t head = LoadWord(bytes) + kPrime2, tail = LoadWord(bytes + size - 8);
    return Mix(rotr(tail, 37) * multiplier + head, (rotr(head, 25) + tail) * multiplier,
               multiplier);
  }
  if (size >= 4) {
    return Mix(size + (LoadWord(bytes, 4) << 3), LoadWord(bytes + size - 4, 4), multiplier);
  }
  if (size == 0) return kPrime2;
  const uint64_t head = LoadWord(bytes, 1) + (LoadWord(bytes + size / 2, 1) << 8);
  const uint64_t tail = size + (LoadWord(bytes + size - 1, 1) << 2);
  return ShiftMix(head * kPrime2 ^ tail * kPrime0) * kPrime2;
}

uint64_t FarmUpTo64(const char* bytes, uint64_t size) {
  const uint64_t multiplier = kPrime2 + 2 * size;
  const char* end = bytes + size;
  const auto fold = [](uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t salt) {
    return std::pair(rotr(a + b, 43) + rotr(c, 30) + d, a + rotr(b + salt, 18) + c);
  };
  const uint64_t head = LoadWord(bytes) * (size <= 32 ? kPrime1 : kPrime2);
  const auto outer = fold(head, LoadWord(bytes + 8), LoadWord(end - 8) * multiplier,
                          LoadWord(end - 16) * kPrime2, kPrime2);
  const uint64_t hash = Mix(outer.first, outer.second, multiplier);
  if (size <= 32) return hash;
  const auto inner = fold(LoadWord(bytes + 16) * multiplier, LoadWord(bytes + 24),
                          (outer.first + LoadWord(end - 32)) * multiplier,
                          (hash + LoadWord(end - 24)) * multiplier, head);
  return Mix(inner.first, inner.second, multiplier);
}

// The state that FarmHash carries through the 64-byte blocks of a longer input.
struct FarmState {
  struct Lane {
    uint64_t low = 0, high = 0;
  };

  static Lane Digest32(const char* bytes, uint64_t a, uint64_t b) {
    const uint64_t first = a + LoadWord(bytes), last = LoadWord(bytes + 24);
    const uint64_t sum = first + LoadWord(bytes + 8) + LoadWord(bytes + 16);
    return {sum + last, rotr(b + first + last, 21) + rotr(sum, 44) + first};
  }

  void Absorb(const char* block, uint64_t multiplier, uint64_t weight) {
    x = (rotr(x + y + v.low + LoadWord(block + 8), 37) * multiplier) ^ (w.high * weight);
    y = rotr(y + v.high + LoadWord(block + 48), 42) * multiplier + v.low * weight +
        LoadWord(block + 40);
    z = rotr(z + w.low, 33) * multiplier;
    v = Digest32(block, v.high * multiplier, x + w.low);
    w = Digest32(block + 32, z + w.high, y + LoadWord(block + 16));
    std::swap(x, z);
  }

  uint64_t x, y, z;
  Lane v, w;
};

uint64_t FarmLong(const char* bytes, uint64_t size) {
  constexpr uint64_t kSeed = 81;
  constexpr uint64_t kFirstY = kSeed * kPrime1 + 113;
  FarmState s{kSeed * kPrime2 + LoadWord(bytes), kFirstY,
              ShiftMix(kFirstY * kPrime2 + 113) * kPrime2};
  for (uint64_t offset = 0; offset + 64 < size; offset += 64) s.Absorb(bytes + offset, kPrime1, 1);

  // The last 64 bytes may overlap the block before them.
  const uint64_t multiplier = kPrime1 + ((s.z & 0xff) << 1);
  s.w.low += (size - 1) % 64;
  s.v.low += s.w.low;
  s.w.low += s.v.low;
  s.Absorb(bytes + size - 64, multiplier, 9);
  return Mix(Mix(s.v.low, s.w.low, multiplier) + ShiftMix(s.y) * kPrime0 + s.z,
             Mix(s.v.high, s.w.high, multiplier) + s.x, multiplier);
}

struct SipState {
  void Rounds(int count) {
    for (; count > 0; --count) {
      v0 += v1;
      v2 += v3;
      v1 = rotl(v1, 13) ^ v0;
      v3 = rotl(v3, 16) ^ v2;
      v0 = rotl(v0, 32) + v3;
      v2 += v1;
      v1 = rotl(v1, 17) ^ v2;
      v3 = rotl(v3, 21) ^ v0;
      v2 = rotl(v2, 32);
    }
  }

  void Absorb(uint64_t word) {
    v3 ^= word;
    Rounds(2);
    v0 ^= word;
  }

  uint64_t v0, v1, v2, v3;
};

}  // namespace

uint64_t FarmFingerprint(std::string_view bytes) {
  if (bytes.size() <= 16) return FarmUpTo16(bytes.data(), bytes.size());
  if (bytes.size() <= 64) return FarmUpTo64(bytes.data(), bytes.size());
  return FarmLong(bytes.data(), bytes.size());
}

uint64_t ChainFingerprints(uint64_t first, uint64_t second) {
  constexpr uint64_t kFactor = kMurmurMultiplier;
  const uint64_t mixed = (first ^ kFactor ^ (ShiftMix(second * kFactor) * kFactor)) * kFactor;
  return ShiftMix(ShiftMix(mixed) * kFactor);
}

uint64_t SipHash(uint64_t key0, uint64_t key1, std::string_view bytes) {
  SipState s{key0 ^ 0x736f6d6570736575, key1 ^ 0x646f72616e646f6d, key0 ^ 0x6c7967656e657261,
             key1 ^ 0x7465646279746573};
  const uint64_t size = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) s.Absorb(LoadWord(bytes.data()));
  s.Absorb(size << 56 | (bytes.empty() ? 0 : LoadWord(bytes.data(), bytes.size())));
  s.v2 ^= 0xff;
  s.Rounds(4);
  return s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}

}  // namespace tfcore
