#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/common/elementwise.h"

namespace tfcore {
namespace {

void RequireOneShape(const KernelContext& ctx) {
  for (int i = 1; i < ctx.num_inputs(); ++i) {
    TFC_REQUIRE(ctx.input(i).shape() == ctx.input(0).shape(), "input ", i, " has shape ",
                ctx.input(i).shape(), ", but input 0 has shape ", ctx.input(0).shape());
  }
}

// Adds from left to right. Narrow dtypes are rounded only once, at the end.
class AddNumbers : public Kernel {
 public:
  explicit AddNumbers(const KernelSetup& setup)
      : add_(ChooseLoop<kAddFunction, kWideNumbers, &Loops::add>(setup)) {}

  void Compute(KernelContext& ctx) override {
    RequireOneShape(ctx);
    if (ctx.num_inputs() == 1) return ctx.set_output(0, ctx.TakeInput(0));
    add_.input == ctx.output_type(0) ? AddByTiles(ctx) : AddWidened(ctx);
  }

 private:
  // A tile's running sum stays in the cache, and is written out after its last input is read.
  void AddByTiles(KernelContext& ctx) const {
    constexpr int64_t kTile = 1024;
    const int count = ctx.num_inputs();
    const int64_t size = ctx.input(0).size();
    const auto bytes = static_cast<int64_t>(SizeOf(add_.input));
    char* output = ctx.ReuseOrAllocate(0, ctx.input(0).shape(), {0, 1}).data<char>();
    const double cost = add_.cost * kTile * (count - 1);
    ParallelFor((size + kTile - 1) / kTile, cost, [&](int64_t begin, int64_t end) {
      alignas(64) char sum[kTile * sizeof(Complex128)];
      for (int64_t start = begin * kTile; start < end * kTile; start += kTile) {
        const auto tile = [&](int i) { return ctx.input(i).data<char>() + start * bytes; };
        for (int i = 1; i < count; ++i) {
          const void* operands[] = {i == 1 ? tile(0) : sum, tile(i)};
          add_.run(operands, 0, i + 1 == count ? output + start * bytes : sum,
                   std::min(kTile, size - start));
        }
      }
    });
  }

  void AddWidened(KernelContext& ctx) const {
    Tensor sum = Convert(ctx.input(0), add_.input);
    for (int i = 1; i < ctx.num_inputs(); ++i) {
      const Tensor term = Convert(ctx.input(i), add_.input);
      const Tensor* operands[] = {&sum, &term};
      BroadcastLoop(add_.run, add_.cost, operands, sum);
    }
    ctx.set_output(0, Convert(sum, ctx.output_type(0)));
  }

  TypedLoop add_;
};

class Accumulate : public AddNumbers {
 public:
  using AddNumbers::AddNumbers;

  void Compute(KernelContext& ctx) override {
    ctx.InferShapes();  // Checks the attribute `shape`.
    AddNumbers::Compute(ctx);
  }
};

// An element that holds no object counts as zero.
void AddVariants(KernelContext& ctx) {
  RequireOneShape(ctx);
  const auto sums = ctx.Allocate(0, ctx.input(0).shape()).span<Ref<Object>>();
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    const auto* terms = ctx.input(i).data<Ref<Object>>();
    for (size_t k = 0; k < sums.size(); ++k) {
      if (terms[k]) sums[k] = sums[k] ? sums[k]->Add(*terms[k]) : terms[k];
    }
  }
}

void Cross(KernelContext& ctx) {
  Tensor& product = ctx.Allocate(0, ctx.InferShapes()[0]);
  Dispatch<DType::kFloat64 | DType::kInt64>(product.dtype(), [&]<typename T>() {
    const T *a = ctx.input(0).data<T>(), *b = ctx.input(1).data<T>();
    T* out = product.data<T>();
    for (int64_t left = product.size(); left > 0; left -= 3, a += 3, b += 3, out += 3) {
      out[0] = a[1] * b[2] - a[2] * b[1];
      out[1] = a[2] * b[0] - a[0] * b[2];
      out[2] = a[0] * b[1] - a[1] * b[0];
    }
  });
}

}  // namespace

TFC_KERNELS(math, combine) {
  TFC_KERNEL(AddN, Make<AddNumbers>).Types("T", kNumberTypes);
  TFC_KERNEL(AddN, AddVariants).Types("T", DType::kVariant);
  TFC_KERNEL(AccumulateNV2, Make<Accumulate>).Types("T", kNumberTypes);
  TFC_KERNEL(Cross, Cross)
      .Types("T", DType::kFloat64 | DType::kInt64)
      .Widen("T", kAnyFloat - DType::kFloat64, DType::kFloat64)
      .Widen("T", kIntegerTypes - DType::kInt64, DType::kInt64);
}

}  // namespace tfcore
