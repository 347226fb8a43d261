// Strided views of device memory. Nearly all movement of data is a copy from one to another.
#pragma once

#include "base/context.h"

namespace tfcore::gpu {

struct View {
  View(const Tensor& tensor) : View(tensor, tensor.dims) {}
  // The tensor, reshaped.
  View(const Tensor& tensor, const Dims& shape)
      : memory(tensor.data<char>()), type(tensor.type), dims(shape), strides(StridesOf(shape)) {}

  int rank() const { return RankOf(dims); }
  int item_size() const { return static_cast<int>(TF_DataTypeSize(type)); }
  float* floats() const { return reinterpret_cast<float*>(memory); }
  bool IsDense() const;

  // Axis i of the result is axis order[i].
  View Permuted(const Dims& order) const;
  // Throws unless it broadcasts to the shape.
  View BroadcastTo(const Dims& shape) const;
  // The caller has checked that the positions are in range.
  View Sliced(int axis, int64_t first, int64_t count, int64_t step = 1) const;
  View Box(const Dims& first, const Dims& counts) const;

  char* memory;
  TF_DataType type;
  Dims dims;
  Dims strides;  // in elements
};

// `from` is broadcast.
void Copy(Context& ctx, const View& to, const View& from);
// The view itself if it is dense, and else a dense copy.
View Dense(Context& ctx, const View& view);
// Both return the tensor.
Tensor FillWithZeros(Context& ctx, const Tensor& tensor);
Tensor FillWithBits(Context& ctx, const Tensor& tensor, uint64_t element);

}  // namespace tfcore::gpu
