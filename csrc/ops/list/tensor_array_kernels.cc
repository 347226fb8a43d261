// Tensor arrays and stacks. Each lives for as long as a handle to it does.
#include "core/kernel.h"
#include "ops/list/elements.h"
#include "ops/list/tensor_array.h"

namespace tfcore {
namespace {

// A V2 handle is two strings. Here their buffer owns the array, so no table of names is needed.
class StringHandle : public Buffer {
 public:
  explicit StringHandle(Ref<Object> object)
      : Buffer(names_, sizeof(names_), /*writable=*/false), object_(std::move(object)) {}
  Object* object() const { return object_.get(); }

 private:
  TString names_[2];
  Ref<Object> object_;
};

Tensor MakeHandle(DType dtype, const Ref<Object>& object) {
  if (dtype == DType::kString) return {dtype, {2}, MakeRef<StringHandle>(object)};
  Tensor handle(DType::kResource, {2});
  for (Ref<Object>& element : handle.span<Ref<Object>>()) element = object;
  return handle;
}

TensorArray& InputArray(const KernelContext& ctx) {
  const Tensor& handle = ctx.input(0);
  if (handle.dtype() != DType::kString) return handle.object<TensorArray>();
  const auto* buffer = dynamic_cast<const StringHandle*>(handle.buffer().get());
  TFC_REQUIRE(buffer, "the handle does not come from a TensorArrayV2 op");
  return ObjectCast<TensorArray>(buffer->object());
}

// The array in input 0, whose elements must have the dtype of output 0.
TensorArray& ArrayToRead(const KernelContext& ctx) {
  TensorArray& array = InputArray(ctx);
  array.CheckType(ctx.output_type(0));
  return array;
}

void SetArray(KernelContext& ctx, const Ref<TensorArray>& array) {
  ctx.set_output(0, MakeHandle(ctx.output_type(0), array));
  if (ctx.num_outputs() > 1) ctx.set_output(1, Tensor::Scalar(0.0f));
}

void NewArray(KernelContext& ctx) {
  const int32_t size = ctx.input(0).scalar<int32_t>("size");
  TFC_REQUIRE(size >= 0, "size must not be negative, but is ", size);
  const AttrMap& attrs = ctx.attrs();
  const AttrValue* identical = attrs.Find("identical_element_shapes");
  const TensorArray::Options options{
      .dtype = attrs.GetType("dtype"),
      .element_shape = attrs.GetShape("element_shape"),
      .dynamic_size = attrs.GetBool("dynamic_size"),
      .clear_after_read = attrs.GetBool("clear_after_read"),
      .identical_element_shapes = identical && identical->as_bool(),
  };
  SetArray(ctx, MakeRef<TensorArray>(options, size));
}

void Gradient(KernelContext& ctx) {
  const Shape prefix = ctx.num_inputs() > 2 ? ctx.input(2).ToShape("shape_to_prepend") : Shape();
  SetArray(ctx, InputArray(ctx).Gradient(ctx.attrs().GetString("source"), prefix));
}

void Write(KernelContext& ctx) {
  InputArray(ctx).Write(ctx.input(1).scalar<int32_t>("index"), ctx.input(2));
  ctx.set_output(0, ctx.input(3));
}

void Read(KernelContext& ctx) {
  ctx.set_output(0, ArrayToRead(ctx).Read(ctx.input(1).scalar<int32_t>("index")));
}

void Size(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Scalar(static_cast<int32_t>(InputArray(ctx).size())));
}

void Close(KernelContext& ctx) { InputArray(ctx).Close(); }

void CheckShapeOfNothing(const std::vector<Tensor>& elements, const Shape& shape) {
  if (elements.empty() && !shape.is_fully_known()) {
    Fail(Code::kUnimplemented, "joining no elements needs a fully known shape, but it is ", shape);
  }
}

void Gather(KernelContext& ctx) {
  TensorArray& array = ArrayToRead(ctx);
  const Shape shape = array.RefineElementShape(ctx.attrs().GetShape("element_shape"));
  WithRank(ctx.input(1).shape(), 1, "indices");
  std::vector<Tensor> elements;
  for (int32_t index : ctx.input(1).span<int32_t>()) elements.push_back(array.Read(index));
  CheckShapeOfNothing(elements, shape);
  ctx.set_output(0, StackElements(ctx.output_type(0), elements, shape));
}

void Scatter(KernelContext& ctx) {
  TensorArray& array = InputArray(ctx);
  const Tensor& value = ctx.input(2);
  array.CheckType(value.dtype());
  CheckScatterIndices(ctx.input(1), value);
  int64_t row = 0;
  for (int32_t index : ctx.input(1).span<int32_t>()) array.Write(index, value.Row(row++));
  ctx.set_output(0, ctx.input(3));
}

void Concat(KernelContext& ctx) {
  TensorArray& array = ArrayToRead(ctx);
  const Shape& row_shape = ctx.attrs().GetShape("element_shape_except0");
  std::vector<Tensor> elements(array.size());
  for (int64_t i = 0; i < std::ssize(elements); ++i) elements[i] = array.Read(i);
  CheckShapeOfNothing(elements, row_shape);
  Concatenation joined = ConcatElements(ctx.output_type(0), elements, row_shape);
  ctx.set_output(0, std::move(joined.values));
  ctx.set_output(1, std::move(joined.lengths));
}

void Split(KernelContext& ctx) {
  TensorArray& array = InputArray(ctx);
  array.CheckType(ctx.input(1).dtype());
  const std::vector<Tensor> elements = SplitElements(ctx.input(1), ctx.input(2));
  const int64_t count = std::ssize(elements);
  TFC_REQUIRE(count == array.size() || (count > array.size() && array.is_dynamic()), "there are ",
              count, " lengths for a tensor array of size ", array.size());
  for (int64_t i = 0; i < count; ++i) array.Write(i, elements[i]);
  ctx.set_output(0, ctx.input(3));
}

class Stack : public Object {
 public:
  static constexpr const char* kTypeName = "stack";
  // A negative capacity sets no limit.
  Stack(DType dtype, int64_t capacity) : dtype_(dtype), capacity_(capacity) {}

  const char* type_name() const override { return kTypeName; }

  void Push(const Tensor& element) {
    Lock lock(mutex_);
    Check(element.dtype());
    TFC_REQUIRE(std::ssize(elements_) != capacity_, "the stack is full: max_size is ", capacity_);
    elements_.push_back(element);
  }

  Tensor Pop(DType dtype) {
    Lock lock(mutex_);
    Check(dtype);
    TFC_REQUIRE(!elements_.empty(), "cannot pop from an empty stack");
    Tensor top = std::move(elements_.back());
    elements_.pop_back();
    return top;
  }

  void Close() {
    Lock lock(mutex_);
    elements_.clear();
    is_closed_ = true;
  }

 private:
  void Check(DType dtype) const {
    TFC_REQUIRE(!is_closed_, "the stack is closed");
    TFC_REQUIRE(dtype == dtype_, "the stack holds ", dtype_, ", not ", dtype);
  }

  const DType dtype_;
  const int64_t capacity_;
  Mutex mutex_;
  std::vector<Tensor> elements_;
  bool is_closed_ = false;
};

void NewStack(KernelContext& ctx) {
  auto stack = MakeRef<Stack>(ctx.attrs().GetType("elem_type"), -1);
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(stack)));
}

void NewStackV2(KernelContext& ctx) {
  const int32_t capacity = ctx.input(0).scalar<int32_t>("max_size");
  ctx.set_output(
      0, MakeHandle(DType::kResource, MakeRef<Stack>(ctx.attrs().GetType("elem_type"), capacity)));
}

void Push(KernelContext& ctx) {
  ctx.object<Stack>(0).Push(ctx.input(1));
  ctx.set_output(0, ctx.input(1));
}

void Pop(KernelContext& ctx) { ctx.set_output(0, ctx.object<Stack>(0).Pop(ctx.output_type(0))); }

void CloseStack(KernelContext& ctx) { ctx.object<Stack>(0).Close(); }

}  // namespace

TFC_KERNELS(list, tensor_array) {
  TFC_KERNEL(TensorArrayV2, NewArray);
  TFC_KERNEL(TensorArrayGradV2, Gradient);
  TFC_KERNEL(TensorArrayWriteV2, Write);
  TFC_KERNEL(TensorArrayReadV2, Read);
  TFC_KERNEL(TensorArraySizeV2, Size);
  TFC_KERNEL(TensorArrayCloseV2, Close);
  TFC_KERNEL(TensorArrayGatherV2, Gather);
  TFC_KERNEL(TensorArrayScatterV2, Scatter);
  TFC_KERNEL(TensorArrayConcatV2, Concat);
  TFC_KERNEL(TensorArraySplitV2, Split);
  TFC_KERNEL(TensorArrayV3, NewArray);
  TFC_KERNEL(TensorArrayGradV3, Gradient);
  TFC_KERNEL(TensorArrayWriteV3, Write);
  TFC_KERNEL(TensorArrayReadV3, Read);
  TFC_KERNEL(TensorArraySizeV3, Size);
  TFC_KERNEL(TensorArrayCloseV3, Close);
  TFC_KERNEL(TensorArrayGatherV3, Gather);
  TFC_KERNEL(TensorArrayScatterV3, Scatter);
  TFC_KERNEL(TensorArrayConcatV3, Concat);
  TFC_KERNEL(TensorArraySplitV3, Split);
  TFC_KERNEL(TensorArrayGradWithShape, Gradient);
  TFC_KERNEL(Stack, NewStack);
  TFC_KERNEL(StackV2, NewStackV2);
  TFC_KERNEL(StackPush, Push);
  TFC_KERNEL(StackPushV2, Push);
  TFC_KERNEL(StackPop, Pop);
  TFC_KERNEL(StackPopV2, Pop);
  TFC_KERNEL(StackClose, CloseStack);
  TFC_KERNEL(StackCloseV2, CloseStack);
}

}  // namespace tfcore
