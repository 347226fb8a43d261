#include "base/shapes.h"

namespace tfcore::gpu {

int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  TFC_REQUIRE(!__builtin_add_overflow(a, b, &sum), "the size ", a, " + ", b, " is too large");
  return sum;
}

int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product = 0;
  TFC_REQUIRE(!__builtin_mul_overflow(a, b, &product), "the size ", a, " * ", b, " is too large");
  return product;
}

int64_t CountOf(const Dims& dims) {
  int64_t count = 1;
  for (const int64_t dim : dims) {
    TFC_REQUIRE(dim >= 0, "the shape ", dims, " has a negative size");
    if (dim == 0) count = 0;
  }
  for (const int64_t dim : dims) count = CheckedMul(count, dim);
  return count;
}

int NormalizeAxis(int64_t axis, int rank) {
  TFC_REQUIRE(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims Broadcast(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims result = a.size() < b.size() ? b : a;
  int64_t* dim = result.data() + (result.size() - shorter.size());
  for (const int64_t other : shorter) {
    TFC_REQUIRE(*dim == other || *dim == 1 || other == 1, "incompatible shapes: ", a, " and ", b,
                " do not broadcast");
    if (*dim == 1) *dim = other;
    ++dim;
  }
  return result;
}

Dims Part(const Dims& dims, int first, int last) {
  return {dims.begin() + first, dims.begin() + scalar::Smaller(last, RankOf(dims))};
}

Dims Concatenate(Dims a, const Dims& b) {
  for (const int64_t dim : b) a.push_back(dim);
  return a;
}

Dims Without(Dims dims, int axis) {
  dims.erase(dims.begin() + axis);
  return dims;
}

Dims StridesOf(const Dims& dims) {
  Dims strides(dims.size());
  int64_t stride = CountOf(dims) > 0 ? 1 : 0;  // The other axes of an empty array may be vast.
  for (int axis = RankOf(dims) - 1; axis >= 0; stride *= dims[axis--]) strides[axis] = stride;
  return strides;
}

int MergeAxes(const Dims& dims, std::initializer_list<const Dims*> strides, int64_t* merged_dims,
              int64_t (*merged_strides)[kMaxAxes]) {
  merged_dims[0] = 1;
  if (CountOf(dims) == 0) return 1;
  int rank = 0;
  for (int axis = RankOf(dims) - 1; axis >= 0; --axis) {
    if (dims[axis] == 1) continue;
    bool continues = rank > 0;
    for (size_t i = 0; continues && i < strides.size(); ++i) {
      continues =
          (*strides.begin()[i])[axis] == merged_strides[i][rank - 1] * merged_dims[rank - 1];
    }
    if (continues) {
      merged_dims[rank - 1] *= dims[axis];
      continue;
    }
    if (rank == kMaxAxes) {
      Fail(TF_UNIMPLEMENTED, {"the GPU handles ", kMaxAxes, " axes that cannot be merged, and ",
                              dims, " has more; run the op on the CPU"});
    }
    for (size_t i = 0; i < strides.size(); ++i)
      merged_strides[i][rank] = (*strides.begin()[i])[axis];
    merged_dims[rank++] = dims[axis];
  }
  return scalar::Larger(rank, 1);
}

}  // namespace tfcore::gpu
