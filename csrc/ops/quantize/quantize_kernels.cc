// The arithmetic is in the input's own precision and in a fixed order, since a last bit can decide
// which way a value rounds.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/convert.h"
#include "core/dispatch.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// The elements that share a range: all of them, or those at one position of the `axis` attribute.
class Channels {
 public:
  explicit Channels(const KernelContext& ctx) : size_(ctx.input(0).size()), run_(size_) {
    ctx.InferShapes();
    const auto axis = static_cast<int>(ctx.attrs().GetInt("axis"));
    if (axis < 0) return;
    const Shape& shape = ctx.input(0).shape();
    count_ = shape[axis];
    run_ = shape.num_elements(axis + 1, shape.rank());
  }

  int64_t count() const { return count_; }

  template <typename Visit>
  void ForEach(int64_t channel, Visit visit) const {
    for (int64_t first = channel * run_; first < size_; first += count_ * run_) {
      for (int64_t i = first; i < first + run_; ++i) visit(i);
    }
  }

 private:
  int64_t size_;
  int64_t run_;
  int64_t count_ = 1;
};

struct Levels {
  explicit Levels(DType dtype) {
    const double count = std::ldexp(1.0, 8 * static_cast<int>(SizeOf(dtype)));
    lowest = dtype == DType::kQUInt8 || dtype == DType::kQUInt16 ? 0 : -count / 2;
    highest = lowest + count - 1;
  }
  double steps() const { return highest - lowest; }

  double lowest;
  double highest;
};

// The largest factor that keeps `bound` within `level`.
template <typename T>
T ScaleFor(T level, T bound) {
  return level * bound > 0 ? level / bound : std::numeric_limits<T>::max();
}

template <typename T>
T Clamp(T value, T low, T high) {
  return std::max(std::min(value, high), low);
}

void Quantize(KernelContext& ctx) {
  const Channels channels(ctx);
  const Levels levels(ctx.output_type(0));
  const std::string& mode = ctx.attrs().GetString("mode");
  const bool to_even = ctx.attrs().GetString("round_mode") == "HALF_TO_EVEN";
  TFC_REQUIRE(!to_even || mode == "SCALED", "HALF_TO_EVEN needs the mode SCALED, not ", mode);
  const float* input = ctx.input(0).data<float>();
  Tensor result(DType::kFloat64, ctx.input(0).shape());
  auto* out = result.data<double>();
  float* lows = ctx.Allocate(1, ctx.input(1).shape()).data<float>();
  float* highs = ctx.Allocate(2, ctx.input(1).shape()).data<float>();

  for (int64_t c = 0; c < channels.count(); ++c) {
    const float min = ctx.input(1).data<float>()[c], max = ctx.input(2).data<float>()[c];
    TFC_REQUIRE(!(max < min), "max_range (", max, ") is below min_range (", min, ")");
    // The range holds zero, and is not too narrow to tell levels apart.
    const float least_width = std::max({1.0f, std::abs(min), std::abs(max)}) *
                              ctx.attrs().GetFloat("ensure_minimum_range");
    float low = std::min(0.0f, min), high = std::max({0.0f, max, low + least_width});
    const auto lowest = static_cast<float>(levels.lowest);
    auto scale = static_cast<float>(levels.steps() / (high - low));
    if (mode == "SCALED") {
      const float first = lowest + (ctx.attrs().GetBool("narrow_range") ? 1.0f : 0.0f);
      const auto last = static_cast<float>(levels.highest);
      scale = std::min(ScaleFor(first, low), ScaleFor(last, high));
      low = first / scale;
      high = last / scale;
      channels.ForEach(c, [&](int64_t i) {
        const float level = Clamp(input[i], low, high) * scale;
        out[i] = to_even ? std::nearbyint(level) : std::round(level);
      });
    } else if (mode == "MIN_FIRST") {
      const float offset = std::round(low * scale) - lowest;
      channels.ForEach(c, [&](int64_t i) { out[i] = std::round(input[i] * scale) - offset; });
    } else {
      channels.ForEach(c, [&](int64_t i) {
        out[i] = std::round((Clamp(input[i], low, high) - low) * scale + lowest);
      });
    }
    lows[c] = low;
    highs[c] = high;
  }
  ctx.set_output(0, Convert(result, ctx.output_type(0)));
}

void Dequantize(KernelContext& ctx) {
  const Channels channels(ctx);
  const Levels levels(ctx.input(0).dtype());
  const std::string& mode = ctx.attrs().GetString("mode");
  Tensor result = Convert(ctx.input(0), DType::kFloat32);
  auto* out = result.data<float>();
  const auto lowest = static_cast<float>(levels.lowest);
  for (int64_t c = 0; c < channels.count(); ++c) {
    const float low = ctx.input(1).data<float>()[c], high = ctx.input(2).data<float>()[c];
    auto step = static_cast<float>((high - low) / levels.steps());
    if (mode == "SCALED") {
      step = high / static_cast<float>(levels.highest);
      const float first = lowest + (ctx.attrs().GetBool("narrow_range") ? 1.0f : 0.0f);
      if (lowest != 0) step = std::max(low / first, step);
      channels.ForEach(c, [&](int64_t i) { out[i] *= step; });
    } else if (mode == "MIN_FIRST") {
      const float offset = (step == 0 ? low : std::round(low / step) * step) - lowest * step;
      channels.ForEach(c, [&](int64_t i) { out[i] = offset + out[i] * step; });
    } else {
      channels.ForEach(c, [&](int64_t i) { out[i] = (out[i] - lowest) * step + low; });
    }
  }
  ctx.set_output(0, Convert(result, ctx.output_type(0)));
}

template <typename T>
void RoundTripOf(KernelContext& ctx) {
  const Channels channels(ctx);
  const AttrMap& attrs = ctx.attrs();
  const bool is_v3 = ctx.num_inputs() > 3, is_signed = attrs.GetBool("signed_input");
  const bool range_given = attrs.GetBool("range_given");
  const bool half_up = !is_v3 && attrs.GetString("round_mode") == "HALF_UP";
  const int64_t bits = is_v3 ? ctx.input(3).ToInt() : attrs.GetInt("num_bits");
  TFC_REQUIRE(bits > 0 && bits < (is_signed ? 62 : 63), "num_bits is out of range: ", bits);
  const int64_t top = int64_t{1} << (is_signed ? bits - 1 : bits);
  const auto first = static_cast<T>(is_signed ? (attrs.GetBool("narrow_range") ? 1 : 0) - top : 0);
  const auto last = static_cast<T>(top - 1);
  const T* input = ctx.input(0).data<T>();
  T* out = ctx.Allocate(0, ctx.input(0).shape()).data<T>();

  for (int64_t c = 0; c < channels.count(); ++c) {
    T low = std::numeric_limits<T>::infinity(), high = -low;
    if (range_given) {
      low = ctx.input(1).data<T>()[c];
      high = ctx.input(2).data<T>()[c];
      TFC_REQUIRE(low <= high, "input_min (", low, ") is above input_max (", high, ")");
    } else {
      channels.ForEach(c, [&](int64_t i) {
        low = std::min(low, input[i]);
        high = std::max(high, input[i]);
      });
    }
    // The tighter end of the range sets the scale, and the other end moves out to match.
    const bool by_low = ScaleFor(first, low) < ScaleFor(last, high);
    const T scale = by_low ? ScaleFor(first, low) : ScaleFor(last, high);
    const T step = by_low ? low / first : high / last;
    (by_low ? high : low) = (by_low ? last : first) * step;
    channels.ForEach(c, [&](int64_t i) {
      const T level = (range_given ? Clamp(input[i], low, high) : input[i]) * scale;
      out[i] = (half_up ? std::floor(level + T{0.5}) : std::nearbyint(level)) * step;
    });
  }
}

void RoundTrip(KernelContext& ctx) {
  Dispatch<kFloatTypes>(ctx.input(0).dtype(), [&]<typename T>() { RoundTripOf<T>(ctx); });
}

}  // namespace

TFC_KERNELS(quantize, quantize) {
  TFC_KERNEL(QuantizeV2, Quantize);
  TFC_KERNEL(Dequantize, Dequantize);
  TFC_KERNEL(QuantizeAndDequantizeV2, RoundTrip).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(QuantizeAndDequantizeV3, RoundTrip).Types("T", kFloatTypes).ViaFloat32("T");
  TFC_KERNEL(QuantizeAndDequantizeV4, RoundTrip).Types("T", kFloatTypes).ViaFloat32("T");
}

}  // namespace tfcore
