#pragma once

#include "base/function_ref.h"
#include "base/mutex.h"
#include "core/tensor.h"

namespace tfcore {

// The state behind both resource variables and V1 reference variables. Readers share the buffer,
// and a writer copies it first if any of them is left.
//
// The value may live on a device. Read and Update then work on a copy on the host, so that every
// host kernel serves such a variable too.
class Variable : public Object {
 public:
  static constexpr const char* kTypeName = "variable";
  // `shape` is what was declared. Whether assignments must keep to it is the assigning op's choice.
  Variable(std::string name, DType dtype, Shape shape);

  const char* type_name() const override { return kTypeName; }
  const std::string& name() const { return name_; }
  DType dtype() const { return dtype_; }
  const Shape& declared_shape() const { return shape_; }
  // Changes with every write, so that what was computed from a value can tell that it is stale.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // Where the value is kept; null for the host.
  Device* device() const { return device_.load(std::memory_order_relaxed); }
  // Chooses that, unless there is a value already.
  void Settle(Device* device);

  bool is_initialized() const;
  // Throws kFailedPrecondition if there is no value. Optionally gives that value's version.
  Tensor Read(uint64_t* version = nullptr) const;
  // The same without leaving the device.
  Tensor ReadOnDevice(uint64_t* version = nullptr) const;
  void Assign(Tensor value);  // from any device; throws on another dtype
  void Clear();

  // Lets `edit` write to the value in place, under the lock.
  void Update(FunctionRef<void(Tensor& value)> edit);
  // The same for several distinct variables at once; values come in the order given.
  static void Update(std::span<Variable* const> variables,
                     FunctionRef<void(std::span<Tensor* const> values)> edit);

  // For a plugin's kernel, which keeps the lock from one call to the next. The other two need it.
  Mutex& mutex() const { return mutex_; }
  const Tensor& locked_value() const { return value_; }
  void SetLockedValue(Tensor value) {
    value_ = std::move(value);
    ++version_;
  }

 private:
  ~Variable() override;
  void RequireValue() const;

  const std::string name_;
  const DType dtype_;
  const Shape shape_;
  mutable Mutex mutex_;
  Tensor value_;
  std::atomic<uint64_t> version_{0};
  std::atomic<Device*> device_{nullptr};
};

}  // namespace tfcore
