#include "base/allocator.h"
#include "capi/internal.h"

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

}  // namespace

Shape tfcore::capi::ShapeFromC(const int64_t* dims, int num_dims) {
  TFC_REQUIRE(num_dims == 0 || (num_dims > 0 && dims), "bad dimensions: their count is ", num_dims);
  return Shape(std::span(dims, static_cast<size_t>(num_dims)));
}

size_t TF_DataTypeSize(TF_DataType type) {
  const int number = type;
  const bool is_plain =
      number > 0 && number < kNumDTypes && kPlainTypes.Has(DTypeFromNumber(number));
  return is_plain ? SizeOf(DTypeFromNumber(number)) : 0;
}

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data, size_t len,
                        Deallocator deallocator, void* deallocator_arg) {
  TF_Tensor* result = nullptr;
  Guard(nullptr, [&] {
    Ref<Buffer> buffer = MakeRef<CallerBuffer>(data, len, deallocator, deallocator_arg);
    const DType dtype = DTypeFromNumber(type);
    TFC_REQUIRE(!kObjectTypes.Has(dtype) && (data || len == 0), "bad data for a tensor");
    const Tensor lent(dtype, ShapeFromC(dims, num_dims), std::move(buffer));
    const bool is_aligned = reinterpret_cast<uintptr_t>(data) % kAlignment == 0;
    result = new TF_Tensor{is_aligned || dtype == DType::kString ? lent : lent.Clone()};
  });
  return result;
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t len) {
  TF_Tensor* result = nullptr;
  Guard(nullptr, [&] {
    Tensor tensor(DTypeFromNumber(type), ShapeFromC(dims, num_dims));
    if (len >= tensor.byte_size()) result = new TF_Tensor{std::move(tensor)};
  });
  return result;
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
  return tensor ? tensor->tensor.byte_size() : 0;
}

void* TF_TensorData(const TF_Tensor* tensor) {
  return tensor ? const_cast<void*>(tensor->tensor.data()) : nullptr;
}

bool TF_TensorIsAligned(const TF_Tensor* tensor) {
  return reinterpret_cast<uintptr_t>(TF_TensorData(tensor)) % kAlignment == 0;
}

size_t TF_TensorDefaultAlignment() { return kAlignment; }

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                          const int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&] {
    Deref(to).tensor =
        Deref(from).tensor.Bitcast(DTypeFromNumber(type), ShapeFromC(dims, num_dims));
  });
}
