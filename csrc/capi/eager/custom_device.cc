// Devices that the caller of the API implements with callbacks.
#include "capi/eager/objects.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

// Takes over the handle that a callback makes. A handle may outlive its context, but the device's
// own state does not.
HandleRef AskForHandle(const CustomDevice& device, TFE_Context& context,
                       FunctionRef<TFE_TensorHandle*(TF_Status*)> callback) {
  if (context.SettingsOfThisThread().is_deleted) {
    Fail(Code::kFailedPrecondition, device.place->name, " was deleted with its context");
  }
  TF_Status status;
  HandleRef handle = HandleRef::Adopt(callback(&status));
  ThrowIfFailed(status);
  if (!handle) Fail(Code::kInternal, device.place->name, " gave neither a handle nor an error");
  return handle;
}

}  // namespace

namespace tfcore::capi {

HandleRef CustomDevice::CopyIn(TFE_Context& context, TFE_TensorHandle& handle) const {
  return AskForHandle(*this, context, [&](TF_Status* status) {
    return methods.copy_tensor_to_device(&context, &handle, status, info);
  });
}

HandleRef CustomDevice::CopyOut(TFE_Context& context, TFE_TensorHandle& handle,
                                const char* target) const {
  return AskForHandle(*this, *handle.custom->context, [&](TF_Status* status) {
    return methods.copy_tensor_from_device(&context, &handle, target, status, info);
  });
}

HandleRef CustomDevice::Pack(TFE_Context& context, std::span<TFE_TensorHandle*> handles) const {
  if (!methods.pack) Fail(Code::kUnimplemented, place->name, " has no `pack` callback");
  return AskForHandle(*this, context, [&](TF_Status* status) {
    return methods.pack(&context, handles.data(), static_cast<int>(handles.size()), status, info);
  });
}

void CustomDevice::Execute(const TFE_Op& op, TFE_TensorHandle** results, int& num_results) const {
  TF_Status status;
  methods.execute(&op, &num_results, results, &status, info);
  ThrowIfFailed(status);
}

CustomValue::~CustomValue() {
  if (methods.deallocator) methods.deallocator(data);
}

int CustomValue::Rank() const {
  TFC_REQUIRE(methods.num_dims, "the custom device's handle has no `num_dims` callback");
  TF_Status status;
  const int rank = methods.num_dims(data, &status);
  ThrowIfFailed(status);
  return rank;
}

int64_t CustomValue::Dim(int axis) const {
  TFC_REQUIRE(methods.dim, "the custom device's handle has no `dim` callback");
  TF_Status status;
  const int64_t dim = methods.dim(data, axis, &status);
  ThrowIfFailed(status);
  return dim;
}

Ref<const CustomDevice> ChooseCustomDevice(const TFE_Op& op) {
  const Ref<const CustomDevice> named =
      op.requested_device.empty() ? nullptr : op.context->FindCustomDevice(op.requested_device);
  Ref<const CustomDevice> of_inputs;
  for (const HandleRef& input : op.inputs) {
    if (!input->custom) continue;
    TFC_REQUIRE(input->custom->context.get() == op.context.get(), op.attrs.op_name,
                " has an input on a custom device of another context");
    TFC_REQUIRE(!of_inputs || of_inputs.get() == input->custom->device.get(), op.attrs.op_name,
                " has inputs on two custom devices: ", of_inputs->place->name, " and ",
                input->place->name);
    of_inputs = input->custom->device;
  }
  if (!of_inputs) return named;

  if (const auto shall_pin = of_inputs->methods.shall_pin_to_this_device) {
    TF_Status status;
    const bool pins = shall_pin(&op, &status);
    if (status.code != TF_UNIMPLEMENTED) {
      ThrowIfFailed(status);
      return pins ? of_inputs : named;
    }
  }
  // A resource cannot be copied, so the first one outranks even a device that was asked for.
  for (const HandleRef& input : op.inputs) {
    if (input->dtype == DType::kResource) return input->custom ? of_inputs : named;
  }
  return op.requested_device.empty() ? of_inputs : named;
}

}  // namespace tfcore::capi

void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                              const char* device_name, void* device_info, TF_Status* status) {
  bool is_registered = false;
  Guard(status, [&] {
    TFC_REQUIRE(device.copy_tensor_to_device && device.copy_tensor_from_device && device.execute &&
                    device.delete_device,
                "a custom device needs callbacks to copy in, copy out, execute and delete");
    const auto custom = MakeRef<CustomDevice>();
    custom->place = MakeRef<Place>(Text(device_name));
    custom->methods = device;
    custom->info = device_info;
    if (Deref(context).FindPlace(custom->place->parts) ||
        context->FindCustomDevice(custom->place->name)) {
      Fail(Code::kAlreadyExists, "the context already has a device ", custom->place->name);
    }
    Lock lock(context->mutex);
    context->custom_devices.push_back(custom);
    is_registered = true;
  });
  if (!is_registered && device.delete_device) device.delete_device(device_info);
}

bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name) {
  return context && context->FindCustomDevice(Text(device_name));
}

TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(TFE_Context* context, const char* device_name,
                                                  TF_DataType dtype, void* data,
                                                  TFE_CustomDeviceTensorHandle methods,
                                                  TF_Status* status) {
  return GuardOrNull(status, [&] {
    const auto value = MakeRef<CustomValue>();
    value->data = data;
    value->methods = methods;
    value->context = Ref<TFE_Context>::Share(&Deref(context));
    value->device = context->FindCustomDevice(Text(device_name));
    TFC_REQUIRE(value->device, "the context has no custom device '", Text(device_name), "'");
    auto handle = MakeRef<TFE_TensorHandle>();
    handle->dtype = FromC(dtype);
    handle->place = value->device->place;
    handle->custom = value;
    return handle.Leak();
  });
}
