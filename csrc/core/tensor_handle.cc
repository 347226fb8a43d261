#include "core/tensor_handle.h"

namespace tfcore {

void PendingTensor::SetValue(Tensor value) {
  Lock lock(mutex_);
  value_ = std::move(value);
  settled_.NotifyAll();
}

void PendingTensor::SetError(Error error) {
  Lock lock(mutex_);
  error_ = error;
  settled_.NotifyAll();
}

const Tensor& PendingTensor::Wait() {
  Lock lock(mutex_);
  while (!value_.valid() && !error_) settled_.Wait(mutex_);
  if (error_) throw Error(*error_);
  return value_;
}

}  // namespace tfcore
