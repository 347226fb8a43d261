#include "simd/chain.h"

#include "simd/vec_math.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

constexpr int kVectors = 8;
constexpr int64_t kWidth = kLanes<float>, kBlock = kVectors * kWidth;

// Sets each vector of the block to function(vector, its offset in the block).
template <typename Function>
TFCORE_INLINE void Update(VecF (&block)[kVectors], Function function) {
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) block[i] = function(block[i], i * kWidth);
}

[[gnu::flatten]] void Run(const ChainStep* steps, int num_steps, char* const* pointers,
                          int64_t count) {
  struct {
    float* array;
    float number;
    ChainStep::Op op;
  } bound[kMostChainSteps];
  for (int i = 0; i < num_steps; ++i) {
    auto* array = reinterpret_cast<float*>(pointers[steps[i].operand]);
    const bool takes_number = steps[i].op > ChainStep::kLoad && steps[i].op % 2 == 1;
    bound[i] = {array, takes_number ? *array : 0, steps[i].op};
  }
  VecF block[kVectors] = {};
  for (int64_t start = 0; start < count; start += kBlock) {
    for (const auto* step = bound; step != bound + num_steps; ++step) {
      const auto with_array = [&](auto combine) {
        const float* y = step->array + start;
        Update(block, [=](VecF x, int64_t at) { return combine(x, Load(y + at)); });
      };
      const auto with_number = [&](auto combine) {
        Update(block, [=, y = Splat(step->number)](VecF x, int64_t) { return combine(x, y); });
      };
      constexpr auto kReplace = [](VecF, VecF y) { return y; };
      constexpr auto kAdd = [](VecF x, VecF y) { return x + y; };
      constexpr auto kSub = [](VecF x, VecF y) { return x - y; };
      constexpr auto kSubFrom = [](VecF x, VecF y) { return y - x; };
      constexpr auto kMul = [](VecF x, VecF y) { return x * y; };
      constexpr auto kDiv = [](VecF x, VecF y) { return x / y; };
      // clang-format off
      switch (step->op) {
        case ChainStep::kStore:
          Update(block, [y = step->array + start](VecF x, int64_t at) { return Store(y + at, x), x; });
          break;
        case ChainStep::kSquare: Update(block, [](VecF x, int64_t) { return x * x; }); break;
        case ChainStep::kTanh: Update(block, [](VecF x, int64_t) { return Tanh(x); }); break;
        case ChainStep::kSigmoid: Update(block, [](VecF x, int64_t) { return Sigmoid(x); }); break;
        case ChainStep::kLoad: with_array(kReplace); break;
        case ChainStep::kLoadNumber: with_number(kReplace); break;
        case ChainStep::kAdd: with_array(kAdd); break;
        case ChainStep::kAddNumber: with_number(kAdd); break;
        case ChainStep::kSub: with_array(kSub); break;
        case ChainStep::kSubNumber: with_number(kSub); break;
        case ChainStep::kSubFrom: with_array(kSubFrom); break;
        case ChainStep::kSubFromNumber: with_number(kSubFrom); break;
        case ChainStep::kMul: with_array(kMul); break;
        case ChainStep::kMulNumber: with_number(kMul); break;
        case ChainStep::kDiv: with_array(kDiv); break;
        case ChainStep::kDivNumber: with_number(kDiv); break;
      }
      // clang-format on
    }
  }
}

}  // namespace

constinit const ChainKernels kChainKernels = {.run = Run, .block = kBlock};

}  // namespace tfcore::simd::TFCORE_ISA
