// A box within a tensor: the part that one partition of a variable holds.
#pragma once

#include "core/tensor.h"

namespace tfcore {

struct TensorSlice {
  // The length that stands for a whole axis. Stored keys tell it from the axis's actual length.
  static constexpr int64_t kWholeAxis = -1;

  static TensorSlice Whole(int rank);
  // From and to a TensorSliceProto.
  static TensorSlice Decode(std::string_view bytes);
  std::string Encode() const;
  // The key under which checkpoints store this slice of the named tensor.
  std::string Key(std::string_view name) const;

  bool FitsIn(const Shape& whole) const;
  // These need a slice that fits.
  Shape ShapeIn(const Shape& whole) const;
  TensorSlice Intersect(const TensorSlice& other, const Shape& whole) const;

  Shape start;
  Shape length;
};

// An argument of the save and restore ops. "4 6 0,2:-" is rows 0 and 1 of a 4 by 6 tensor.
struct SliceSpec {
  // Throws kInvalidArgument on text that is malformed, or whose slice does not fit its shape.
  static SliceSpec Parse(std::string_view text);

  Shape whole;
  TensorSlice slice;
};

}  // namespace tfcore
