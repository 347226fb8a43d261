// Shapes, and the order in which a kernel's threads walk over one.
#pragma once

#include "base/failure.h"
#include "scalar/host_device.h"

namespace tfcore::gpu {

inline int RankOf(const Dims& dims) { return static_cast<int>(dims.size()); }

// All of these throw on overflow, a negative size, a bad axis or a mismatch.
int64_t CheckedAdd(int64_t a, int64_t b);
int64_t CheckedMul(int64_t a, int64_t b);
int64_t CountOf(const Dims& dims);
int NormalizeAxis(int64_t axis, int rank);
Dims Broadcast(const Dims& a, const Dims& b);

// The axes in [first, last), where `last` may be past the end.
Dims Part(const Dims& dims, int first, int last = INT32_MAX);
Dims Concatenate(Dims a, const Dims& b);
Dims Without(Dims dims, int axis);
// In elements, of a dense row-major array.
Dims StridesOf(const Dims& dims);

inline constexpr int kMaxAxes = 12;

// Drops axes of size 1, merges neighbours that every operand crosses as one, and writes the rest
// innermost first. Returns how many there are: at least one.
int MergeAxes(const Dims& dims, std::initializer_list<const Dims*> strides, int64_t* merged_dims,
              int64_t (*merged_strides)[kMaxAxes]);

// Leads from an element's row-major index in a shape to its offsets in operands that have strides.
template <int kOperands>
struct Layout {
  struct Offsets {
    int64_t of[kOperands];
  };

  template <typename... Strides>
  explicit Layout(const Dims& shape, const Strides&... given) : size(CountOf(shape)) {
    static_assert(sizeof...(given) == kOperands);
    rank = MergeAxes(shape, {&given...}, dims, strides);
  }

  TFC_HOST_DEVICE Offsets At(int64_t index) const {
    Offsets offsets{};
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t outer = axis + 1 < rank ? index / dims[axis] : 0;
      const int64_t position = index - outer * dims[axis];
      for (int i = 0; i < kOperands; ++i) offsets.of[i] += position * strides[i][axis];
      index = outer;
    }
    return offsets;
  }

  int64_t size;
  int rank = 0;
  int64_t dims[kMaxAxes] = {};
  int64_t strides[kOperands][kMaxAxes] = {};
};

}  // namespace tfcore::gpu
