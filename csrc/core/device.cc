#include "core/device.h"

#include "base/allocator.h"

namespace tfcore {

Device::Device(std::string type, int index, std::string description)
    : type_(std::move(type)), description_(std::move(description)) {
  Renumber(index);
}

void Device::Renumber(int index) {
  index_ = index;
  name_ = StrCat("/job:localhost/replica:0/task:0/device:", type_, ':', index);
}

Device::~Device() = default;

Tensor AllocateOn(Device* device, DType dtype, Shape shape) {
  if (!device || !kPlainTypes.Has(dtype)) return Tensor(dtype, std::move(shape));
  TFC_REQUIRE(shape.is_fully_known(), "a tensor cannot have shape ", shape);
  Ref<Buffer> buffer = device->Allocate(ArrayBytes(shape.num_elements(), SizeOf(dtype)));
  return Tensor(dtype, std::move(shape), std::move(buffer));
}

Tensor CopyTo(Device* device, const Tensor& tensor) {
  if (tensor.device() == device || !tensor.valid() || !kPlainTypes.Has(tensor.dtype())) {
    return tensor;
  }
  const Tensor host = tensor.ToHost();
  if (!device) return host;
  Tensor copy = AllocateOn(device, host.dtype(), host.shape());
  device->CopyFromHost(host.data(), copy.data(), host.byte_size());
  return copy;
}

}  // namespace tfcore
