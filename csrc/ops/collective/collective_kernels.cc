// These check their inputs and make their outputs. MPI moves the bytes, and is reached through
// Python (tfcore/distribute/_group.py), so that no build depends on one MPI's binary interface.
#include "core/host_function.h"
#include "core/kernel.h"
#include "ops/collective/collective_rules.h"

namespace tfcore {
namespace {

class Group {
 public:
  // `first` is the position of the input group_size.
  Group(const KernelContext& ctx, int first)
      : size_(GroupSize(ctx.input(first))),
        keys_{ctx.input(first + 1).ToInt("group_key"), ctx.input(first + 2).ToInt("instance_key")},
        timeout_(ctx.attrs().GetFloat("timeout_seconds")) {}

  int64_t size() const { return size_; }

  // Fills `result`, which may be `source` itself.
  void Exchange(const std::string& action, const Tensor& source, const Tensor& result) const {
    const int64_t numbers[] = {size_, keys_[0], keys_[1]};
    const Tensor arguments[] = {Tensor::String(action), Tensor::FromInts(DType::kInt64, numbers),
                                Tensor::Scalar(timeout_), source, result};
    CallHostFunction("collective", arguments);
  }

 private:
  int64_t size_;
  int64_t keys_[2];
  double timeout_;
};

template <typename T>
void DivideAs(Tensor& data, int64_t divisor) {
  if (data.dtype() != kDTypeOf<T>) return;
  for (T& value : data.span<T>()) value /= static_cast<T>(divisor);
}

void Finish(KernelContext& ctx, const Group& group, Tensor data) {
  if (ctx.attrs().GetString("final_op") == "Div") {
    DivideAs<float>(data, group.size());
    DivideAs<double>(data, group.size());
    DivideAs<int32_t>(data, group.size());
    DivideAs<int64_t>(data, group.size());
  }
  ctx.set_output(0, std::move(data));
}

void Reduce(KernelContext& ctx) {
  const Group group(ctx, 1);
  Tensor data = ctx.TakeInput(0);
  if (group.size() == 1) return ctx.set_output(0, std::move(data));
  if (!data.IsExclusive()) data = data.Clone();
  group.Exchange("reduce " + ctx.attrs().GetString("merge_op"), data, data);
  Finish(ctx, group, std::move(data));
}

void ReduceScatter(KernelContext& ctx) {
  const Group group(ctx, 1);
  const Shape shape = ctx.InferShapes()[0];
  if (group.size() == 1) return ctx.set_output(0, ctx.input(0));
  Tensor data(ctx.output_type(0), shape);
  group.Exchange("scatter " + ctx.attrs().GetString("merge_op"), ctx.input(0), data);
  Finish(ctx, group, std::move(data));
}

void Gather(KernelContext& ctx) {
  const Group group(ctx, 1);
  const Shape shape = ctx.InferShapes()[0];
  if (group.size() == 1) return ctx.set_output(0, ctx.input(0));
  group.Exchange("gather", ctx.input(0), ctx.Allocate(0, shape));
}

void Send(KernelContext& ctx) {
  const Group group(ctx, 1);
  if (group.size() > 1) group.Exchange("send", ctx.input(0), ctx.input(0));
  ctx.set_output(0, ctx.input(0));
}

void Receive(KernelContext& ctx) {
  const Group group(ctx, 0);
  TFC_REQUIRE(group.size() > 1, "a group of one has nobody to receive from");
  const Tensor& data = ctx.Allocate(0, ctx.input(3).ToShape());
  group.Exchange("receive", data, data);
}

}  // namespace

TFC_KERNELS(collective, collective) {
  constexpr TypeSet kMerged = kFloatTypes | kIndexTypes;
  TFC_KERNEL(CollectiveReduceV2, Reduce).Types("T", kMerged).ViaFloat32("T");
  TFC_KERNEL(CollectiveReduceScatterV2, ReduceScatter).Types("T", kMerged).ViaFloat32("T");
  TFC_KERNEL(CollectiveGatherV2, Gather);
  TFC_KERNEL(CollectiveBcastSendV2, Send);
  TFC_KERNEL(CollectiveBcastRecvV2, Receive);
}

}  // namespace tfcore
