// Philox 4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", 2011): a keyed
// function from a 128-bit counter to 128 random bits, so that any part of a stream can be drawn
// without those before it.
#pragma once

#include <cstdint>

#include "scalar/host_device.h"

namespace tfcore::random {

class Philox {
 public:
  struct Block {
    TFC_HOST_DEVICE uint32_t operator[](int index) const { return words[index]; }
    uint32_t words[4];
  };

  TFC_HOST_DEVICE Philox(uint64_t key, uint64_t counter_low, uint64_t counter_high)
      : key_(key), low_(counter_low), high_(counter_high) {}

  uint64_t key() const { return key_; }
  uint64_t counter_low() const { return low_; }
  uint64_t counter_high() const { return high_; }

  // The same stream, `blocks` further on.
  TFC_HOST_DEVICE Philox Skipped(uint64_t blocks) const {
    const uint64_t low = low_ + blocks;
    return {key_, low, high_ + (low < low_ ? 1 : 0)};
  }

  TFC_HOST_DEVICE Block NextBlock() {
    Block block{Low(low_), High(low_), Low(high_), High(high_)};
    uint32_t key0 = Low(key_);
    uint32_t key1 = High(key_);
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (int round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
      const uint64_t product0 = uint64_t{0xd2511f53} * block[0];
      const uint64_t product1 = uint64_t{0xcd9e8d57} * block[2];
      block = {High(product1) ^ block[1] ^ key0, Low(product1), High(product0) ^ block[3] ^ key1,
               Low(product0)};
    }
    *this = Skipped(1);
    return block;
  }

 private:
  TFC_HOST_DEVICE static uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
  TFC_HOST_DEVICE static uint32_t High(uint64_t value) {
    return static_cast<uint32_t>(value >> 32);
  }

  uint64_t key_;
  uint64_t low_;
  uint64_t high_;
};

// A stream read 32 bits at a time.
class Words {
 public:
  TFC_HOST_DEVICE explicit Words(Philox stream) : stream_(stream) {}

  TFC_HOST_DEVICE uint32_t Next() {
    if (used_ == 4) Refill();
    return block_[used_++];
  }

 private:
  [[gnu::noinline]] TFC_HOST_DEVICE void Refill() {
    block_ = stream_.NextBlock();
    used_ = 0;
  }

  Philox stream_;
  Philox::Block block_{};
  int used_ = 4;
};

}  // namespace tfcore::random
