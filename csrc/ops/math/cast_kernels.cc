// From values of one kind to another: dtypes and buckets.
#include <algorithm>
#include <bit>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// Stored bits of the significand, or 0 for a dtype that has none.
int FractionBits(DType type) {
  switch (type) {
    case DType::kBFloat16:
      return 7;
    case DType::kFloat16:
      return 10;
    case DType::kFloat32:
    case DType::kComplex64:
      return 23;
    case DType::kFloat64:
    case DType::kComplex128:
      return 52;
    default:
      return 0;
  }
}

// Clears the lowest bits of each float, but for NaN, which would become infinite.
template <typename Float, typename Bits>
void ClearLowBits(Tensor& tensor, int count) {
  const Bits mask = ~Bits{0} << count;
  for (Float& x : std::span(tensor.data<Float>(), tensor.byte_size() / sizeof(Float))) {
    if (x == x) x = std::bit_cast<Float>(std::bit_cast<Bits>(x) & mask);
  }
}

class Cast : public Kernel {
 public:
  explicit Cast(const KernelSetup& setup)
      : from_(setup.node().input_types[0]), to_(setup.node().output_types[0]) {
    if (from_ != to_ && !(kConvertibleTypes.Has(from_) && kConvertibleTypes.Has(to_))) {
      Fail(Code::kUnimplemented, "cannot cast ", from_, " to ", to_);
    }
    if (setup.attrs().GetBool("Truncate") && !kHalfTypes.Has(from_) && FractionBits(to_) > 0) {
      dropped_bits_ = FractionBits(from_) - FractionBits(to_);
    }
  }

  void Compute(KernelContext& ctx) override {
    if (from_ == to_) return ctx.set_output(0, ctx.TakeInput(0));
    if (dropped_bits_ <= 0) return ctx.set_output(0, Convert(ctx.input(0), to_));
    Tensor truncated = ctx.input(0).Clone();
    if (FractionBits(from_) == FractionBits(DType::kFloat32)) {
      ClearLowBits<float, uint32_t>(truncated, dropped_bits_);
    } else {
      ClearLowBits<double, uint64_t>(truncated, dropped_bits_);
    }
    ctx.set_output(0, Convert(truncated, to_));
  }

 private:
  DType from_;
  DType to_;
  int dropped_bits_ = 0;
};

class Bucketize : public Kernel {
 public:
  explicit Bucketize(const KernelSetup& setup) : bounds_(setup.attrs().GetFloats("boundaries")) {
    TFC_REQUIRE(std::is_sorted(bounds_.begin(), bounds_.end()), "the boundaries [",
                StrJoin(bounds_), "] must be in ascending order");
  }

  void Compute(KernelContext& ctx) override {
    const Tensor input = Convert(ctx.input(0), DType::kFloat64);
    const auto* x = input.data<double>();
    auto* buckets = ctx.Allocate(0, input.shape()).data<int32_t>();
    ParallelFor(input.size(), 30, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const auto above = std::upper_bound(bounds_.begin(), bounds_.end(), x[i]);
        buckets[i] = static_cast<int32_t>(above - bounds_.begin());
      }
    });
  }

 private:
  std::vector<float> bounds_;
};

}  // namespace

TFC_KERNELS(math, cast) {
  // Strings and objects cast only to themselves.
  constexpr TypeSet kTypes = kConvertibleTypes | DType::kString | kObjectTypes;
  TFC_KERNEL(Cast, Make<Cast>).Types("SrcT", kTypes).Types("DstT", kTypes);
  TFC_KERNEL(Bucketize, Make<Bucketize>).Types("T", kFloatTypes | kIndexTypes);
}

}  // namespace tfcore
