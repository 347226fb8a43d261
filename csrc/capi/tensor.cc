#include <algorithm>
#include <cstring>

#include "base/allocator.h"
#include "capi/internal.h"
#include "core/codec.h"
#include "tensorflow/c/c_api.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using Deallocator = void (*)(void*, size_t, void*);

class CallerBuffer final : public Buffer {
 public:
  CallerBuffer(void* data, size_t size, Deallocator deallocator, void* argument)
      : Buffer(data, size, false), deallocator_(deallocator), argument_(argument) {}

 private:
  ~CallerBuffer() override {
    if (deallocator_) deallocator_(data(), size(), argument_);
  }

  Deallocator deallocator_;
  void* argument_;
};

// Another buffer's memory, which kernels may not write to, and which variables must copy.
class LentBuffer final : public Buffer {
 public:
  explicit LentBuffer(Tensor tensor)
      : Buffer(tensor.data(), tensor.byte_size(), false, tensor.device()),
        tensor_(std::move(tensor)) {}

 private:
  Tensor tensor_;
};

// Memory of our own, of at least `bytes`. Strings start out empty, and are freed with it.
Tensor AllocateForCaller(DType dtype, Shape shape, size_t bytes) {
  if (kObjectTypes.Has(dtype)) return {dtype, std::move(shape)};
  TFC_REQUIRE(bytes <= static_cast<size_t>(INT64_MAX) / 2, "too many bytes for a tensor");
  auto count = static_cast<int64_t>(bytes);
  if (dtype == DType::kString) {
    constexpr int64_t kSize = sizeof(TString);
    count = std::max((count + kSize - 1) / kSize, shape.num_elements());
  }
  const Tensor storage(dtype == DType::kString ? dtype : DType::kUInt8, {count});
  return {dtype, std::move(shape), storage.buffer()};
}

bool IsAligned(const void* data) { return reinterpret_cast<uintptr_t>(data) % kAlignment == 0; }

}  // namespace

namespace tfcore::capi {

Shape ShapeFromC(const int64_t* dims, int num_dims) {
  TFC_REQUIRE(num_dims == 0 || (num_dims > 0 && dims), "bad dimensions: their count is ", num_dims);
  return Shape(std::span(dims, static_cast<size_t>(num_dims)));
}

Shape PartialShapeFromC(const int64_t* dims, int num_dims) {
  if (num_dims < 0) return Shape::Unknown();
  Shape shape = ShapeFromC(dims, num_dims);
  for (int i = 0; i < num_dims; ++i) shape[i] = std::max(shape[i], kUnknownDim);
  return shape;
}

TF_Tensor* TensorForCaller(Tensor tensor) {
  if (tensor.device()) tensor = tensor.ToHost();
  if (!tensor.IsExclusive() || !IsAligned(tensor.data())) tensor = tensor.Clone();
  return new TF_Tensor{std::move(tensor)};
}

Tensor BorrowTensor(const TF_Tensor* tensor) {
  const Tensor& value = Deref(tensor).tensor;
  TFC_REQUIRE(value.valid(), "the tensor has no value");
  if (!value.buffer()->is_writable() || kObjectTypes.Has(value.dtype())) return value;
  return {value.dtype(), value.shape(), MakeRef<LentBuffer>(value)};
}

}  // namespace tfcore::capi

size_t TF_DataTypeSize(TF_DataType type) {
  const int number = type;
  const bool is_plain =
      number > 0 && number < kNumDTypes && kPlainTypes.Has(DTypeFromNumber(number));
  return is_plain ? SizeOf(DTypeFromNumber(number)) : 0;
}

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data, size_t len,
                        Deallocator deallocator, void* deallocator_arg) {
  return GuardOrNull(nullptr, [&] {
    Ref<Buffer> buffer = MakeRef<CallerBuffer>(data, len, deallocator, deallocator_arg);
    const DType dtype = FromC(type);
    TFC_REQUIRE(!kObjectTypes.Has(dtype) && (data || len == 0), "bad data for a tensor");
    Tensor tensor(dtype, ShapeFromC(dims, num_dims), std::move(buffer));
    if (!IsAligned(data) && dtype != DType::kString) {
      Tensor copy = AllocateForCaller(dtype, tensor.shape(), len);
      std::memcpy(copy.data(), data, len);
      tensor = std::move(copy);
    }
    return new TF_Tensor{std::move(tensor), len};
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t len) {
  return GuardOrNull(nullptr, [&] {
    const DType dtype = FromC(type);
    Tensor tensor = AllocateForCaller(dtype, ShapeFromC(dims, num_dims), len);
    return new TF_Tensor{std::move(tensor), kObjectTypes.Has(dtype) ? 0 : len};
  });
}

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor) {
  return tensor && tensor->tensor.IsExclusive() ? tensor : nullptr;
}

void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims) {
  Guard(nullptr, [&] {
    Tensor& value = Deref(tensor).tensor;
    TFC_REQUIRE(value.valid(), "the tensor has no value");
    const size_t capacity = TF_TensorByteSize(tensor);
    const auto offset = value.data<char>() - static_cast<char*>(value.buffer()->data());
    value = Tensor(value.dtype(), ShapeFromC(dims, num_dims), value.buffer(), offset);
    tensor->capacity = capacity;
  });
}

void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status) {
  Guard(status, [&] {
    RequireMessage("TensorProto", BytesOf(from));
    Deref(to) = {DecodeTensor(BytesOf(from))};
  });
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }

TF_DataType TF_TensorType(const TF_Tensor* tensor) {
  return ToC(tensor ? tensor->tensor.dtype() : DType::kInvalid);
}

int TF_NumDims(const TF_Tensor* tensor) { return tensor ? tensor->tensor.rank() : 0; }

int64_t TF_Dim(const TF_Tensor* tensor, int axis) {
  return axis >= 0 && axis < TF_NumDims(tensor) ? tensor->tensor.dim(axis) : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor* tensor) {
  return tensor ? tensor->tensor.size() : 0;
}

size_t TF_TensorByteSize(const TF_Tensor* tensor) {
  return tensor ? std::max(tensor->tensor.byte_size(), tensor->capacity) : 0;
}

void* TF_TensorData(const TF_Tensor* tensor) {
  return tensor ? const_cast<void*>(tensor->tensor.data()) : nullptr;
}

bool TF_TensorIsAligned(const TF_Tensor* tensor) { return IsAligned(TF_TensorData(tensor)); }

size_t TF_TensorDefaultAlignment() { return kAlignment; }

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                          const int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status,
        [&] { Deref(to) = {Deref(from).tensor.Bitcast(FromC(type), ShapeFromC(dims, num_dims))}; });
}

static_assert(sizeof(TF_TString) == sizeof(TString));

void TF_StringInit(TF_TString* string) {
  if (string) TF_TString_Init(string);
}

void TF_StringCopy(TF_TString* string, const char* text, size_t size) {
  if (string) TF_TString_Copy(string, text, text ? size : 0);
}

void TF_StringAssignView(TF_TString* string, const char* text, size_t size) {
  if (string) TF_TString_AssignView(string, text, text ? size : 0);
}

const char* TF_StringGetDataPointer(const TF_TString* string) {
  return string ? TF_TString_GetDataPointer(string) : nullptr;
}

TF_TString_Type TF_StringGetType(const TF_TString* string) {
  return string ? TF_TString_GetType(string) : TF_TSTR_SMALL;
}

size_t TF_StringGetSize(const TF_TString* string) {
  return string ? TF_TString_GetSize(string) : 0;
}

size_t TF_StringGetCapacity(const TF_TString* string) {
  return string ? TF_TString_GetCapacity(string) : 0;
}

void TF_StringDealloc(TF_TString* string) {
  if (string) TF_TString_Dealloc(string);
}
