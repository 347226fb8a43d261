#include "core/copy.h"

#include <algorithm>
#include <cstring>

#include "base/thread_pool.h"

namespace tfcore {
namespace {

// Plain elements move as raw bytes, which need no alignment.
template <size_t kSize>
struct Bytes {
  unsigned char bytes[kSize];
};

template <typename Body>
void DispatchBySize(DType dtype, Body&& body) {
  if (dtype == DType::kString) return body.template operator()<TString>();
  if (kObjectTypes.Has(dtype)) return body.template operator()<Ref<Object>>();
  switch (SizeOf(dtype)) {
    case 1:
      return body.template operator()<Bytes<1>>();
    case 2:
      return body.template operator()<Bytes<2>>();
    case 4:
      return body.template operator()<Bytes<4>>();
    case 8:
      return body.template operator()<Bytes<8>>();
    default:
      return body.template operator()<Bytes<16>>();
  }
}

struct Axis {
  int64_t extent = 1;
  int64_t from = 0;
  int64_t to = 0;
};

using PlaneCopier = void (*)(const void* from, void* to, Axis rows, Axis columns);

template <typename T>
void CopyPlane(const void* from_bytes, void* to_bytes, Axis rows, Axis columns) {
  const T* from = static_cast<const T*>(from_bytes);
  T* to = static_cast<T*>(to_bytes);
  if (columns.from == 1 && columns.to == 1 && columns.extent * sizeof(T) >= 16) {
    for (int64_t r = 0; r < rows.extent; ++r) {
      std::copy_n(from + r * rows.from, columns.extent, to + r * rows.to);
    }
    return;
  }
  // When the rows are what is contiguous in the source, narrow strips keep its lines in the cache.
  const int64_t strip = rows.from == 1 ? 16 : columns.extent;
  for (int64_t first = 0; first < columns.extent; first += strip) {
    const int64_t last = std::min(first + strip, columns.extent);
    for (int64_t r = 0; r < rows.extent; ++r) {
      const T* source = from + r * rows.from;
      T* target = to + r * rows.to;
      for (int64_t c = first; c < last; ++c) target[c * columns.to] = source[c * columns.from];
    }
  }
}

// Drops axes of extent 1 and joins those that are adjacent on both sides. Returns how many are
// left.
int Simplify(std::span<const int64_t> extent, std::span<const int64_t> from,
             std::span<const int64_t> to, Axis* axes) {
  int count = 0;
  for (size_t i = 0; i < extent.size(); ++i) {
    if (extent[i] == 1) continue;
    Axis* outer = count > 0 ? &axes[count - 1] : nullptr;
    if (outer && outer->from == from[i] * extent[i] && outer->to == to[i] * extent[i]) {
      *outer = {outer->extent * extent[i], from[i], to[i]};
    } else {
      axes[count++] = {extent[i], from[i], to[i]};
    }
  }
  return count;
}

}  // namespace

void CopyElements(DType dtype, const void* from, void* to, int64_t count) {
  if (count <= 0) return;
  if (dtype == DType::kString) {
    std::copy_n(static_cast<const TString*>(from), count, static_cast<TString*>(to));
  } else if (kObjectTypes.Has(dtype)) {
    std::copy_n(static_cast<const Ref<Object>*>(from), count, static_cast<Ref<Object>*>(to));
  } else {
    std::memcpy(to, from, count * SizeOf(dtype));
  }
}

void CopyElements(const Tensor& from, int64_t from_index, Tensor& to, int64_t to_index,
                  int64_t count) {
  const size_t width = SizeOf(from.dtype());
  CopyElements(from.dtype(), from.data<char>() + from_index * width,
               to.data<char>() + to_index * width, count);
}

void FillElements(DType dtype, const void* value, void* to, int64_t count) {
  if (count <= 0) return;
  DispatchBySize(dtype, [&]<typename T>() {
    T* target = static_cast<T*>(to);
    const int64_t seeded = std::min<int64_t>(count, 32);
    std::fill_n(target, seeded, T(*static_cast<const T*>(value)));
    // Doubling hands the rest to memcpy, in blocks that stay in the cache.
    for (int64_t done = seeded; done < count;) {
      const int64_t block = std::min({done, count - done, int64_t{4096}});
      std::copy_n(target, block, target + done);
      done += block;
    }
  });
}

void CopyStrided(DType dtype, std::span<const int64_t> extent, const void* from,
                 std::span<const int64_t> from_strides, void* to,
                 std::span<const int64_t> to_strides) {
  if (std::find(extent.begin(), extent.end(), 0) != extent.end()) return;
  Axis axes[64];  // Extents of 2 or more, whose product fits in 63 bits.
  int outer = Simplify(extent, from_strides, to_strides, axes);

  // The work is planes of rows and columns, for each index of the outer axes.
  const Axis columns = outer > 0 ? axes[--outer] : Axis{1, 1, 1};
  if (columns.from != 1) {
    Axis* contiguous = std::find_if(axes, axes + outer, [](const Axis& a) { return a.from == 1; });
    if (contiguous != axes + outer) std::swap(*contiguous, axes[outer - 1]);
  }
  const Axis rows = outer > 0 ? axes[--outer] : Axis{};

  PlaneCopier copy_plane = nullptr;
  DispatchBySize(dtype, [&]<typename T>() { copy_plane = &CopyPlane<T>; });
  int64_t total_rows = rows.extent;
  for (int i = 0; i < outer; ++i) total_rows *= axes[i].extent;
  const auto width = static_cast<int64_t>(SizeOf(dtype));
  const double element_cost = columns.from == 1 ? static_cast<double>(width) / 8 : 1.5;

  ParallelFor(total_rows, 4 + element_cost * static_cast<double>(columns.extent),
              [&](int64_t begin, int64_t end) {
                constexpr int64_t kRowsPerPlane = 256;
                while (begin < end) {
                  const int64_t row = begin % rows.extent;
                  int64_t from_offset = row * rows.from, to_offset = row * rows.to;
                  for (int64_t i = outer, rest = begin / rows.extent; rest > 0 && i-- > 0;) {
                    from_offset += rest % axes[i].extent * axes[i].from;
                    to_offset += rest % axes[i].extent * axes[i].to;
                    rest /= axes[i].extent;
                  }
                  const int64_t count = std::min({rows.extent - row, end - begin, kRowsPerPlane});
                  copy_plane(static_cast<const char*>(from) + from_offset * width,
                             static_cast<char*>(to) + to_offset * width,
                             {count, rows.from, rows.to}, columns);
                  begin += count;
                }
              });
}

Shape StridesOf(const Shape& shape) {
  Shape strides = shape;
  int64_t stride = 1;
  for (int i = shape.rank() - 1; i >= 0; --i) {
    strides[i] = stride;
    stride *= shape[i];
  }
  return strides;
}

Tensor Transpose(const Tensor& input, std::span<const int64_t> permutation) {
  const int rank = input.rank();
  TFC_REQUIRE(static_cast<int64_t>(permutation.size()) == rank, "a permutation of ", input,
              " needs ", rank, " axes, but has ", permutation.size());
  const Shape strides = StridesOf(input.shape());
  Shape shape = input.shape(), from_strides = strides, seen = Shape::OfRank(rank, 0);
  bool keeps_order = true;
  for (int64_t i = 0, previous = -1; i < rank; ++i) {
    const int64_t axis = permutation[i];
    TFC_REQUIRE(axis >= 0 && axis < rank && !seen[axis]++, "[", StrJoin(permutation),
                "] is not a permutation of ", rank, " axes");
    shape[i] = input.shape()[axis];
    from_strides[i] = strides[axis];
    if (shape[i] == 1) continue;
    keeps_order &= axis > previous;
    previous = axis;
  }
  if (keeps_order || input.size() == 0) return input.Reshaped(shape);
  Tensor output(input.dtype(), shape);
  CopyStrided(input.dtype(), shape.dims(), input.data(), from_strides.dims(), output.data(),
              StridesOf(shape).dims());
  return output;
}

Tensor Transpose(const Tensor& input, std::initializer_list<int64_t> permutation) {
  return Transpose(input, std::span(permutation.begin(), permutation.size()));
}

Tensor BroadcastTo(const Tensor& input, const Shape& shape) {
  TFC_REQUIRE(input.rank() <= shape.rank(), "cannot broadcast ", input.shape(), " to ", shape);
  const Shape strides = StridesOf(input.shape());
  Shape from_strides = Shape::OfRank(shape.rank(), 0);
  for (int i = 0, offset = shape.rank() - input.rank(); i < input.rank(); ++i) {
    if (input.shape()[i] == 1) continue;
    TFC_REQUIRE(input.shape()[i] == shape[offset + i], "cannot broadcast ", input.shape(), " to ",
                shape);
    from_strides[offset + i] = strides[i];
  }
  if (shape.num_elements() == input.size()) return input.Reshaped(shape);
  Tensor output(input.dtype(), shape);
  CopyStrided(input.dtype(), shape.dims(), input.data(), from_strides.dims(), output.data(),
              StridesOf(shape).dims());
  return output;
}

}  // namespace tfcore
