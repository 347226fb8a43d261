// Accelerators. The host is not one: it is the null Device everywhere.
#pragma once

#include <string>
#include <vector>

#include "core/tensor.h"

namespace tfcore {

inline constexpr const char* kHostDeviceName = "/job:localhost/replica:0/task:0/device:CPU:0";

struct MemoryUse {
  int64_t current = 0;  // bytes in tensors
  int64_t peak = 0;
  int64_t limit = 0;  // 0 if unknown
};

// Memory that the host cannot address, and one stream on which kernels use it in order. A Device
// lives as long as the process, and is safe to use from any thread.
class Device {
 public:
  Device(std::string type, int index, std::string description);
  virtual ~Device();

  // "GPU", 0 and "/job:localhost/replica:0/task:0/device:GPU:0".
  const std::string& type() const { return type_; }
  int index() const { return index_; }
  const std::string& name() const { return name_; }
  // The hardware's own name, if the plugin gives one.
  const std::string& description() const { return description_; }
  // Whether it has had memory allocated or work queued. Only until then may it be renumbered.
  virtual bool is_used() const = 0;
  void Renumber(int index);

  // Throws kResourceExhausted. Work already on the stream may still use a buffer that is released.
  virtual Ref<Buffer> Allocate(size_t bytes) = 0;
  // Copies follow the work on the stream. The host's side is done with when they return.
  virtual void CopyToHost(const void* memory, void* host, size_t bytes) = 0;
  virtual void CopyFromHost(const void* host, void* memory, size_t bytes) = 0;
  virtual void CopyWithin(const void* from, void* to, size_t bytes) = 0;
  // Waits for the stream, and throws what went wrong on it.
  virtual void Synchronize() = 0;
  // The plugin's SP_Stream.
  virtual void* stream() = 0;
  // Whoever queues work on the stream does so between these two; see DeviceWork.
  virtual void BeginWork() = 0;
  virtual void EndWork() noexcept = 0;

  virtual MemoryUse memory_use() const = 0;
  virtual void ResetPeakMemory() = 0;
  // From now on, Allocate refuses to let tensors take more than this.
  virtual void LimitMemory(int64_t bytes) = 0;

 private:
  const std::string type_;
  const std::string description_;
  int index_ = 0;
  std::string name_;
};

class DeviceWork {
 public:
  explicit DeviceWork(Device& device) : device_(device) { device_.BeginWork(); }
  DeviceWork(const DeviceWork&) = delete;
  DeviceWork& operator=(const DeviceWork&) = delete;
  ~DeviceWork() { device_.EndWork(); }

 private:
  Device& device_;
};

// Where the arguments of a kernel on a device are.
struct KernelPlacement {
  // Null for an argument in host memory: one that the kernel declares so, or that is not plain
  // data.
  Device* OfInput(int index) const { return is_host_input[index] ? nullptr : device; }
  Device* OfOutput(int index) const { return is_host_output[index] ? nullptr : device; }

  Device* device = nullptr;
  std::vector<bool> is_host_input;
  std::vector<bool> is_host_output;
};

// Strings, resources and variants stay on the host, whatever the device.
Tensor AllocateOn(Device* device, DType dtype, Shape shape);
// The tensor itself if it is there already.
Tensor CopyTo(Device* device, const Tensor& tensor);

}  // namespace tfcore
