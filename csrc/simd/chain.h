// Runs of float32 arithmetic whose running value stays in the CPU's registers. Each op gives the
// same bits as its loop in simd/elementwise.h.
#pragma once

#include <cstdint>

#include "simd/isa.h"

namespace tfcore::simd {

struct ChainStep {
  enum Op : uint8_t {
    kStore,
    kSquare,
    kTanh,
    kSigmoid,
    // These take an array, and the op that follows each takes one number in its place.
    kLoad,
    kLoadNumber,
    kAdd,
    kAddNumber,
    kSub,
    kSubNumber,
    kSubFrom,
    kSubFromNumber,
    kMul,
    kMulNumber,
    kDiv,
    kDivNumber,
  };

  Op op = kStore;
  uint16_t operand = 0;  // an index into `pointers`
};

inline constexpr int kMostChainSteps = 64;

struct ChainKernels {
  // Takes a block of elements through all the steps before it starts the next. Numbers are read
  // before anything is stored. `count` is a multiple of `block`.
  void (*run)(const ChainStep* steps, int num_steps, char* const* pointers, int64_t count);
  int64_t block;  // a power of two
};
TFCORE_DECLARE_ISA_TABLE(ChainKernels, kChainKernels);

}  // namespace tfcore::simd
