#pragma once

#include <optional>

#include "base/mutex.h"
#include "core/tensor.h"

namespace tfcore {

// A result that another thread has yet to produce. Exactly one of the setters is called, once.
class PendingTensor : public RefCounted {
 public:
  explicit PendingTensor(DType dtype) : dtype_(dtype) {}

  void SetValue(Tensor value);
  void SetError(Error error);

  DType dtype() const { return dtype_; }
  // Blocks until there is a value, or throws the error.
  const Tensor& Wait();

 private:
  const DType dtype_;
  Mutex mutex_;
  Condition settled_;
  Tensor value_;
  std::optional<Error> error_;
};

// What eager front ends hold: a tensor that is ready, or one that is pending.
class TensorHandle {
 public:
  TensorHandle() = default;
  TensorHandle(Tensor ready) : ready_(std::move(ready)) {}
  explicit TensorHandle(Ref<PendingTensor> pending) : pending_(std::move(pending)) {}

  DType dtype() const { return pending_ ? pending_->dtype() : ready_.dtype(); }
  const Tensor& Get() const { return pending_ ? pending_->Wait() : ready_; }

 private:
  Tensor ready_;
  Ref<PendingTensor> pending_;
};

}  // namespace tfcore
