#include "ops/common/strided_slice.h"

#include <algorithm>

#include "core/copy.h"
#include "ops/common/elements.h"
#include "scalar/axes.h"

namespace tfcore {
namespace {

constexpr int kMaskBits = 32;

bool Bit(int64_t mask, int64_t index) { return ((mask >> index) & 1) != 0; }

// In shape inference, a tensor whose value is unknown is null.
struct Spec {
  const SliceMasks& masks;
  const Tensor* begin;
  const Tensor* end;
  const Tensor* strides;
  int64_t length;
};

int64_t SpecLength(const Shape& begin, const Shape& end, const Shape& strides) {
  if (begin.rank() == 1 && begin == end && begin == strides) return begin[0];
  const char* what = "the shapes of begin, end and strides";
  return WithRank(Merge(Merge(begin, end, what), strides, what), 1, "begin")[0];
}

void SelectIndex(const Spec& spec, int item, int axis, Window& window) {
  const int64_t dim = window.extent[axis];
  window.extent[axis] = 1;
  TFC_REQUIRE(!spec.strides || IntAt(*spec.strides, item) > 0, "strides[", item,
              "] must be positive, since it goes with a single index");
  if (!spec.begin || dim == kUnknownDim) return;
  const int64_t index = IntAt(*spec.begin, item);
  TFC_REQUIRE(index >= -dim && index < dim, "index ", index, " is out of bounds for axis ", axis,
              " of size ", dim);
  window.begin[axis] = index < 0 ? index + dim : index;
}

void SelectRange(const Spec& spec, int item, int axis, Window& window) {
  const int64_t dim = window.extent[axis];
  const int64_t step = spec.strides ? IntAt(*spec.strides, item) : 1;
  TFC_REQUIRE(step != 0, "strides[", item, "] must not be zero");
  if (dim == 0) return;
  const bool open_begin = Bit(spec.masks.begin, item);
  const bool open_end = Bit(spec.masks.end, item);
  if (dim == kUnknownDim || !spec.strides || !(open_begin || spec.begin) ||
      !(open_end || spec.end)) {
    window.extent[axis] = kUnknownDim;
    return;
  }
  SliceAxis slice{.input = dim, .step = step};
  slice.Select(open_begin ? slice.Start() : slice.Bound(IntAt(*spec.begin, item)),
               open_end ? slice.Stop() : slice.Bound(IntAt(*spec.end, item)));
  window.begin[axis] = slice.first;
  window.step[axis] = slice.step;
  window.extent[axis] = slice.count;
}

Window Resolve(const Shape& input, const Spec& spec) {
  const SliceMasks& masks = spec.masks;
  TFC_REQUIRE(spec.length < kMaskBits, "a slice has at most ", kMaskBits - 1, " items, not ",
              spec.length);
  TFC_REQUIRE((masks.ellipsis & (masks.ellipsis - 1)) == 0, "a slice has at most one ellipsis");
  const int rank = input.rank();
  int consumed = 0;
  for (int item = 0; item < spec.length; ++item) {
    consumed += Bit(masks.ellipsis | masks.new_axis, item) ? 0 : 1;
  }
  TFC_REQUIRE(consumed <= rank, "the slice indexes ", consumed, " axes, but the shape is ", input);

  Window window{Shape::OfRank(rank, 0), Shape::OfRank(rank, 1), input, {}};
  int axis = 0;
  for (int item = 0; item < spec.length; ++item) {
    if (Bit(masks.ellipsis, item)) {
      for (int i = consumed; i < rank; ++i) window.shape.Append(input[axis++]);
    } else if (Bit(masks.new_axis, item)) {
      window.shape.Append(1);
    } else if (Bit(masks.shrink, item)) {
      SelectIndex(spec, item, axis++, window);
    } else {
      SelectRange(spec, item, axis, window);
      window.shape.Append(window.extent[axis++]);
    }
  }
  while (axis < rank) window.shape.Append(input[axis++]);
  return window;
}

// Where the elements of a window that is not empty lie in a dense tensor.
struct Layout {
  Layout(const Shape& shape, const Window& window) : strides(window.step) {
    int64_t stride = 1;
    int64_t count = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      first += window.begin[axis] * stride;
      strides[axis] *= stride;
      consecutive = consecutive && (window.extent[axis] == 1 || strides[axis] == count);
      count *= window.extent[axis];
      stride *= shape[axis];
    }
  }

  Shape strides;
  int64_t first = 0;
  bool consecutive = true;
};

}  // namespace

SliceMasks::SliceMasks(const AttrMap& attrs)
    : begin(attrs.GetInt("begin_mask")),
      end(attrs.GetInt("end_mask")),
      ellipsis(attrs.GetInt("ellipsis_mask")),
      new_axis(attrs.GetInt("new_axis_mask")),
      shrink(attrs.GetInt("shrink_axis_mask")) {}

Window Window::Box(Shape begin, const Shape& extent) {
  return {std::move(begin), Shape::OfRank(extent.rank(), 1), extent, extent};
}

Window ResolveStridedSlice(const Shape& input, const SliceMasks& masks, const Tensor& begin,
                           const Tensor& end, const Tensor& strides) {
  const int64_t length = SpecLength(begin.shape(), end.shape(), strides.shape());
  return Resolve(input, {masks, &begin, &end, &strides, length});
}

Shape InferStridedSlice(const ShapeContext& context, const Shape& input, int first) {
  const int64_t length =
      SpecLength(context.input(first), context.input(first + 1), context.input(first + 2));
  if (!input.has_rank() || length == kUnknownDim) return Shape::Unknown();
  const SliceMasks masks(context.attrs());
  const Spec spec{masks, context.value(first), context.value(first + 1), context.value(first + 2),
                  length};
  return Resolve(input, spec).shape;
}

Tensor ReadWindow(const Tensor& input, const Window& window) {
  if (window.shape.num_elements() == 0) return {input.dtype(), window.shape};
  const Layout layout(input.shape(), window);
  if (layout.consecutive) return ViewFrom(input, layout.first, window.shape);
  Tensor result(input.dtype(), window.shape);
  CopyStrided(input.dtype(), window.extent.dims(), ElementAt(input, layout.first),
              layout.strides.dims(), result.data(), StridesOf(window.extent).dims());
  return result;
}

void WriteWindow(Tensor& target, const Window& window, const Tensor& value) {
  const Tensor source = value.shape() == window.shape ? value : BroadcastTo(value, window.shape);
  if (source.size() == 0) return;
  const Layout layout(target.shape(), window);
  CopyStrided(target.dtype(), window.extent.dims(), source.data(), StridesOf(window.extent).dims(),
              ElementAt(target, layout.first), layout.strides.dims());
}

}  // namespace tfcore
