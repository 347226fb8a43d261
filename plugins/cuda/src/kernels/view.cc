#include "kernels/view.h"

#include "kernels/launch.h"

namespace tfcore::gpu {
namespace {

template <typename Word>
void CopyWords(Context& ctx, const Layout<2>& layout, void* to_memory, const void* from_memory) {
  Word* to = static_cast<Word*>(to_memory);
  const Word* from = static_cast<const Word*>(from_memory);
  ForEach(ctx, layout.size, [=] TFC_DEVICE(int64_t i) {
    const auto at = layout.At(i);
    to[at.of[0]] = from[at.of[1]];
  });
}

template <typename Word>
void FillWords(Context& ctx, const Tensor& tensor, uint64_t element) {
  Word* to = tensor.data<Word>();
  ForEach(ctx, tensor.size(), [=] TFC_DEVICE(int64_t i) { to[i] = static_cast<Word>(element); });
}

}  // namespace

bool View::IsDense() const {
  const Dims dense = StridesOf(dims);
  for (int axis = 0; axis < rank(); ++axis) {
    if (dims[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

View View::Permuted(const Dims& order) const {
  View result = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    result.dims[axis] = dims[order[axis]];
    result.strides[axis] = strides[order[axis]];
  }
  return result;
}

View View::BroadcastTo(const Dims& shape) const {
  TFC_REQUIRE(Broadcast(dims, shape) == shape, "shape ", dims, " does not broadcast to ", shape);
  View result = *this;
  result.dims = shape;
  result.strides.assign(shape.size(), 0);
  for (int axis = 0; axis < rank(); ++axis) {
    if (dims[axis] != 1) result.strides[axis + RankOf(shape) - rank()] = strides[axis];
  }
  return result;
}

View View::Sliced(int axis, int64_t first, int64_t count, int64_t step) const {
  View result = *this;
  if (count > 0) result.memory += first * strides[axis] * item_size();
  result.dims[axis] = count;
  result.strides[axis] *= step;
  return result;
}

View View::Box(const Dims& first, const Dims& counts) const {
  View result = *this;
  for (int axis = 0; axis < rank(); ++axis) result = result.Sliced(axis, first[axis], counts[axis]);
  return result;
}

void Copy(Context& ctx, const View& to, const View& from) {
  const View source = from.BroadcastTo(to.dims);
  const Layout<2> layout(to.dims, to.strides, source.strides);
  if (layout.size == 0) return;
  if (to.IsDense() && source.IsDense()) {
    return Check(cudaMemcpyAsync(to.memory, source.memory, layout.size * to.item_size(),
                                 cudaMemcpyDeviceToDevice, ctx.stream().handle),
                 "cudaMemcpyAsync");
  }
  TFC_BY_SIZE(to.item_size(), CopyWords, ctx, layout, to.memory, source.memory);
}

View Dense(Context& ctx, const View& view) {
  if (view.IsDense()) return view;
  View copy = ctx.Temporary(view.type, view.dims);
  Copy(ctx, copy, view);
  return copy;
}

Tensor FillWithZeros(Context& ctx, const Tensor& tensor) {
  if (const int64_t bytes = tensor.size() * tensor.item_size(); bytes > 0)
    Check(cudaMemsetAsync(tensor.memory, 0, bytes, ctx.stream().handle), "cudaMemsetAsync");
  return tensor;
}

Tensor FillWithBits(Context& ctx, const Tensor& tensor, uint64_t element) {
  TFC_BY_SIZE(tensor.item_size(), FillWords, ctx, tensor, element);
  return tensor;
}

}  // namespace tfcore::gpu
