// A tensor list is a value: an op that edits one copies it first, unless nothing else can see it.
#include "core/kernel.h"
#include "ops/list/elements.h"

namespace tfcore {
namespace {

struct TensorList : Object {
  static constexpr const char* kTypeName = "tensor list";

  TensorList(DType dtype, Shape element_shape)
      : dtype(dtype), element_shape(std::move(element_shape)) {}

  const char* type_name() const override { return kTypeName; }

  Ref<Object> ZerosLike() const override {
    auto zeros = MakeRef<TensorList>(*this);
    for (Tensor& element : zeros->elements) element = ZerosLikeElement(element);
    return zeros;
  }

  Ref<Object> Add(const Object& object) const override {
    const auto& other = ObjectCast<TensorList>(const_cast<Object*>(&object));
    TFC_REQUIRE(dtype == other.dtype && size() == other.size(), "cannot add a list of ", size(),
                " ", dtype, " elements to one of ", other.size(), " ", other.dtype, " elements");
    auto sum = MakeRef<TensorList>(dtype, Merge(element_shape, other.element_shape));
    for (int64_t i = 0; i < size(); ++i) {
      sum->elements.push_back(AddElements(elements[i], other.elements[i]));
    }
    return sum;
  }

  int64_t size() const { return std::ssize(elements); }

  void CheckType(DType wanted) const {
    TFC_REQUIRE(dtype == wanted, "the list holds ", dtype, ", not ", wanted);
  }

  void CheckFits(DType item_dtype, const Shape& shape) const {
    CheckType(item_dtype);
    TFC_REQUIRE(element_shape.IsCompatibleWith(shape), "an item of shape ", shape,
                " does not fit a list whose elements have shape ", element_shape);
  }

  void CheckIndex(int64_t index) const {
    TFC_REQUIRE(index >= 0 && index < size(), "index ", index, " is outside a list of ", size(),
                " elements");
  }

  void GrowTo(int64_t count) {
    if (count > size()) elements.resize(count);
  }

  void Push(const Tensor& item) {
    CheckFits(item.dtype(), item.shape());
    TFC_REQUIRE(capacity == -1 || size() < capacity, "the list is full: max_num_elements is ",
                capacity);
    elements.push_back(item);
  }

  // The list's element shape, refined by an `element_shape` input.
  Shape ShapeGiven(const Tensor& declared) const {
    return Merge(element_shape, ElementShapeFrom(declared), "element shapes");
  }

  DType dtype;
  Shape element_shape;
  int64_t capacity = -1;  // limits Push, unless it is -1
  std::vector<Tensor> elements;
};

const TensorList& InputList(const KernelContext& ctx) {
  TFC_REQUIRE(ctx.input(0).rank() == 0, "input_handle must be a scalar, but is ", ctx.input(0));
  return ctx.object<TensorList>(0);
}

// The list in input 0, whose elements must have the dtype of an output.
const TensorList& InputList(const KernelContext& ctx, int output) {
  const TensorList& list = InputList(ctx);
  list.CheckType(ctx.output_type(output));
  return list;
}

// Passes input 0 to output 0, as a list that may be changed.
TensorList& EditList(KernelContext& ctx) {
  const TensorList& list = InputList(ctx);
  Tensor handle = ctx.TakeInput(0);
  if (!handle.IsExclusive() || !list.HasOneOwner()) {
    handle = Tensor::OfObject(DType::kVariant, MakeRef<TensorList>(list));
  }
  ctx.set_output(0, std::move(handle));
  return ctx.output(0).object<TensorList>();
}

// Makes output 0 an empty list.
TensorList& NewList(KernelContext& ctx, int shape_input) {
  auto list = MakeRef<TensorList>(ctx.attrs().GetType("element_dtype"),
                                  ElementShapeFrom(ctx.input(shape_input)));
  ctx.set_output(0, Tensor::OfObject(DType::kVariant, list));
  return *list;
}

int64_t LengthFrom(const Tensor& tensor, const char* what) {
  const int32_t length = tensor.scalar<int32_t>(what);
  TFC_REQUIRE(length >= 0, what, " must not be negative, but is ", length);
  return length;
}

// Graphs give an index as a scalar or as a vector of one.
int64_t IndexFrom(const Tensor& tensor) {
  TFC_REQUIRE(tensor.size() == 1, "index must be a single number, but is ", tensor);
  return *tensor.data<int32_t>();
}

void Empty(KernelContext& ctx) {
  NewList(ctx, 0).capacity = ctx.input(1).scalar<int32_t>("max_num_elements");
}

void Reserve(KernelContext& ctx) {
  NewList(ctx, 0).GrowTo(LengthFrom(ctx.input(1), "num_elements"));
}

void Resize(KernelContext& ctx) { EditList(ctx).elements.resize(LengthFrom(ctx.input(1), "size")); }

void Length(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Scalar(static_cast<int32_t>(InputList(ctx).size())));
}

void ElementShape(KernelContext& ctx) {
  const Shape& shape = InputList(ctx).element_shape;
  const int64_t unknown_rank[] = {-1};
  ctx.set_output(0, shape.has_rank() ? Tensor::FromInts(ctx.output_type(0), shape.dims())
                                     : Tensor::FromInts(ctx.output_type(0), unknown_rank, {}));
}

void PushBack(KernelContext& ctx) { EditList(ctx).Push(ctx.input(1)); }

void PopBack(KernelContext& ctx) {
  TensorList& list = EditList(ctx);
  list.CheckType(ctx.output_type(1));
  TFC_REQUIRE(list.size() > 0, "cannot pop from an empty list");
  const Tensor& last = list.elements.back();
  ctx.set_output(1, last.valid() ? last : ZeroElement(list.dtype, list.ShapeGiven(ctx.input(1))));
  list.elements.pop_back();
}

void SetItem(KernelContext& ctx) {
  TensorList& list = EditList(ctx);
  const int64_t index = IndexFrom(ctx.input(1));
  const Tensor& item = ctx.input(2);
  list.CheckFits(item.dtype(), item.shape());
  if (index >= list.size() && ctx.attrs().GetBool("resize_if_index_out_of_bounds")) {
    list.GrowTo(index + 1);
  }
  list.CheckIndex(index);
  list.elements[index] = item;
}

void GetItem(KernelContext& ctx) {
  const TensorList& list = InputList(ctx, 0);
  const int64_t index = IndexFrom(ctx.input(1));
  list.CheckIndex(index);
  if (list.elements[index].valid()) return ctx.set_output(0, list.elements[index]);
  Shape shape = list.ShapeGiven(ctx.input(2));
  if (!shape.is_fully_known()) {
    for (const Tensor& element : list.elements) {
      if (element.valid()) shape = Merge(shape, element.shape(), "element shapes");
    }
  }
  ctx.set_output(0, ZeroElement(list.dtype, shape));
}

void Stack(KernelContext& ctx) {
  const TensorList& list = InputList(ctx, 0);
  const int64_t expected = ctx.attrs().GetInt("num_elements");
  TFC_REQUIRE(expected == -1 || expected == list.size(), "num_elements is ", expected,
              ", but the list has ", list.size());
  ctx.set_output(0, StackElements(list.dtype, list.elements, list.ShapeGiven(ctx.input(1))));
}

void Gather(KernelContext& ctx) {
  const TensorList& list = InputList(ctx, 0);
  std::vector<Tensor> chosen;
  for (int32_t index : ctx.input(1).span<int32_t>()) {
    list.CheckIndex(index);
    chosen.push_back(list.elements[index]);
  }
  ctx.set_output(0, StackElements(list.dtype, chosen, list.ShapeGiven(ctx.input(2))));
}

void FromTensor(KernelContext& ctx) {
  TensorList& list = NewList(ctx, 1);
  const Tensor& tensor = ctx.input(0);
  list.CheckFits(tensor.dtype(), WithRankAtLeast(tensor.shape(), 1, "tensor").Slice(1));
  list.GrowTo(tensor.dim(0));
  for (int64_t i = 0; i < list.size(); ++i) list.elements[i] = tensor.Row(i);
}

void PlaceRows(const Tensor& tensor, const Tensor& indices, TensorList& list) {
  list.GrowTo(CheckScatterIndices(indices, tensor));
  list.CheckFits(tensor.dtype(), tensor.shape().Slice(1));
  int64_t row = 0;
  for (int32_t index : indices.span<int32_t>()) list.elements[index] = tensor.Row(row++);
}

void Scatter(KernelContext& ctx) { PlaceRows(ctx.input(0), ctx.input(1), NewList(ctx, 2)); }

void ScatterV2(KernelContext& ctx) {
  TensorList& list = NewList(ctx, 2);
  const int32_t count = ctx.input(3).scalar<int32_t>("num_elements");
  if (count != -1) {
    const int64_t needed = CheckScatterIndices(ctx.input(1), ctx.input(0));
    TFC_REQUIRE(needed <= count, "num_elements is ", count, ", but the indices need ", needed);
    list.GrowTo(count);
  }
  PlaceRows(ctx.input(0), ctx.input(1), list);
}

void ScatterInto(KernelContext& ctx) { PlaceRows(ctx.input(1), ctx.input(2), EditList(ctx)); }

void Split(KernelContext& ctx) {
  TensorList& list = NewList(ctx, 1);
  const Tensor& tensor = ctx.input(0);
  list.elements = SplitElements(tensor, ctx.input(2));
  list.CheckFits(tensor.dtype(), tensor.shape().Slice(1).Insert(0, kUnknownDim));
}

// The first dimension that all the elements that are set have, or else kUnknownDim.
int64_t CommonLength(const TensorList& list) {
  int64_t length = kUnknownDim;
  for (const Tensor& element : list.elements) {
    if (!element.valid()) continue;
    if (length != kUnknownDim && length != element.dim(0)) return kUnknownDim;
    length = element.dim(0);
  }
  return length;
}

void Concat(KernelContext& ctx) {
  const TensorList& list = InputList(ctx, 0);
  const bool is_v2 = ctx.num_inputs() > 1;
  const Shape declared =
      is_v2 ? list.ShapeGiven(ctx.input(1))
            : Merge(list.element_shape, ctx.attrs().GetShape("element_shape"), "element shapes");
  Shape row_shape = WithRankAtLeast(declared, 1, "an element").Slice(1);
  for (const Tensor& element : list.elements) {
    if (!element.valid()) continue;
    row_shape = Merge(row_shape, WithRankAtLeast(element.shape(), 1, "an element").Slice(1),
                      "the trailing dimensions of elements");
  }

  const int64_t common = declared.dim(0) != kUnknownDim ? declared.dim(0) : CommonLength(list);
  const auto leading_dims = is_v2 ? ctx.input(2).span<int64_t>() : std::span<const int64_t>();
  std::vector<Tensor> elements = list.elements;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i].valid()) continue;
    const bool is_given = declared.dim(0) == kUnknownDim && i < leading_dims.size();
    elements[i] =
        ZeroElement(list.dtype, Shape(row_shape).Insert(0, is_given ? leading_dims[i] : common));
  }
  Concatenation joined = ConcatElements(list.dtype, elements, row_shape);
  ctx.set_output(0, std::move(joined.values));
  ctx.set_output(1, std::move(joined.lengths));
}

const TensorList& ListAt(const Tensor& lists, int64_t index) {
  return ObjectCast<TensorList>(lists.data<Ref<Object>>()[index].get());
}

// Sets output 0 to edited copies of the lists in input 0.
void EditEach(KernelContext& ctx, FunctionRef<void(TensorList& list, int64_t index)> edit) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  for (int64_t i = 0; i < output.size(); ++i) {
    auto list = MakeRef<TensorList>(ListAt(ctx.input(0), i));
    list->CheckType(ctx.attrs().GetType("element_dtype"));
    edit(*list, i);
    output.data<Ref<Object>>()[i] = std::move(list);
  }
}

void PushBackBatch(KernelContext& ctx) {
  EditEach(ctx, [&](TensorList& list, int64_t i) { list.Push(ctx.input(1).Row(i)); });
}

void ConcatLists(KernelContext& ctx) {
  EditEach(ctx, [&](TensorList& list, int64_t i) {
    const TensorList& tail = ListAt(ctx.input(1), i);
    tail.CheckType(list.dtype);
    TFC_REQUIRE(list.element_shape == tail.element_shape, "cannot join lists of element shapes ",
                list.element_shape, " and ", tail.element_shape);
    for (const Tensor& element : tail.elements) list.elements.push_back(element);
  });
}

}  // namespace

TFC_KERNELS(list, tensor_list) {
  TFC_KERNEL(EmptyTensorList, Empty);
  TFC_KERNEL(TensorListReserve, Reserve);
  TFC_KERNEL(TensorListResize, Resize);
  TFC_KERNEL(TensorListLength, Length);
  TFC_KERNEL(TensorListElementShape, ElementShape);
  TFC_KERNEL(TensorListPushBack, PushBack);
  TFC_KERNEL(TensorListPopBack, PopBack);
  TFC_KERNEL(TensorListSetItem, SetItem);
  TFC_KERNEL(TensorListGetItem, GetItem);
  TFC_KERNEL(TensorListStack, Stack);
  TFC_KERNEL(TensorListGather, Gather);
  TFC_KERNEL(TensorListFromTensor, FromTensor);
  TFC_KERNEL(TensorListScatter, Scatter);
  TFC_KERNEL(TensorListScatterV2, ScatterV2);
  TFC_KERNEL(TensorListScatterIntoExistingList, ScatterInto);
  TFC_KERNEL(TensorListSplit, Split);
  TFC_KERNEL(TensorListConcat, Concat);
  TFC_KERNEL(TensorListConcatV2, Concat);
  TFC_KERNEL(TensorListPushBackBatch, PushBackBatch);
  TFC_KERNEL(TensorListConcatLists, ConcatLists);
}

}  // namespace tfcore
