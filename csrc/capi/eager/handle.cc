// Tensor handles, and their exchange through DLPack.
#include <cstdlib>
#include <cstring>

#include "capi/eager/objects.h"
#include "core/device_registry.h"
#include "core/dlpack.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/dlpack.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TFE_TensorDebugInfo {
  Shape shape;
};

namespace {

TFE_TensorHandle* GuardHandle(TF_Status* status, FunctionRef<HandleRef()> body) {
  return GuardOrNull(status, [&] { return body().Leak(); });
}

// Memory that the caller of the API handed over.
class GivenBuffer final : public Buffer {
 public:
  GivenBuffer(void* data, size_t size, Device* device, void (*deallocator)(void*, size_t, void*),
              void* argument)
      : Buffer(data, size, false, device), deallocator_(deallocator), argument_(argument) {}

 private:
  ~GivenBuffer() override {
    if (deallocator_) deallocator_(data(), size(), argument_);
  }

  void (*deallocator_)(void*, size_t, void*);
  void* argument_;
};

Tensor ValueOnHost(TFE_TensorHandle& handle) {
  if (!handle.custom) return handle.GetTensor().ToHost();
  const CustomValue& custom = *handle.custom;
  return custom.device->CopyOut(*custom.context, handle, kHostDeviceName)->GetTensor().ToHost();
}

}  // namespace

HandleRef tfcore::capi::NewHandle(TensorHandle value, Ref<const Place> place) {
  auto handle = MakeRef<TFE_TensorHandle>();
  handle->dtype = value.dtype();
  handle->place = std::move(place);
  handle->value = std::move(value);
  return handle;
}

Shape TFE_TensorHandle::GetShape() const {
  if (!packed.empty()) return packed[0]->GetShape();
  if (!custom) return value.Get().shape();
  Shape shape = Shape::OfRank(custom->Rank());
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = custom->Dim(axis);
  return shape;
}

const Tensor& TFE_TensorHandle::GetTensor() const {
  TFC_REQUIRE(!custom, "the handle is on the custom device ", place->name, "; copy it off first");
  TFC_REQUIRE(packed.empty(), "a packed handle has no single value");
  return value.Get();
}

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return GuardHandle(status, [&] {
    TFC_REQUIRE(Deref(tensor).tensor.valid(), "the tensor has no value");
    return NewHandle(tensor->tensor);
  });
}

TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context*, TF_Tensor* tensor,
                                                TF_Status* status) {
  return TFE_NewTensorHandle(tensor, status);
}

TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType dtype, void* data, size_t len,
                                                TF_Status* status) {
  return GuardHandle(status, [&] {
    Tensor scalar(FromC(dtype), {});
    TFC_REQUIRE(kPlainTypes.Has(scalar.dtype()) && len == scalar.byte_size(), len,
                " bytes do not make a scalar of dtype ", scalar.dtype());
    std::memcpy(scalar.data(), BytesOf(data, len).data(), len);
    return NewHandle(std::move(scalar));
  });
}

TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(TFE_Context* context, const char* device_name,
                                                      TF_DataType dtype, const int64_t* dims,
                                                      int num_dims, void* data, size_t len,
                                                      void (*deallocator)(void*, size_t, void*),
                                                      void* deallocator_arg, TF_Status* status) {
  Ref<const Place> place;
  TF_Status found;
  Guard(&found, [&] { place = Deref(context).GetPlace(Text(device_name)); });
  return GuardHandle(status, [&] {
    Device* device = place ? place->accelerator : nullptr;
    Ref<Buffer> buffer = MakeRef<GivenBuffer>(data, len, device, deallocator, deallocator_arg);
    ThrowIfFailed(found);
    const DType type = FromC(dtype);
    TFC_REQUIRE(kPlainTypes.Has(type) || (type == DType::kString && !device), "a tensor of dtype ",
                type, " cannot be made of the caller's memory");
    TFC_REQUIRE(data || len == 0, "the data is null");
    const Tensor tensor(type, ShapeFromC(dims, num_dims), std::move(buffer));
    const size_t alignment = std::min(SizeOf(type), alignof(double));
    const bool is_usable = device || reinterpret_cast<uintptr_t>(data) % alignment == 0;
    return NewHandle(is_usable ? tensor : tensor.Clone(), place);
  });
}

TF_Tensor* TFE_AllocateHostTensor(TFE_Context*, TF_DataType dtype, const int64_t* dims,
                                  int num_dims, TF_Status* status) {
  return GuardOrNull(
      status, [&] { return new TF_Tensor{Tensor(FromC(dtype), ShapeFromC(dims, num_dims))}; });
}

TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context, TFE_TensorHandle** handles,
                                               int* num_handles, TF_Status* status) {
  return GuardHandle(status, [&] {
    const auto parts = SpanOf(handles, Deref(num_handles));
    TFC_REQUIRE(context && !parts.empty(), "packing needs a context and at least one handle");
    for (TFE_TensorHandle* part : parts) Deref(part);
    for (TFE_TensorHandle* part : parts) {
      if (part->custom) return part->custom->device->Pack(*context, {handles, parts.size()});
    }
    auto result = MakeRef<TFE_TensorHandle>();
    result->dtype = parts[0]->dtype;
    result->place = MakeRef<Place>(StrCat(kLocalTask, "/device:COMPOSITE:0"));
    for (TFE_TensorHandle* part : parts) {
      const Tensor &first = parts[0]->GetTensor(), &value = part->GetTensor();
      TFC_REQUIRE(value.dtype() == first.dtype() && value.shape() == first.shape(),
                  "cannot pack the unlike tensors ", first, " and ", value);
      result->packed.push_back(HandleRef::Share(part));
    }
    return result;
  });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) {
  if (handle) handle->Release();
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardHandle(status, [&] { return HandleRef::Share(&Deref(handle)); });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle, TFE_Context* context,
                                               const char* device_name, TF_Status* status) {
  return GuardHandle(status, [&] {
    Deref(handle);
    if (const auto custom = Deref(context).FindCustomDevice(Text(device_name))) {
      return custom->CopyIn(*context, *handle);
    }
    const Ref<const Place> place = context->GetPlace(Text(device_name));
    if (handle->custom) {
      return handle->custom->device->CopyOut(*context, *handle, device_name ? device_name : "");
    }
    TFC_REQUIRE(handle->packed.empty(), "a packed handle cannot be copied");
    if (!HasAccelerators()) return NewHandle(handle->value, place);
    return NewHandle(CopyTo(place->accelerator, handle->GetTensor()), place);
  });
}

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return ToC(handle ? handle->dtype : DType::kInvalid);
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<int>(status, -1, [&] {
    return Deref(handle).custom ? handle->custom->Rank() : handle->GetShape().rank();
  });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<int64_t>(status, -1, [&] { return Deref(handle).GetShape().num_elements(); });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int axis, TF_Status* status) {
  return GuardOr<int64_t>(status, -1, [&] {
    const Shape shape = Deref(handle).GetShape();
    TFC_REQUIRE(axis >= 0 && axis < shape.rank(), "shape ", shape, " has no axis ", axis);
    return shape[axis];
  });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOrNull(status, [&] { return Deref(handle).place->name.c_str(); });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOrNull(status, [&] {
    const Place& place = *Deref(handle).place;
    if (!HasAccelerators() || handle->custom || !handle->packed.empty()) return place.name.c_str();
    if (const Device* device = handle->GetTensor().device()) return device->name().c_str();
    return place.accelerator ? kHostDeviceName : place.name.c_str();
  });
}

const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOrNull(status, [&] { return Deref(handle).place->parts.type.c_str(); });
}

int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<int>(status, -1, [&] { return Deref(handle).place->parts.index; });
}

void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status) {
  Guard(status, [&] { Deref(handle).value.Get(); });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOrNull(status, [&] { return new TF_Tensor{ValueOnHost(Deref(handle))}; });
}

void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<void*>(status, nullptr, [&] {
    if (Deref(handle).custom) return handle->custom->data;
    return const_cast<void*>(handle->GetTensor().data());
  });
}

size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<size_t>(status, 0, [&] { return Deref(handle).GetTensor().byte_size(); });
}

TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOrNull(status, [&] { return new TFE_TensorDebugInfo{Deref(handle).GetShape()}; });
}

void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo* info) { delete info; }

int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo* info) {
  return info ? info->shape.rank() : -1;
}

int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo* info, int axis) {
  return axis >= 0 && axis < TFE_TensorDebugInfoOnDeviceNumDims(info) ? info->shape[axis] : -1;
}

// Everything is exported from host memory.
void* TFE_GetDLDevice(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<void*>(status, nullptr, [&] {
    Deref(handle).GetTensor();
    void* memory = std::malloc(sizeof(dlpack::Location));
    if (!memory) throw std::bad_alloc();
    return new (memory) dlpack::Location;
  });
}

void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<void*>(status, nullptr, [&] { return dlpack::Export(Deref(handle).GetTensor()); });
}

TFE_TensorHandle* TFE_HandleFromDLPack(void* managed_tensor, TF_Status* status, TFE_Context*) {
  return GuardHandle(status, [&] {
    const dlpack::View& view = Deref(static_cast<dlpack::Managed*>(managed_tensor)).view;
    return NewHandle(dlpack::Import(view, dlpack::Release<dlpack::Managed>, managed_tensor));
  });
}

void TFE_CallDLManagedTensorDeleter(void* managed_tensor) {
  dlpack::Release<dlpack::Managed>(managed_tensor);
}

// TensorFlow's library has those four as C++ functions, which programs built against it ask for.
#ifdef __ELF__
#define TFC_CXX_ALIAS(function, symbol) \
  extern "C" TF_CAPI_EXPORT decltype(function) symbol __attribute__((alias(#function), nothrow))
TFC_CXX_ALIAS(TFE_GetDLDevice, _ZN10tensorflow15TFE_GetDLDeviceEP16TFE_TensorHandleP10TSL_Status);
TFC_CXX_ALIAS(TFE_HandleToDLPack,
              _ZN10tensorflow18TFE_HandleToDLPackEP16TFE_TensorHandleP10TSL_Status);
TFC_CXX_ALIAS(TFE_HandleFromDLPack,
              _ZN10tensorflow20TFE_HandleFromDLPackEPvP10TSL_StatusP11TFE_Context);
TFC_CXX_ALIAS(TFE_CallDLManagedTensorDeleter, _ZN10tensorflow30TFE_CallDLManagedTensorDeleterEPv);
#endif
