#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// Evenly spaced levels over [min, max], shifted a little so that one of them is exactly zero.
class Levels {
 public:
  Levels(float min, float max, float first, float last) {
    if (min == 0 && max == 0) return;  // untrained limits: every value becomes zero
    scale_ = (max - min) / (last - first);
    inverse_scale_ = (last - first) / (max - min);
    zero_ = std::round(std::clamp(first - min / scale_, first, last)) - first;
    min_ = -zero_ * scale_;
    max_ = (last - first - zero_) * scale_;
  }

  float Round(float value) const {
    const float shifted = std::max(std::min(value, max_), min_) - min_;
    return std::floor(shifted * inverse_scale_ - zero_ + 0.5F) * scale_;
  }

 private:
  float min_ = 0, max_ = 0, scale_ = 0, inverse_scale_ = 0, zero_ = 0;
};

// The limits are those of each channel, along the last axis, or a single pair.
void FakeQuantize(KernelContext& ctx, std::span<const float> mins, std::span<const float> maxes) {
  const int64_t bits = ctx.attrs().GetInt("num_bits");
  TFC_REQUIRE(bits >= 2 && bits <= 16, "num_bits must be in [2, 16], but is ", bits);
  const float first = ctx.attrs().GetBool("narrow_range") ? 1 : 0;
  const auto last = static_cast<float>((1 << bits) - 1);
  std::vector<Levels> levels;
  levels.reserve(mins.size());
  for (size_t i = 0; i < mins.size(); ++i) levels.emplace_back(mins[i], maxes[i], first, last);

  const float* in = ctx.input(0).data<float>();
  Tensor& result = ctx.ReuseOrAllocate(0, ctx.input(0).shape(), {0});
  if (result.size() == 0) return;
  const int64_t channels = std::ssize(levels);
  float* out = result.data<float>();
  ParallelFor(result.size() / channels, 8.0 * static_cast<double>(channels),
              [&](int64_t begin, int64_t end) {
                for (int64_t i = begin * channels; i < end * channels;) {
                  for (const Levels& channel : levels) {
                    out[i] = channel.Round(in[i]);
                    ++i;
                  }
                }
              });
}

void WithArgs(KernelContext& ctx) {
  const float min = ctx.attrs().GetFloat("min");
  const float max = ctx.attrs().GetFloat("max");
  TFC_REQUIRE(min < max, "min (", min, ") must be less than max (", max, ")");
  FakeQuantize(ctx, {&min, 1}, {&max, 1});
}

void WithVars(KernelContext& ctx) {
  ctx.InferShapes();
  FakeQuantize(ctx, ctx.input(1).span<float>(), ctx.input(2).span<float>());
}

}  // namespace

TFC_KERNELS(array, fake_quant) {
  TFC_KERNEL(FakeQuantWithMinMaxArgs, WithArgs);
  TFC_KERNEL(FakeQuantWithMinMaxVars, WithVars);
  TFC_KERNEL(FakeQuantWithMinMaxVarsPerChannel, WithVars);
}

}  // namespace tfcore
