#include "base/context.h"

namespace tfcore::gpu {
namespace {

template <typename T>
T ReadAttr(void (*get)(TF_OpKernelConstruction*, const char*, T*, TF_Status*),
           TF_OpKernelConstruction* construction, const char* name) {
  T value{};
  const Status status;
  get(construction, name, &value, status);
  status.ThrowIfFailed();
  return value;
}

struct AttrSize {
  AttrSize(TF_OpKernelConstruction* construction, const char* name) {
    const Status status;
    TF_OpKernelConstruction_GetAttrSize(construction, name, &items, &bytes, status);
    status.ThrowIfFailed();
  }

  int32_t items = 0;
  int32_t bytes = 0;
};

template <typename T>
Dims Widen(const Tensor& tensor) {
  Dims values(tensor.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int64_t>(tensor.data<T>()[i]);
  return values;
}

}  // namespace

bool Attrs::Has(const char* name) const {
  return TF_OpKernelConstruction_HasAttr(construction_, name, Status());
}

bool Attrs::Bool(const char* name) const {
  return ReadAttr(TF_OpKernelConstruction_GetAttrBool, construction_, name) != 0;
}

int64_t Attrs::Int(const char* name) const {
  return ReadAttr(TF_OpKernelConstruction_GetAttrInt64, construction_, name);
}

float Attrs::Float(const char* name) const {
  return ReadAttr(TF_OpKernelConstruction_GetAttrFloat, construction_, name);
}

std::string Attrs::String(const char* name) const {
  std::string value(scalar::Larger(AttrSize(construction_, name).bytes, 0), '\0');
  const Status status;
  TF_OpKernelConstruction_GetAttrString(construction_, name, value.data(), value.size(), status);
  status.ThrowIfFailed();
  return value;
}

Dims Attrs::Ints(const char* name) const {
  Dims values(scalar::Larger(AttrSize(construction_, name).items, 0));
  const Status status;
  TF_OpKernelConstruction_GetAttrInt64List(construction_, name, values.data(), RankOf(values),
                                           status);
  status.ThrowIfFailed();
  return values;
}

const Tensor& Tensor::WithRank(int wanted, const char* name) const {
  TFC_REQUIRE(rank() == wanted, name, " must have rank ", wanted, ", but has shape ", dims);
  return *this;
}

Dims Tensor::Ints() const {
  switch (type) {
    case TF_INT8:
      return Widen<int8_t>(*this);
    case TF_INT16:
      return Widen<int16_t>(*this);
    case TF_INT32:
      return Widen<int32_t>(*this);
    case TF_INT64:
    case TF_UINT64:
      return Widen<int64_t>(*this);
    default:
      Fail(TF_UNIMPLEMENTED, {"the GPU cannot read sizes or axes of dtype number ", type});
  }
}

int64_t Tensor::Int(const char* name) const { return WithRank(0, name).Ints()[0]; }

Context::Context(TF_OpKernelContext* context)
    : context_(context), stream_(TF_GetStream(context, status_)) {
  status_.ThrowIfFailed();
  UseCard(stream_->card);
}

Context::~Context() {
  for (TF_Tensor* tensor : tensors_) TF_DeleteTensor(tensor);
  if (locks_) TF_ReleaseVariableInputLockHolder(locks_);
}

Tensor Context::Keep(TF_Tensor* tensor) {
  status_.ThrowIfFailed();
  tensors_.push_back(tensor);
  Dims dims(TF_NumDims(tensor));
  for (int axis = 0; axis < RankOf(dims); ++axis) dims[axis] = TF_Dim(tensor, axis);
  return {tensor, TF_TensorType(tensor), TF_TensorData(tensor), std::move(dims)};
}

Tensor Context::Input(int index) {
  TF_Tensor* tensor = nullptr;
  TF_GetInput(context_, index, &tensor, status_);
  return Keep(tensor);
}

std::vector<Tensor> Context::Variables(int count, TF_DataType type) {
  std::vector<int> inputs(count);
  for (int i = 0; i < count; ++i) inputs[i] = i;
  TF_MaybeLockVariableInputMutexesInOrder(context_, true, false, inputs.data(), count, nullptr,
                                          &locks_, status_);
  status_.ThrowIfFailed();
  std::vector<Tensor> values;
  for (const int input : inputs) {
    TF_Tensor* tensor = nullptr;
    TF_GetInputTensorFromVariable(context_, input, true, false, false, nullptr, &tensor, status_);
    values.push_back(Keep(tensor));
    TFC_REQUIRE(values.back().type == type, "the variable in input ", input,
                " has another dtype than the op");
  }
  return values;
}

Tensor Context::Output(int index, const Dims& dims) {
  const TF_DataType type = output_type(index);
  const int64_t bytes = CheckedMul(CountOf(dims), static_cast<int64_t>(TF_DataTypeSize(type)));
  return Keep(TF_AllocateOutput(context_, index, type, dims.data(), RankOf(dims), bytes, status_));
}

void Context::SetOutput(int index, const Tensor& tensor) {
  TF_SetOutput(context_, index, tensor.handle, status_);
  status_.ThrowIfFailed();
}

Tensor Context::Temporary(TF_DataType type, const Dims& dims) {
  TF_AllocatorAttributes on_device{TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE, 0};
  return Keep(TF_AllocateTemp(context_, type, dims.data(), RankOf(dims), &on_device, status_));
}

}  // namespace tfcore::gpu
