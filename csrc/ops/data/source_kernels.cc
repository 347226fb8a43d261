// Datasets that are made of tensors, numbers, or what a function gives.
#include "core/convert.h"
#include "ops/data/dataset.h"

namespace tfcore {
namespace {

using namespace data;

void FromTensors(KernelContext& ctx) {
  ctx.set_output(0, ListDataset(ctx.node().input_types, {InputList(ctx, "components")}));
}

void FromList(KernelContext& ctx) {
  const std::vector<DType> types = ctx.attrs().GetTypes("output_types");
  const auto width = static_cast<int>(types.size());
  TFC_REQUIRE(ctx.num_inputs() % width == 0, ctx.num_inputs(), " tensors do not make elements of ",
              width, " components");
  std::vector<Element> elements(static_cast<size_t>(ctx.num_inputs() / width));
  for (int i = 0; i < ctx.num_inputs(); ++i) elements[i / width].push_back(ctx.input(i));
  ctx.set_output(0, ListDataset(types, std::move(elements)));
}

void FromSlices(KernelContext& ctx) {
  const Element tensors = InputList(ctx, "components");
  for (const Tensor& tensor : tensors) {
    WithRankAtLeast(tensor.shape(), 1, "each component");
    MergeDims(tensor.dim(0), tensors[0].dim(0), "the components' first dimensions");
  }
  SetDataset(ctx, tensors[0].dim(0), [=] {
    return MakeCursor([=, row = int64_t{0}](RunEnvironment&, Element& out) mutable {
      if (row == tensors[0].dim(0)) return false;
      out.resize(tensors.size());
      for (size_t i = 0; i < tensors.size(); ++i) out[i] = tensors[i].Row(row);
      ++row;
      return true;
    });
  });
}

void Range(KernelContext& ctx) {
  const int64_t start = InputInt(ctx, "start");
  const int64_t stop = InputInt(ctx, "stop");
  const int64_t step = InputInt(ctx, "step");
  TFC_REQUIRE(step != 0, "step must be a non-zero integer");
  const DType dtype = ctx.attrs().GetTypes("output_types")[0];
  // Unsigned, since the distance between the ends may not fit otherwise.
  const auto first = static_cast<uint64_t>(start);
  const auto last = static_cast<uint64_t>(stop);
  const auto stride = static_cast<uint64_t>(step);
  uint64_t count = 0;
  if (step > 0 && start < stop) count = (last - first - 1) / stride + 1;
  if (step < 0 && start > stop) count = (first - last - 1) / (0 - stride) + 1;
  const bool is_endless = count >= INT64_MAX || (count > 0 && stop == INT64_MAX);
  SetDataset(ctx, is_endless ? kInfinite : static_cast<int64_t>(count), [=] {
    return MakeCursor([=, index = uint64_t{0}](RunEnvironment&, Element& out) mutable {
      if (index == count) return false;
      out.resize(1);
      out[0] = Convert(Tensor::Scalar(static_cast<int64_t>(first + index++ * stride)), dtype);
      return true;
    });
  });
}

class Generation final : public Cursor {
 public:
  Generation(Function init, Function next, Function finalize)
      : init_(std::move(init)), next_(std::move(next)), finalize_(std::move(finalize)) {}
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;
  ~Generation() override {
    try {
      RunEnvironment run;
      if (state_) finalize_(run, std::move(*state_));
    } catch (...) {
      state_.reset();  // there is nobody to tell
    }
  }

 private:
  bool Advance(RunEnvironment& run, Element& out) override {
    // If starting fails, that is reported once, and then the dataset ends.
    if (!std::exchange(has_begun_, true)) state_ = init_(run, {});
    if (!state_) return false;
    try {
      out = next_(run, *state_);
      return true;
    } catch (const Error& error) {
      if (error.code() != Code::kOutOfRange) throw;
    }
    return false;
  }

  const Function init_;
  const Function next_;
  const Function finalize_;
  bool has_begun_ = false;
  std::optional<Element> state_;
};

void Generator(KernelContext& ctx, Functions& functions) {
  const Function init = functions.Get(ctx, "init_func", "init_func_other_args");
  const Function next = functions.Get(ctx, "next_func", "next_func_other_args");
  const Function finalize = functions.Get(ctx, "finalize_func", "finalize_func_other_args");
  SetDataset(ctx, kUnknown, [=] { return Ref<Cursor>(MakeRef<Generation>(init, next, finalize)); });
}

// The datasets that are given one of these keep their state themselves.
void DummyResource(KernelContext& ctx) { ctx.Allocate(0, {}); }

}  // namespace

TFC_KERNELS(data, source) {
  TFC_KERNEL(TensorDataset, FromTensors);
  TFC_KERNEL(ListDataset, FromList);
  TFC_KERNEL(TensorSliceDataset, FromSlices);
  TFC_KERNEL(RangeDataset, Range);
  TFC_KERNEL(GeneratorDataset, WithFunctions<Generator>);
  TFC_KERNEL(DummySeedGenerator, DummyResource);
  TFC_KERNEL(DummyMemoryCache, DummyResource);
}

}  // namespace tfcore
